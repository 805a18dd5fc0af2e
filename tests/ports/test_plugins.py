"""The port of a plugin: its classes, its hooks, its entry point and its commands."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pipelint.cli.app import app
from tests.planting import plant

SURVEY = {path.name: path.read_text() for path in Path(__file__).with_name("plugin").iterdir()}
BUILD = "add_library(Tally MODULE Tally.cpp)\n"
RUN = "opt -load build/libTally.so -tally in.ll\n"


def source(base="FunctionPass", members="", body="return false;", after="", unit="Function"):
    return f"""#include "llvm/Pass.h"
using namespace llvm;

struct Tally : {base} {{
  static char ID;
  Tally() : {base}(ID) {{}}
  {members}
  bool runOn{unit}({unit} &U) override {{
    {body}
  }}
}};

char Tally::ID = 0;
static RegisterPass<Tally> X("tally", "Count");
{after}"""


def hooked(point, callback="PM.add(new Tally());", **shape):
    parameters = "const PassManagerBuilder &B, legacy::PassManagerBase &PM"
    hook = f"static RegisterStandardPasses Y(PassManagerBuilder::{point}, add);\n"
    return source(after=f"static void add({parameters}) {{ {callback} }}\n{hook}", **shape)


def pipelint(*words):
    return CliRunner().invoke(app(), words, catch_exceptions=False)


@pytest.fixture
def migrate(here):
    def run(files, *words):
        files = {"CMakeLists.txt": BUILD, "Tally.cpp": source(), "run.sh": RUN, **files}
        plant(here, {".git/HEAD": "", **files})
        said = pipelint("migrate", "--fix", *(words or ["--unsafe"])).output
        return {name: (here / name).read_bytes().decode() for name in files}, said

    return run


def findings(*words):
    found = json.loads(pipelint("check", "--output-format", "json", *words).stdout)
    return [(each["path"], each["rule"], each["severity"]) for each in found]


def printed(real, folder, release):
    compiler = shutil.which("c++") or pytest.skip("c++ is not on PATH")
    config = real("llvm-config", release)
    flags = subprocess.check_output([config, "--cxxflags"], text=True).split()
    sources = sorted(folder.glob("*.cpp"))
    subprocess.run(
        [compiler, "-shared", "-fPIC", *flags, *sources, "-o", folder / "libSurvey.so"], check=True
    )
    tools = subprocess.check_output([config, "--bindir"], text=True).strip()
    environment = {**os.environ, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.check_output(["bash", "-e", "run.sh"], env=environment, stderr=subprocess.STDOUT)


def test_a_ported_plugin_builds_and_prints_what_it_did(real, here):
    plant(here, SURVEY)
    before = printed(real, here, 14)
    pipelint("migrate", "--fix", "--unsafe", "--to", "22")
    assert b"depth 1" in before and b"last at 2" in before
    assert printed(real, here, 22) == before
    test = "; RUN: opt -load libSurvey.so -polite -disable-output %s 2>&1 | FileCheck %s\n; CHECK: {}\n"
    plant(here, {name: test.format(name[:-3]) + SURVEY["in.ll"] for name in ("polite.ll", "rude.ll")})
    words = "--verify", "--to-opt", real("opt", 22), "--to-plugin", "libSurvey.so", "--output-format", "json"
    result = json.loads(pipelint("migrate", "polite.ll", "rude.ll", *words).stdout)
    assert [test["verdict"] for test in result["tests"]] == ["passes", "fails"]
    assert result["safe"] == 2


def test_the_port_of_each_file(migrate, snapshot):
    after, _ = migrate(SURVEY | {"Tally.cpp": ""})
    assert {name: text for name, text in after.items() if SURVEY.get(name, "") != text} == snapshot
    assert findings() == []
    assert migrate(after)[0] == after


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("  ", "\t"),
        lambda text: text.rstrip("\n"),
    ],
)
def test_the_new_code_is_saved_as_the_old_was(migrate, save):
    text = hooked("EP_EarlyAsPossible", members="int Count;")
    clean = migrate({"Tally.cpp": text})[0]["Tally.cpp"]
    assert "PassInfoMixin<Tally>" in clean
    assert migrate({"Tally.cpp": save(text)})[0]["Tally.cpp"] == save(clean)


def test_nothing_changes_without_unsafe(migrate):
    after, said = migrate({}, "--to", "22")
    assert (after["Tally.cpp"], after["run.sh"]) == (source(), RUN)
    assert "the port of this plugin needs --unsafe" in said


@pytest.mark.parametrize(
    ("shape", "reason"),
    [
        ({"base": "LoopPass", "unit": "Loop"}, "its base class is `LoopPass`"),
        ({"base": "OwnBase"}, "its base class is `OwnBase`"),
        ({"body": "return getAnalysis<Own>().any();"}, "it asks for `Own`"),
        ({"body": "return getAnalysisIfAvailable<LoopInfoWrapperPass>();"}, "`getAnalysisIfAvailable`"),
        ({"body": "auto &W = getAnalysis<LoopInfoWrapperPass>(); return false;"}, "its getter"),
        ({"body": "getAnalysis<CallGraphWrapperPass>().getCallGraph(); return false;"}, "another level"),
        ({"body": "return visit(this);"}, "hands itself"),
        ({"members": "~Tally() { report(); }"}, "destructor"),
        ({"members": "ValueToValueMapTy Map;"}, "`ValueToValueMapTy`"),
        ({"members": "int Count; int *Current = &Count;"}, "may point into it"),
        ({"members": "std::string name;"}, "its member `name`"),
        ({"members": "private:"}, "not public"),
        ({"after": "Pass *createTally() { return new Tally(); }"}, "other code uses its class"),
    ],
)
def test_what_is_not_sure_runs_unchanged_through_the_adaptor(migrate, shape, reason):
    after, said = migrate({"Tally.cpp": source(**shape)})
    assert source(**shape).partition("\n")[2] in after["Tally.cpp"]
    assert 'legacyPass("tally")' in after["Tally.cpp"] and reason in said


@pytest.mark.parametrize(
    ("body", "written"),
    [
        ("U.front().eraseFromParent(); return false;", "return PreservedAnalyses::none();"),
        ("bool Done = false; SplitBlock(B); return Done;", "return PreservedAnalyses::none();"),
        ('\n#define NAME "Tally"\nLower->getPassName(); return false;', "PassInfoMixin<Tally>"),
        ("return a == b;", "return (a == b) ? PreservedAnalyses::none() : PreservedAnalyses::all();"),
        ("auto f = [] { return true; }; return false;", "[] { return true; }"),
        (
            "for (Function *U : all) getAnalysis<LoopInfoWrapperPass>().getLoopInfo(); return false;",
            "FAM->getResult<LoopAnalysis>(*CurrentFunction)",
        ),
        ("getAnalysis<MemorySSAWrapperPass>().getMSSA(); return false;", "<MemorySSAAnalysis>(U).getMSSA()"),
    ],
)
def test_the_body_of_a_true_port(migrate, body, written):
    assert written in migrate({"Tally.cpp": source(body=body)})[0]["Tally.cpp"]


def test_a_pass_keeps_the_alias_analyses_that_it_had(migrate):
    body = "getAnalysis<AAResultsWrapperPass>().getAAResults(); return false;"
    assert "-aa-pipeline=basic-aa" in migrate({"Tally.cpp": source(body=body)})[0]["run.sh"]


@pytest.mark.parametrize(
    ("point", "shape", "callback", "test"),
    [
        ("EP_EarlyAsPossible", {}, "PipelineStart", ""),
        ("EP_OptimizerLast", {}, "OptimizerLast", "=="),
        ("EP_EnabledOnOptLevel0", {}, "OptimizerLast", "!="),
        ("EP_VectorizerStart", {}, "VectorizerStart", "=="),
        ("EP_VectorizerStart", {"base": "ModulePass", "unit": "Module"}, "OptimizerEarly", "=="),
    ],
)
def test_a_hook_runs_at_the_same_levels(migrate, point, shape, callback, test):
    code = migrate({"Tally.cpp": hooked(point, **shape)})[0]["Tally.cpp"]
    assert f"PB.register{callback}EPCallback(" in code and "PassManagerBuilder" not in code
    assert (f"if (Level {test} OptimizationLevel::O0)" in code) if test else "O0" not in code


@pytest.mark.parametrize("target", ["15", "16", "22"])
def test_a_default_pipeline_loads_the_plugin_for_its_hooks(migrate, target):
    files = {
        "Tally.cpp": hooked("EP_OptimizerLast"),
        "run.sh": "opt -enable-new-pm=0 -load libTally.so -O2 a.ll",
    }
    assert (
        migrate(files, "--unsafe", "--to", target)[0]["run.sh"]
        == "opt -load-pass-plugin libTally.so -O2 a.ll"
    )


def test_a_hook_that_cannot_be_ported_leaves_the_plugin_and_its_commands(migrate):
    files = {
        "Tally.cpp": hooked("EP_OptimizerLast", "tune(B, PM);"),
        "run.sh": RUN + RUN.replace("-tally", "-O2"),
    }
    after, said = migrate(files)
    assert after.items() >= files.items() and "uses more of `B` than its levels" in said


def test_each_library_gets_one_entry_point(migrate):
    other = source().replace("Tally", "Other").replace("tally", "other")
    files = {"Other.cpp": other, "Third.cpp": other.replace("Other", "Third").replace("other", "third")}
    files["CMakeLists.txt"] = (
        "file(GLOB ALL T*.cpp)\nadd_library(Tally MODULE ${ALL})\nadd_llvm_library(O MODULE Other.cpp)"
    )
    after, _ = migrate(files)
    assert [name for name in after if "llvmGetPassPluginInfo" in after[name]] == ["Tally.cpp", "Other.cpp"]
    assert "  registerTallyThird(PB);" in after["Tally.cpp"]


def test_no_file_counts_on_one_that_the_build_may_leave_out(migrate):
    other = source().replace("Tally", "Other").replace("tally", "other")
    build = f"{BUILD}if(MORE)\n  target_sources(Tally PRIVATE Other.cpp)\nendif()\n"
    after, _ = migrate({"CMakeLists.txt": build, "Other.cpp": other})
    assert after["Other.cpp"] == other and 'legacyPass("other")' in after["Tally.cpp"]


@pytest.mark.parametrize("build", ["add_executable(cc Tally.cpp)", "add_library(passes STATIC Tally.cpp)"])
def test_the_passes_of_a_compiler_are_no_plugin(migrate, build):
    assert migrate({"CMakeLists.txt": build, "run.sh": ""})[0]["Tally.cpp"] == source()
    assert findings() == []


def test_a_command_that_links_tells_the_library(migrate):
    other = source().replace("Tally", "Other").replace("tally", "other")
    files = {
        "CMakeLists.txt": "",
        "Other.cpp": other,
        "build.sh": "c++ Other.cpp \\\n Tally.cpp -o libTally.so",
    }
    assert "  registerTallyOther(PB);" in migrate(files)[0]["Tally.cpp"]


def test_the_entry_point_joins_a_list_of_exported_symbols(migrate):
    build = f"set(LLVM_EXPORTED_SYMBOL_FILE ${{CMAKE_CURRENT_SOURCE_DIR}}/Tally.exports)\n{BUILD}"
    assert (
        migrate({"CMakeLists.txt": build, "Tally.exports": ""})[0]["Tally.exports"]
        == "llvmGetPassPluginInfo\n"
    )


@pytest.mark.parametrize(
    ("own", "is_above"), [("#define Loop for (;;)\n{}", True), ("{}struct InlineCost {{}};\n", False)]
)
def test_the_new_header_keeps_clear_of_the_names_of_the_file(migrate, own, is_above):
    code = migrate({"Tally.cpp": own.format(source())})[0]["Tally.cpp"]
    assert (code.index("PassBuilder.h") < code.index("Loop" if is_above else "InlineCost")) == is_above


def test_an_entry_point_that_is_there_gains_the_legacy_pass(migrate):
    entry = """PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {1, "P", "1", [](PassBuilder &B) {
    B.registerPipelineParsingCallback([](StringRef N, FunctionPassManager &PM, auto) {
      if (N == "newer") { PM.addPass(New()); return true; }
      return false;
    });
  }};
}
"""
    after, _ = migrate({"Tally.cpp": source(after=entry).replace("Tally", "Old")})
    assert "    registerTallyCallbacks(B);\n" in after["Tally.cpp"] and "-passes=tally " in after["run.sh"]
    assert after["Tally.cpp"].count("llvmGetPassPluginInfo") == 1


def test_a_name_that_llvm_has_taken_since(migrate):
    files = {
        "Tally.cpp": source().replace('"tally"', '"helloworld"'),
        "run.sh": RUN.replace("-tally", "-helloworld"),
    }
    after, _ = migrate(files, "--unsafe", "--from", "11")
    assert "-passes=own-helloworld" in after["run.sh"] and '"own-helloworld"' in after["Tally.cpp"]


def test_the_advice_stands_once_at_the_registration(here):
    plant(here, {"CMakeLists.txt": BUILD, "Tally.cpp": source(), "run.sh": RUN * 3})
    said = pipelint("check").output
    assert said.count("whatever loads `Tally`") == 1 and said.count("Tally.cpp:14 registers it") == 3


def test_once_the_plugin_is_ported_a_command_has_a_safe_fix(migrate):
    after, _ = migrate({"Tally.cpp": source("ModulePass", unit="Module")})
    after, said = migrate(after | {"run.sh": RUN.replace("-tally", "-mem2reg -tally")}, "--to", "22")
    assert (
        after["run.sh"] == "opt -load-pass-plugin build/libTally.so -passes='function(mem2reg),tally' in.ll\n"
    )
    assert "port" not in said


@pytest.mark.parametrize("option", ['"tally-all"', 'PREFIX "all"'])
def test_an_option_of_the_project_is_no_pass(migrate, option):
    files = {"Options.h": f"cl::opt<bool> All({option});", "run.sh": RUN.replace("-tally", "-tally-all -dce")}
    assert "-tally-all -passes=dce" in migrate(files)[0]["run.sh"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (
            "a.sh",
            'clang -Xclang -load -Xclang "$D/libTally.so" a.c',
            'clang "-fpass-plugin=$D/libTally.so" a.c',
        ),
        (
            "a.sh",
            "L=libTally.so\nclang -Xclang -load -Xclang $L a.c",
            "L=libTally.so\nclang -fpass-plugin=$L a.c",
        ),
        (
            "a.sh",
            "clang -flegacy-pass-manager -fplugin=libTally.so a.c",
            "clang -fpass-plugin=libTally.so a.c",
        ),
        (
            "a.sh",
            "clang -Xclang -load -Xclang libTally.so -mllvm -all a.c",
            "clang -fpass-plugin=libTally.so -mllvm -all a.c",
        ),
        (
            "Makefile",
            "CFLAGS = -O1 -Xclang -load -Xclang libTally.so\n",
            "CFLAGS = -O1 -fpass-plugin=libTally.so\n",
        ),
        (
            "a.py",
            'import subprocess\nsubprocess.run(["clang", "-Xclang", "-load", "-Xclang", "libTally.so"])',
            'import subprocess\nsubprocess.run(["clang", "-fpass-plugin=libTally.so"])',
        ),
        ("Makefile", "CFLAGS = -O1 -fexperimental-new-pass-manager\n", "CFLAGS = -O1\n"),
        ("a.sh", "clang -Xclang -load -Xclang \\\n  libTally.so a.c", "clang -fpass-plugin=libTally.so a.c"),
        ("a.sh", "clang -Xclang -load -Xclang b/libTally.* a.c", "clang -fpass-plugin=b/libTally.so a.c"),
        ("a.sh", "clang -Xclang -load -Xclang */libTally.so a.c", None),
        ("a.sh", 'clang -Xclang -load -Xclang "$1" a.c', 'clang "-fpass-plugin=$1" a.c'),
        ("a.sh", "clang -Xclang -load -Xclang ~/libTally.so a.c", None),
        ("a.sh", "clang -Xclang -load -Xclang libChecker.so a.c", None),
        ("a.sh", "clang-12 -Xclang -load -Xclang libTally.so a.c", None),
        ("a.sh", "cmake -DCMAKE_C_COMPILER=clang-12 -DCMAKE_C_FLAGS=-fexperimental-new-pass-manager", None),
        ("Makefile", "CC = clang-12\nCFLAGS = -O1 -fexperimental-new-pass-manager\n", None),
        ("a.sh", "gcc -fplugin=libTally.so a.c", None),
    ],
)
def test_the_commands_of_clang_follow(migrate, name, old, new):
    after, _ = migrate({"Tally.cpp": hooked("EP_EarlyAsPossible"), name: old})
    assert after[name] == (new or old) and "llvmGetPassPluginInfo" in after["Tally.cpp"]


@pytest.mark.parametrize(("other", "count"), [("", 1), ("FrontendPluginRegistry::Add<Action> X;", 0)])
def test_an_unknown_library_may_be_the_projects_plugin_of_the_front_end(here, other, count):
    hook = "llvmGetPassPluginInfo() { PB.registerOptimizerLastEPCallback(add); }"
    files = {"CMakeLists.txt": BUILD, "Tally.cpp": hook, "b.cpp": other, "a.sh": "clang -fplugin=$1 a.c"}
    plant(here, {".git/HEAD": "", **files})
    assert len(findings()) == count
