"""Passes that a project registers with the legacy manager alone."""

import json

import pytest
from typer.testing import CliRunner

from pipelint.cli.app import app
from tests.planting import plant

LEGACY = """/* Counts
   operations. */
struct Count : llvm::FunctionPass { static char ID; };
static llvm::RegisterPass<Count> X("count-ops", "Counts operations");
"""
NAMED = "opt -load-pass-plugin ./libCount.so -passes=count-ops in.ll\n"


def callback(body):
    return f"PB.registerPipelineParsingCallback([](StringRef N, FunctionPassManager &PM, auto) {{ {body} }});"


@pytest.fixture
def check(tmp_path, monkeypatch):
    def run(files, llvm=22, form="json"):
        monkeypatch.chdir(plant(tmp_path, {"lib/Count.cpp": LEGACY, "run.sh": NAMED, **files}))
        words = ["check", "run.sh", "--llvm", str(llvm), "--output-format", form]
        out = CliRunner().invoke(app(), words, catch_exceptions=False).stdout
        return [(each["rule"], each["severity"]) for each in json.loads(out)] if form == "json" else out

    return run


@pytest.mark.parametrize(
    ("line", "llvm", "fails"),
    [
        (NAMED, 22, True),
        (NAMED, 12, True),
        ("opt -load ./c.so -passes='function(count-ops)' in.ll", 22, True),
        ("opt -load ./c.so -count-ops in.ll", 14, True),
        ("opt -load ./c.so -load-pass-plugin ./c.so -count-ops in.ll", 15, True),
        ("opt -load ./c.so -O2 -count-ops in.ll", 22, True),
        ("opt -count-ops in.ll", 22, True),
        ("opt -load ./c.so -count-ops in.ll", 12, False),
        ("opt -enable-new-pm=0 -load ./c.so -count-ops in.ll", 14, False),
        ("opt $FLAGS -load ./c.so -count-ops in.ll", 14, False),
        ("opt -load ./c.so -codegenprepare -count-ops in.ll", 14, False),
    ],
)
def test_commands(check, line, llvm, fails):
    assert check({"run.sh": line}, llvm) == [("legacy-plugin", "error")] * fails


@pytest.mark.parametrize(
    "files",
    [
        {"new.cpp": callback('return N == "count-ops";')},
        {"new.cpp": callback("return N == Count::name();")},
        {"new.cpp": callback("return Table.count(N);")},
        {"new.cpp": callback('return N.starts_with("count");')},
        {"new.cpp": callback('\n#include "Passes.inc"\n')},
        {"new.cpp.in": callback('return N == "@NAME@";')},
        {"new.cpp": "PB.registerPipelineParsingCallback(parse);"},
        {"new.cpp": 'void add(PassBuilder &PB) { library::offer<Count>(PB, "count-ops"); }'},
        {"PassRegistry.def": 'FUNCTION_PASS("other", Other())'},
        {"pipelint.toml": 'extra-passes = ["count-ops"]'},
    ],
)
def test_silence_where_the_new_manager_may_know_the_name(check, files):
    assert check(files) == []


def test_the_line_counts_those_of_comments(check):
    assert "note: lib/Count.cpp:4 registers it" in check({}, form="text")


def test_a_callback_for_other_names_does_not_excuse_it(check):
    assert check({"new.cpp": callback('return N == "other";')}) == [("legacy-plugin", "error")]


def test_the_report_has_the_place_of_a_registration_by_macro(check):
    files = {"lib/Count.cpp": '#define DEBUG_TYPE "count-ops"\nINITIALIZE_PASS(Count, DEBUG_TYPE, "", 0, 0)'}
    assert "note: lib/Count.cpp:2 registers it" in check(files, form="text")


PORTED = callback('if (N == "count") { PM.addPass(CountPass()); return true; } return false;')
FLAG = "opt -load ./libCount.so -count-ops in.ll\n"
HIDING = "void f() {" + callback("return parse(N, PM);") + "}"


@pytest.mark.parametrize(
    ("files", "written", "said"),
    [
        ({"lib/Count.cpp": f"{LEGACY}void f() {{ {PORTED} }}"}, "count", "taken to be `count`"),
        (
            {"lib/Count.cpp": f"{LEGACY}void f() {{ {PORTED} }}", "run.sh": NAMED},
            "count",
            "taken to be `count`",
        ),
        ({"pipelint.toml": 'renames = { count-ops = "tally" }'}, "tally", "taken to be `tally`"),
        ({"pipelint.toml": 'renames = { count-ops = "tally" }', "run.sh": NAMED}, "tally", "1 command fixed"),
        (
            {"lib/New.cpp": HIDING, "run.sh": FLAG.replace("-load", "-analyze -load")},
            "",
            "name of its printer",
        ),
        ({}, "count-ops", "review the port of this plugin"),
        ({"lib/New.cpp": HIDING}, None, "the `renames` setting"),
    ],
)
def test_migrate_writes_the_name_that_the_new_manager_has(tmp_path, monkeypatch, files, written, said):
    files = {"lib/Count.cpp": LEGACY, "run.sh": FLAG, **files}
    monkeypatch.chdir(plant(tmp_path, files))
    assert said in CliRunner().invoke(app(), ["migrate", "--fix", "--unsafe"], catch_exceptions=False).output
    assert (tmp_path / "run.sh").read_text() == (
        NAMED.replace("count-ops", written) if written else files["run.sh"]
    )
