"""What changes no project's meaning changes no finding."""

import os
import shutil
from unittest import mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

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


@pytest.mark.parametrize("files", PROJECTS)
def test_the_searches_that_turn_files_away_change_no_finding(here, files):
    filtered = findings(here, files)
    with mock.patch.multiple(signs, may_hold_sites=lambda *_: True, is_seed=lambda *_: True):
        assert findings(here, files) == filtered
