"""The IR just before the guilty pass, and a lit test that runs the pass on it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pipelint.binaries.reduce import trees
from pipelint.binaries.reduce.reduction import Reduction
from pipelint.binaries.reduce.trials import Job
from pipelint.model import PipelintError
from pipelint.text.shell_words import spell


class Reproducer(NamedTuple):
    pipeline: str  # that fails on `before`
    before: str  # the path of the IR
    test: str  # the path of the lit test


def require_writable(folder: str, job: Job) -> None:
    """Said before the search rather than after it."""
    nearest = next(
        path for path in (Path(folder).absolute(), *Path(folder).absolute().parents) if path.exists()
    )
    if not folder or not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise PipelintError(f"cannot write to {folder!r}: name a folder that can be written")
    words = [job.tool, *job.arguments, *job.test, os.getcwd()]
    if any(word.splitlines() not in ([word], []) for word in words):
        raise PipelintError("a word of the command holds a line break, which a lit test cannot")


def write(reduction: Reduction, folder: str) -> Reproducer:
    driver, job = reduction.driver, reduction.trials.job
    found = _split(reduction)
    pipeline, source = found or (driver.show(reduction.tree), job.input)
    os.makedirs(folder, exist_ok=True)
    before = os.path.join(folder, "before" + (driver.suffix if found else _suffix(job.input)))
    if not (os.path.exists(before) and os.path.samefile(source, before)):
        shutil.copyfile(source, before)
    # Where the failure does not survive printing, the test reads the input as it is.
    lines = _lines(reduction, pipeline, "%s" if found else f"%S/{os.path.basename(before)}")
    header = "".join(f"{driver.comment} {line}\n" for line in lines).encode(errors="surrogateescape")
    test = os.path.join(folder, f"reduced{driver.suffix}")
    Path(test).write_bytes(header + (b"\n" + Path(before).read_bytes() if found else b""))
    return Reproducer(pipeline, before, test)


def _suffix(path: str) -> str:
    return suffix if (suffix := Path(path).suffix)[1:].isalnum() else ""


def _split(reduction: Reduction) -> tuple[str, str] | None:
    """The fewest passes from the end that fail on what the others print, and the file with that IR.

    That is more than one where the failure needs what an earlier pass left in memory, such as an analysis.
    """
    driver, trials, size = reduction.driver, reduction.trials, reduction.size

    def attempt(cut: int) -> tuple[str, str] | None:
        head, tail = (trees.only(reduction.tree, part) for part in (range(cut), range(cut, size)))
        if (head and not reduction.accepts(head)) or not reduction.accepts(tail):
            return None
        middle, text = trials.processes.path(driver.suffix), driver.show(tail)
        if trials.write(driver.show(head), trials.job.input, middle).code != 0:
            return None
        return (text, middle) if reduction.is_same(trials.run(text, middle)) else None

    attempts = (trials.processes.each(attempt, [cut])[0] for cut in reversed(range(size)))
    return next(filter(None, attempts), None)


def _lines(reduction: Reduction, pipeline: str, source: str) -> list[str]:
    """lit reads no further than `END.`, so nothing in the IR or in the message is taken for a command."""
    driver, job, failure = reduction.driver, reduction.trials.job, reduction.failure
    assert failure
    flags = [flag for flag in driver.text_flags if flag not in job.arguments]
    command = _command([job.tool, *job.arguments, driver.flag + pipeline, *flags])
    runs = [f"{command} {source} -o %t{driver.suffix}"]
    if failure.kind == "test":
        runs.append(f"{_command(_passing(reduction))} %t{driver.suffix}")
    if any(map(_names_local_file, [job.tool, *job.arguments, *job.test])):
        runs.insert(0, _command(["cd", os.getcwd()]))
    said = " ".join(str(failure).split())
    return [
        *(f"RUN: {run}" for run in runs),
        "END.",
        f"This test fails for as long as the fault is there: {said}",
    ]


def _passing(reduction: Reduction) -> Sequence[str]:
    """The test, in a form that exits with 0 on good output."""
    test, good, bad = reduction.trials.job.test, reduction.baseline, reduction.failure
    if good and good.kind == "test" and good.code == 0:
        return test
    if bad and bad.code == 0:
        return ["not", *test]
    return ["sh", "-c", f'"$@"; test $? -eq {good.code if good else 0}', "sh", *test]


def _names_local_file(word: str) -> bool:
    """lit runs a test in a folder of its own."""
    parts = word.replace("=", " ").split() or [word]
    return any(not os.path.isabs(part) and os.path.exists(part) for part in [word, *parts])


def _command(words: Sequence[str]) -> str:
    return " ".join(map(spell, words)).replace("%", "%%")
