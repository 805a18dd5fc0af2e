"""Measure each speed target beside what it is held against, in one run.

    python benchmarks/speed.py --modern TREE --legacy TREE --project FOLDER:RELEASE ...

`--modern` is a folder of LLVM 17's lit tests, and `--legacy` one of LLVM 13's. Each `--project` is checked
whole, for its release. None is changed. `pipelint` must be on PATH, and `opt-17` for the row that compares
with it. The exit status is 1 if a target is missed.

Every run is a new process, and pipelint keeps nothing on disk. The files are in the page cache, for grep too.
"""

from __future__ import annotations

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import keystroke

from pipelint.llvm.catalog.library import Library
from pipelint.model import HOLE, Tool
from pipelint.project.settings import Settings
from pipelint.project.source import scan

ROOT = Path(__file__).parents[1]
SETTINGS = Settings(Library())
OPT_SAMPLE = 200
MOST_MEGABYTES = 200
_FUNCTION = "define i32 @f{0}(i32 %x) {{\n  %y = add i32 %x, {0}\n  ret i32 %y\n}}\n"
_RUN = "; RUN: opt -S -passes='sroa,loop-unroll<full-unroll-max={0}>' %s | FileCheck %s\n"

Words = Sequence[object]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    cpu: float  # seconds, of all its processes


class Row(NamedTuple):
    work: str
    measured: str
    target: str
    holds: bool


def once(words: Words) -> Cost:
    # Without bytecode, every start would compile the package; an installed one has it.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile() as output:  # grep stops at the first match if it writes to /dev/null
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in words], stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if words[0] == "pipelint" and process.returncode not in (0, 1):
        sys.exit(f"{words} exited with {process.returncode}")
    return Cost(seconds, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def side_by_side(*jobs: Words, runs: int, prepare: Callable[[], object] = int) -> list[Cost]:
    """Medians of runs taken in turn, after one round that warms the page cache."""
    rounds = []
    for _ in range(runs + 1):
        prepare()
        rounds.append([once(job) for job in jobs])
    return [
        Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds[1:], strict=True)
    ]


def ratio(work: str, ours: float, other: float, limit: float) -> Row:
    measured = f"{ours:.3f} s against {other:.3f} s: {ours / other:.2f}x"
    return Row(work, measured, f"at most {limit:g}x", ours <= limit * other)


def beside_grep(tree: Path, release: str, runs: int) -> list[Cost]:
    grep = ["grep", "-rE", "--exclude-dir=.git", "RUN:.*opt", tree]
    return side_by_side(["pipelint", "check", "--llvm", release, tree], grep, runs=runs)


def against_grep(work: str, ours: Cost, grep: Cost, limit: float, floor: float = 0) -> Row:
    """A run that takes at most `floor` seconds is fast enough, whatever grep takes."""
    row = ratio(f"{work}, against grep", ours.seconds, grep.seconds, limit)
    return Row(
        row.work,
        f"{row.measured}, {ours.cpu:.2f} s of CPU, {ours.megabytes:.0f} MB",
        f"{row.target}{f' or {floor:g} s' * bool(floor)}, {MOST_MEGABYTES} MB",
        (row.holds or ours.seconds <= floor) and ours.megabytes < MOST_MEGABYTES,
    )


def whole_project(project: str, runs: int) -> Row:
    folder, _, release = project.rpartition(":")
    ours, grep = beside_grep(Path(folder), release, runs)
    return against_grep(f"`check --llvm {release}` on {Path(folder).resolve().name}", ours, grep, 20, floor=1)


def whole_tree(tree: Path, runs: int) -> list[Row]:
    ours, grep = beside_grep(tree, "17", runs)
    rows = [against_grep("`check --llvm 17` on the modern tree", ours, grep, 6)]
    if shutil.which("opt-17"):
        texts = ((str(path), path.read_text(errors="replace")) for path in sorted(tree.rglob("*.ll")))
        commands = [
            s.command
            for name, text in texts
            for s in scan(name, text, SETTINGS).sites
            if s.command.tool is Tool.OPT
        ]
        sample = random.Random(0).sample(commands, min(OPT_SAMPLE, len(commands)))
        pipelines = ([w for w in c.words if "-passes=" in w and HOLE not in w] for c in sample)
        asking = statistics.mean(once(["opt-17", "-disable-output", *p]).seconds for p in pipelines) * len(
            commands
        )
        measured = f"{asking:.0f} s for {len(commands):,} commands: {asking / ours.seconds:.0f}x slower"
        rows.append(
            Row(
                "asking `opt-17` once a command instead",
                measured,
                "at least 100x",
                asking >= 100 * ours.seconds,
            )
        )
    return rows


def migration(tree: Path, scratch: Path) -> Row:
    copy = scratch / "legacy"

    def fresh() -> None:
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(tree, copy)

    check, migrate = side_by_side(
        ["pipelint", "check", "--llvm", 22, copy],
        ["pipelint", "migrate", "--fix", "--from", 13, "--to", 22, copy],
        runs=3,
        prepare=fresh,
    )
    return ratio("`migrate --fix` on the legacy tree, against `check`", migrate.seconds, check.seconds, 2)


def start_up(scratch: Path) -> list[Row]:
    clean = scratch / "small" / "clean.ll"
    clean.parent.mkdir()
    clean.write_text(_RUN.format(1) + _FUNCTION.format(1))
    files = {"a clean lit test": clean, "a lit test with an error": ROOT / "fixtures/demo/hoist.ll"}
    files["a script with errors"] = ROOT / "fixtures/demo/build.sh"
    imports = [sys.executable, "-c", "import typer, parsimonious"]
    floor, *costs = side_by_side(imports, *(["pipelint", "check", file] for file in files.values()), runs=21)
    return [
        ratio(
            f"`check` on {name}, against importing Typer and Parsimonious", cost.seconds, floor.seconds, 1.5
        )
        for name, cost in zip(files, costs, strict=True)
    ]


def growth(scratch: Path) -> list[Row]:
    def files(folder: Path, count: int) -> None:
        for n in range(count):
            (folder / f"{n}.ll").write_text(_RUN.format(n) + _FUNCTION.format(n) * 20)

    def long_test(folder: Path, count: int) -> None:
        with (folder / "long.ll").open("w") as file:
            file.writelines(_RUN.format(n) * (n % 1000 == 0) + _FUNCTION.format(n) for n in range(count))

    def long_script(folder: Path, count: int) -> None:
        (folder / "long.sh").write_text(
            "".join(f"opt -passes=sroa,gvn {n}.ll -o {n}.bc\n" for n in range(count))
        )

    def long_pipeline(folder: Path, count: int) -> None:
        (folder / "tuned.sh").write_text(
            f"opt -passes={','.join(['sroa', 'gvn', 'indvars'] * (count // 3))} in.ll\n"
        )

    rows = []
    for name, make, count in [
        ("files", files, 2_000),
        ("functions in a lit test", long_test, 60_000),
        ("commands in a script", long_script, 5_000),
        ("passes in a pipeline", long_pipeline, 3_000),
    ]:
        folders = [scratch / f"{make.__name__}-{size}" for size in (count, 10 * count)]
        for folder, size in zip(folders, (count, 10 * count), strict=True):
            folder.mkdir()
            make(folder, size)
        small, large = side_by_side(*(["pipelint", "check", folder] for folder in folders), runs=3)
        row = ratio(f"{10 * count:,} {name}, against {count:,}", large.seconds, small.seconds, 12)
        measured = f"{row.measured}, {large.megabytes:.0f} MB"
        holds = row.holds and large.megabytes < MOST_MEGABYTES
        rows.append(Row(row.work, measured, f"{row.target}, {MOST_MEGABYTES} MB", holds))
    return rows


def typing() -> Row:
    seconds = keystroke.measure()
    work = "keystroke to diagnostics, 5,000-line test"
    return Row(work, f"{seconds * 1000:.1f} ms", "under 30 ms", seconds < 0.03)


def measure(asked: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    if not asked.only_trees:
        yield from (*start_up(scratch), *growth(scratch), typing())
    if asked.modern:
        yield from whole_tree(asked.modern, asked.runs)
    if asked.legacy:
        yield migration(asked.legacy, scratch)
    for project in asked.project:
        yield whole_project(project, asked.runs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--modern", type=Path)
    parser.add_argument("--legacy", type=Path)
    parser.add_argument("--project", nargs="+", action="extend", default=[], metavar="FOLDER:RELEASE")
    parser.add_argument("--runs", type=int, default=5, help="for each median that is set beside grep")
    parser.add_argument("--only-trees", action="store_true", help="measure only the folders that are given")
    asked = parser.parse_args()
    if wrong := [project for project in asked.project if not os.path.isdir(project.rpartition(":")[0])]:
        parser.error(f"{wrong[0]} is not FOLDER:RELEASE")
    print("| work | measured | target |\n|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for row in measure(asked, Path(scratch)):
            verdict = "" if row.holds else " (**missed**)"
            print(f"| {row.work} | {row.measured} | {row.target}{verdict} |", flush=True)
            missed |= not row.holds
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
