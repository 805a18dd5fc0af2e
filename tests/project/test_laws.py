"""What changes no project's meaning changes no finding."""

import os
import re
import shutil
from unittest import mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipelint.flow import launches, loops
from pipelint.flow.evaluator import Evaluator
from pipelint.languages import signs
from tests.planting import plant
from tests.project.test_across_files import FOLLOWED, records
from tests.project.test_short_cuts import REACHED
from tests.project.test_values import BROKEN, RIGHT

PROJECTS = [files for table in (FOLLOWED, REACHED, BROKEN, RIGHT) for files in table.values()]
WORDS = [
    *("llvm", "LLVM 12", "mlir", "opt", "passes", "yield", "return", "break", "subprocess", "source"),
    *(
        "export",
        "eval",
        "import *",
        "#include",
        "opt -mem2reg a.ll",
        "make F=-gvn",
        "$P",
        "WILL_FAIL",
        "(",
        "'",
    ),
]
MARKS = {".c": "//", ".cpp": "//", ".h": "//", ".rs": "//", ".go": "//", ".ll": ";", ".md": None}


def findings(here, files):
    for old in here.iterdir():
        shutil.rmtree(old) if old.is_dir() else old.unlink()
    plant(here, files)
    return sorted((found["path"], found["rule"], found["severity"]) for found in records("check"))


def commented(path, text, comment):
    """On the first line that is free for it, and on the last."""
    mark = MARKS.get(os.path.splitext(path)[1], "#")
    head = text[: text.index("\n") + 1] if text.startswith("#!") else ""
    line = f"{mark} {comment}\n" if mark else ""
    return head + line + text[len(head) :] + line * text.endswith("\n")


@pytest.mark.filterwarnings("ignore:The recursion limit will not be reset")
@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(PROJECTS), st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join))
def test_comments_change_no_finding(here, files, comment):
    changed = {path: commented(path, text, comment) for path, text in files.items()}
    assert findings(here, changed) == findings(here, files)


DEFINED = re.compile(
    r"(?m)^\s*(?:def |class |set\(|export |for )?([A-Za-z_]\w*)(?: *[:+?]?=|\(\) *\{)|\b(?:def|class) (\w+)"
)
PARAMETERS = re.compile(r"\bdef \w+\(([\w, *]+)\)")
# These stand for a tool or a release, or mean something to a language or its library.
KEPT = re.compile(r"(?i)opt|llvm|version|^(?:self|run|IFS|PATH|__\w+__|config)$")
NAMES = ["a", "q7", "thing", "passes_here", "source_file", "extra_flags", "count", "a_very_long_name_indeed"]


def renamed(files, stem):
    text = "\n".join([*files.values()])
    found = [match[1] or match[2] for match in DEFINED.finditer(text)]
    found += re.findall(r"\w+", " ".join(PARAMETERS.findall(text)))
    spoken = [*re.findall(r"(?<![\w$])-+[\w-]+|\w+\.(?:ll|bc|sh|py|mk|h)\b", text), *files]
    taken = set(re.findall(r"\w+", " ".join(spoken)))
    names = [name for name in dict.fromkeys(found) if not KEPT.search(name) and name not in taken]
    new = {name: f"x{n}_{stem}".upper() if name.isupper() else f"x{n}_{stem}" for n, name in enumerate(names)}
    return {
        path: re.sub(r"(?<!\\)\b\w+", lambda word: new.get(word[0], word[0]), own)
        for path, own in files.items()
    }


@pytest.mark.filterwarnings("ignore:The recursion limit will not be reset")
@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(PROJECTS), st.sampled_from(NAMES))
def test_names_change_no_finding(here, files, stem):
    assert findings(here, renamed(files, stem)) == findings(here, files)


@pytest.mark.parametrize("files", PROJECTS)
def test_what_turns_files_commands_and_loops_away_changes_no_finding(here, files):
    filtered = findings(here, files)
    filters = ("may_hold_sites", "is_seed", "names_tool")
    with (
        mock.patch.multiple(signs, **dict.fromkeys(filters, lambda *_: True)),
        mock.patch.object(Evaluator, "may_lead_on", lambda self, taint: self.observer.follows_commands),
        mock.patch.object(launches, "_may_matter", lambda *_: True),
        mock.patch.object(loops, "_postpone", lambda *_: False),
    ):
        assert findings(here, files) == filtered
