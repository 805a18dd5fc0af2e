import json
import subprocess
import sys
from pathlib import Path

import pytest

from pipelint.dialect import storage
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.library import NEWEST, RELEASES, Library, shipped
from pipelint.mlir.catalog import RELEASES as MLIR_RELEASES
from pipelint.model import PipelintError
from tests.commands import found, release
from tools import build_timeline

FORMAT_1 = Path(__file__).with_name("format-1.json")


def test_every_shipped_catalog_is_listed_sound_and_in_the_stored_layout():
    files = {path.stem: path for path in Path(storage.DATA).glob("llvm-*.json")}
    assert files.keys() == {f"llvm-{r}" for r in RELEASES}
    for r in RELEASES:
        shipped(r).validate()
        assert storage.dumps(storage.shipped(f"llvm-{r}")) == files[f"llvm-{r}"].read_text()


def test_the_timeline_is_what_its_tool_makes_of_the_catalogs():
    assert storage.shipped("timeline") == build_timeline.timeline(), "run tools/build_timeline.py"


def test_the_timeline_gives_each_option_as_the_catalogs_have_it():
    for name in {name for r in RELEASES for name in shipped(r).options}:
        kinds = [(r, shipped(r).options[name]) for r in RELEASES if name in shipped(r).options]
        assert list(timeline.option_kinds(name).items()) == kinds


def test_releases_with_no_catalog_say_what_stands_in():
    assert shipped(release("3.7")) is shipped(release("3.8"))
    assert "3.8" in Library().stand_in(release("3.7"))
    assert str(NEWEST) in Library().stand_in(release(40))
    assert not Library().stand_in(NEWEST)


def test_a_project_that_names_no_release_gets_the_newest_that_was_probed_whole():
    whole = [r for r in RELEASES if not shipped(r).borrowed and r in MLIR_RELEASES]
    assert Library().default_release == whole[-1]


def test_a_catalog_of_format_1_opens_and_takes_the_place_of_the_shipped_one():
    library = Library([FORMAT_1])
    assert library.default_release == release(17)
    assert found("opt -passes='fork-pass<fast>'", 17, library=library) == []
    assert found("opt -passes='fork-pass<slow>'", 17, library=library) == ["bad-parameter"]
    assert found("opt -passes=fork-pass", 18, library=library) == ["unknown-pass"]


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"format": 2}, "upgrade pipelint"),
        ({"tool": None}, "not a pipelint catalog"),
        ({"release": "x"}, "damaged"),
        ({"habits": {}}, "damaged"),
        ({"passes": {"a": {"levels": ["planet"]}}}, "damaged"),
        ({"flags": []}, "damaged"),
    ],
)
def test_a_bad_catalog_is_refused_with_the_reason(tmp_path, change, says):
    file = tmp_path / "fork.json"
    file.write_text(json.dumps(json.loads(FORMAT_1.read_text()) | change))
    with pytest.raises(PipelintError, match=says):
        Library([file])


def test_a_fork_that_still_registers_an_old_name_is_told_of_the_new_one():
    library = Library(learn=lambda: frozenset({"lowerswitch", "loop-reroll"}))
    assert found("opt -passes=lowerswitch", 22, library=library) == ["unknown-pass"]
    assert found("opt -passes=loop-reroll", 22, library=library) == []
    assert found("opt -passes=lowerswitch", 22, library=Library(declared=["lowerswitch"])) == []


def test_the_project_is_read_only_for_an_unknown_name():
    calls = []
    library = Library(learn=lambda: calls.append(1) or frozenset({"mine"}))
    assert found("opt -passes=sroa", 22, library=library) == []
    assert not calls
    assert found("opt -passes=mine,sroa", 22, library=library) == []
    assert found("opt -passes=yours", 22, library=library) == ["unknown-pass"]
    assert calls == [1]


def test_shipped_catalogs_that_a_formatter_has_indented_again_say_the_same(tmp_path):
    for file in Path(storage.DATA).glob("*.json"):
        (tmp_path / file.name).write_text(json.dumps(json.loads(file.read_text()), indent="\t"))
    program = (
        "import sys, pipelint.dialect.storage; pipelint.dialect.storage.DATA = sys.argv[1]; "
        "print(pipelint.check_pipeline('tlshoist')[0].message)"
    )
    assert "removed in LLVM 20" in subprocess.check_output(
        [sys.executable, "-c", program, tmp_path], text=True
    )
