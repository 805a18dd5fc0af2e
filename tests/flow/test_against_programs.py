"""The evaluator and the safe fixes, against what generated programs really hand to `opt`.

`PIPELINT_EXAMPLES=2000` makes it a search for faults.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelint.findings import rewriting
from pipelint.fixes.drafts import by_file
from pipelint.judge.coverage import coverage
from pipelint.languages import signs
from pipelint.llvm.catalog.library import Library
from pipelint.model import HOLE, Release, apply_edits
from pipelint.project.settings import Settings
from pipelint.project.source import Waiting, of_project
from pipelint.project.workspace import Workspace
from tests.flow import programs
from tests.planting import plant

SETTINGS = Settings(Library())
EXAMPLES = int(os.environ.get("PIPELINT_EXAMPLES", 60))
STAND_INS = {
    "opt": '#!/bin/sh\nprintf "%s\\037" opt "$@" >> "$CALLS"\necho >> "$CALLS"\n',
    "llvm-config": '#!/bin/sh\necho "$STAND_IN.0.1"\n',
    "python": f'#!/bin/sh\nexec "{sys.executable}" -S -B "$@"\n',
}


class Run(NamedTuple):
    release: int
    calls: list[tuple[str, ...]]
    output: tuple[int, str]


def install_stand_ins(folder):
    for name in STAND_INS:
        (plant(folder, STAND_INS) / name).chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    return install_stand_ins(tmp_path_factory.mktemp("bin"))


def runs(program, root, stand_ins):
    """Each command, down each of the branches that the program has."""
    text, log = "".join(program.files.values()), stand_ins / "calls"
    modes, releases = ["fast", "slow"][: 1 + ("MODE" in text)], [22, 13][: 1 + ("llvm-config" in text)]
    for command, mode, release in product(program.commands, modes, releases):
        log.write_text("")
        path = f"{stand_ins}{os.pathsep}{os.environ['PATH']}"
        env = {"PATH": path, "CALLS": str(log), "MODE": mode, "STAND_IN": str(release)}
        done = subprocess.run(command.split(), cwd=root, env=env, capture_output=True, text=True, timeout=60)
        calls = [tuple(line.split("\x1f")[:-1]) for line in log.read_text().split("\n")[:-1]]
        yield Run(release, calls, (done.returncode, done.stdout))


def evaluated(program, root):
    """As `pipelint migrate` sees the whole folder."""
    workspace, shown = Workspace(str(root)), {str(root / name): name for name in program.files}
    seeds = [path for path in shown if signs.is_seed(workspace.language(path), workspace.text(path))]
    source = of_project(
        workspace, SETTINGS, shown, dict.fromkeys(seeds, Waiting(is_seed=True)), is_whole=True
    )
    assert not workspace.troubles
    return source


def fits(words, call):
    """A word that is one hole may stand for any number of words."""
    parts = (
        ".*" if word == HOLE else ".*".join(map(re.escape, word.split(HOLE))) + "\x1f" for word in words[1:]
    )
    return re.fullmatch("".join(parts), "".join(word + "\x1f" for word in call[1:])) is not None


def is_predicted_whole(source, call, release):
    """Law 1: a site has the words of the call, or the site of its input says that it is not whole."""
    seen = [
        (
            site.command.words,
            coverage(site._replace(assumes_external_write=False), [Release(release)], SETTINGS.library),
        )
        for site in source.sites
    ]
    if any(known and known.known == "whole" and fits(words, call) for words, known in seen):
        return True
    inputs = {word for word in call if word.endswith(".ll")}
    doubted = [" ".join(words) for words, known in seen if known and known.known != "whole"]
    assert any(".ll" not in words or any(name in words for name in inputs) for words in doubted), (
        f"on LLVM {release}, {call} is none of {[words for words, known in seen if known]}"
    )
    return False


def meaning(call):
    """The passes in order, and the other words. The passes are None where `opt` would refuse their form."""
    pipelines = [word.removeprefix("-passes=") for word in call if word.startswith("-passes=")]
    flags = [word for word in call if word[1:] in programs.PASSES]
    # A fix adds `-aa-pipeline` to keep the alias analyses that the legacy flags had.
    others = [
        word for word in call if word not in flags and not word.startswith(("-passes=", "-aa-pipeline="))
    ]
    if len(pipelines) + bool(flags) > 1:
        return None, others
    text = re.sub(r"<[^>]*>|[\w-]+\(|\)", "", pipelines[0]) if pipelines else ",".join(f[1:] for f in flags)
    return text.split(","), others


def assert_alike(before, after):
    """Law 2. A call that was already refused may become anything."""
    assert (before.output, len(before.calls)) == (after.output, len(after.calls)), f"{before} became {after}"
    for was, now in zip(before.calls, after.calls, strict=True):
        assert meaning(was)[0] is None or meaning(was) == meaning(now), f"{was} became {now}"


def trial(program, stand_ins):
    """Which of `whole` and `fixed` the program is. Fails where it breaks a law."""
    with tempfile.TemporaryDirectory() as folder:
        root = plant(Path(folder).resolve(), program.files)
        before, source = list(runs(program, root, stand_ins)), evaluated(program, root)
        whole = [is_predicted_whole(source, call, run.release) for run in before for call in run.calls]
        edits = rewriting.migrate(source).edits
        texts = {source.file_at(at)[0]: apply_edits(source.file_at(at)[1], own) for at, own in by_file(edits)}
        after = list(runs(program, plant(root, texts), stand_ins)) if edits else before
        for pair in zip(before, after, strict=True):
            try:
                assert_alike(*pair)
            except AssertionError as error:
                raise AssertionError(f"{error}, with {programs.Program(texts, [])}") from None
    return {"all": 1, "whole": bool(whole) and all(whole), "fixed": after != before}


@pytest.mark.filterwarnings("ignore:The recursion limit will not be reset")  # `of_project` raises it
@pytest.mark.parametrize("language", ["shell", "make", "python"])
def test_calls_are_predicted_and_safe_fixes_keep_them(language, stand_ins):
    if not shutil.which("bash") or (language == "make" and not shutil.which("make")):
        pytest.skip("bash or make is not on PATH")
    counts = Counter()

    @settings(max_examples=EXAMPLES)
    @given(st.composite(lambda draw: getattr(programs, language)(lambda of: draw(st.sampled_from(of))))())
    def laws_hold(program):
        counts.update(trial(program, stand_ins))

    laws_hold()
    # Saying that nothing is known, and fixing nothing, would satisfy both laws.
    assert counts["whole"] >= 0.6 * counts["all"] and counts["fixed"] >= 0.2 * counts["all"], counts
