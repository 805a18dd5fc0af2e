"""Passes that a project registers with the legacy manager alone."""

import json
import re
import shutil
import subprocess

import pytest
from typer.testing import CliRunner

from pipelint.binaries.binary import sample
from pipelint.cli.app import app
from pipelint.llvm.rules.plugin_code import entry_point
from pipelint.model import Release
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


@pytest.mark.parametrize(
    ("base", "manager"),
    [("ModulePass", "Module"), ("llvm::CallGraphSCCPass", "CGSCC"), ("LoopPass", "Loop"), ("Own", "Module")],
)
def test_the_report_has_the_place_and_the_code_for_the_level(check, base, manager):
    files = {
        "Count.h": f"class Count final : public InstVisitor<Count>, public {base} {{}};",
        "lib/Count.cpp": '#define DEBUG_TYPE "count-ops"\nINITIALIZE_PASS(Count, DEBUG_TYPE, "", 0, 0)',
    }
    out = check(files, form="text")
    assert "note: lib/Count.cpp:2 registers it" in out
    assert re.search(rf"(?m)^  \| +\[\]\(llvm::StringRef Name, llvm::{manager}PassManager &PM,$", out)


def test_the_code_makes_a_plugin_that_opt_runs(real, tmp_path):
    compiler = shutil.which("c++") or pytest.skip("c++ is not on PATH")
    flags = subprocess.check_output([real("llvm-config", 22), "--cxxflags"], text=True).split()
    levels = ("module", "cgscc", "function", "loop")
    codes = [entry_point(f"in-{level}", "Count", level, Release(22)) for level in levels]
    includes = codes[0].partition("\n\n")[0]
    ported = """struct Count : llvm::PassInfoMixin<Count> {
      template <class... Arguments> llvm::PreservedAnalyses run(Arguments &&...) {
        llvm::outs() << "ran\\n";
        return llvm::PreservedAnalyses::all();
      }
    };"""
    # One file holds all four, to read the headers once. Each plugin then exports one under the real name.
    renamed = [
        code.replace("llvmGetPassPluginInfo", level) for code, level in zip(codes, levels, strict=True)
    ]
    (tmp_path / "all.cpp").write_text("\n".join([includes, ported, *renamed]))
    subprocess.run([compiler, "-c", "-fPIC", *flags, "all.cpp"], cwd=tmp_path, check=True)
    for level in levels:
        export = f"-Wl,--defsym=llvmGetPassPluginInfo={level}"
        subprocess.run([compiler, "-shared", export, "all.o", "-o", "Count.so"], cwd=tmp_path, check=True)
        words = [real("opt", 22), "-load-pass-plugin=./Count.so", f"-passes=in-{level}", "-disable-output"]
        assert subprocess.check_output(words, input=sample("loop"), cwd=tmp_path) == b"ran\n"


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
        ({}, None, "llvmGetPassPluginInfo"),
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
