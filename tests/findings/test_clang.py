"""The flags of clang and lld, and pipelines that do nothing or crash."""

import json
import subprocess

import pytest
from typer.testing import CliRunner

from pipelint.cli.app import app
from pipelint.llvm.catalog.history import history
from tests.planting import plant

PLUGIN = """cl::opt<int> Limit("tally-limit");
PassPluginLibraryInfo llvmGetPassPluginInfo() {{
  return {{1, "T", "1", [](PassBuilder &PB) {{ PB.{}(add); }}}};
}}
"""
HOOKED, NAMED = map(PLUGIN.format, ["registerOptimizerLastEPCallback", "registerPipelineParsingCallback"])


@pytest.fixture
def rules(here):
    def check(files, llvm=22):
        plant(here, {".git/HEAD": "", **files})
        words = ["check", "--llvm", str(llvm), "--output-format", "json"]
        return [each["rule"] for each in json.loads(CliRunner().invoke(app(), words).stdout)]

    return check


@pytest.mark.parametrize(
    ("name", "text", "llvm", "found"),
    [
        ("a.sh", "clang -flegacy-pass-manager a.c", 15, ["clang-manager"]),
        ("a.sh", "clang -flegacy-pass-manager a.c", 14, []),
        ("a.sh", "clang-14 -flegacy-pass-manager a.c", 22, []),
        ("a.sh", "clang -flto -Wl,--lto-legacy-pass-manager a.c", 22, ["clang-manager"]),
        ("a.sh", "ld.lld -plugin-opt=new-pass-manager a.o", 17, ["clang-manager"]),
        ("a.sh", "ld.lld -plugin-opt=new-pass-manager a.o", 16, []),
        ("a.sh", "$CC -mllvm -passes=sroa a.c", 22, ["clang-option"]),
        ("a.sh", "clang -flto -Wl,-mllvm,-enable-new-pm=0 a.c", 22, ["clang-option"]),
        ("a.sh", "clang -mllvm -loop-unswitch-threshold=2 a.c", 15, ["clang-option"]),
        ("a.sh", "clang -mllvm -loop-unswitch-threshold=2 a.c", 14, []),
        ("a.sh", "clang -mllvm -of-some-fork a.c", 22, []),
        ("a.sh", "emcc -mllvm -loop-unswitch-threshold=2 a.c", 22, ["lost-name"]),
        ("CMakeLists.txt", "add_compile_options(-fno-legacy-pass-manager)", 22, ["clang-manager"]),
        (
            "CMakeLists.txt",
            "check_c_compiler_flag(-fno-legacy-pass-manager HAS)\nif(HAS)\n"
            "add_compile_options(-fno-legacy-pass-manager)\nendif()",
            22,
            [],
        ),
    ],
)
def test_flags(rules, name, text, llvm, found):
    assert rules({name: text}, llvm) == found


@pytest.mark.parametrize("release", [14, 22])
def test_the_real_clang_bears_out_its_switches(real, release):
    for switch, facts in history().clang_switches.items():
        if switch.startswith("-f"):
            words = [real("clang", release), switch, "-fsyntax-only", "-xc", "-"]
            is_taken = subprocess.run(words, input=b"", capture_output=True).returncode == 0
            assert is_taken == (release < int(facts["gone"])), switch


@pytest.mark.parametrize(
    ("plugin", "words", "llvm", "found"),
    [
        (HOOKED, "-fpass-plugin=libT.so", 22, []),
        (NAMED, "-fpass-plugin=libT.so", 22, ["doubtful-plugin"]),
        (HOOKED, "-Xclang -load -Xclang libT.so", 22, ["doubtful-plugin"]),
        (HOOKED, "-fpass-plugin=libT.so -mllvm -tally-limit=3", 21, ["clang-option"]),
        (HOOKED, "-fpass-plugin=libT.so -mllvm -tally-limit=3", 22, []),
        (HOOKED, "-fplugin=libT.so -fpass-plugin=libT.so -mllvm -tally-limit=3", 21, []),
    ],
)
def test_plugins(rules, plugin, words, llvm, found):
    assert rules({"T.cpp": plugin, "a.sh": f"clang {words} a.c"}, llvm) == found


@pytest.mark.parametrize(
    ("text", "is_idle"),
    [
        ("clang -S -emit-llvm src/a.c\nopt -passes=mem2reg a.ll", True),
        ('clang -O0 -c -emit-llvm "$1.c" -o "$1.bc"\nopt -passes=gvn < "$1.bc"', True),
        ("clang -S -emit-llvm a.c -o - | opt -passes=sroa -S", True),
        ("clang -O1 -S -emit-llvm a.c\nopt -passes=mem2reg a.ll", False),
        ("clang -Xclang -disable-O0-optnone -S -emit-llvm a.c\nopt -passes=mem2reg a.ll", False),
        ("clang $FLAGS -S -emit-llvm a.c\nopt -passes=mem2reg a.ll", False),
        ("clang -S -emit-llvm a.c\nsed -i s/optnone// a.ll\nopt -passes=mem2reg a.ll", False),
        ("clang -S -emit-llvm a.c\nopt -passes=mem2reg b.ll -o a.ll", False),
        ("clang -S -emit-llvm a.c\nopt -passes='globaldce,function(print<loops>)' a.ll", False),
    ],
)
def test_opt_on_what_clang_wrote_with_no_level(rules, text, is_idle):
    assert rules({"a.sh": text}) == ["optnone-input"] * is_idle


def pipeline(order, proxies="PB.crossRegisterProxies(LAM, FAM, CGAM, MAM);", after=""):
    kinds = {
        "L": "LoopAnalysisManager LAM;",
        "F": "FunctionAnalysisManager FAM;",
        "M": "ModuleAnalysisManager MAM;",
    }
    return f"""void optimize(llvm::Module &M) {{
  {" ".join(f"llvm::{kinds[each]}" for each in order)}
  PB.registerModuleAnalyses(MAM);
  {proxies}
  PB.buildPerModuleDefaultPipeline(Level).run(M, MAM);
  {after}
}}"""


@pytest.mark.parametrize(
    ("code", "crashes"),
    [
        (pipeline("LFM"), False),
        (pipeline("MFL"), True),
        (pipeline("MFL", after="MAM.clear();"), False),
        (pipeline("LFM", proxies=""), True),
        (pipeline("LFM", proxies="prepare(LAM, FAM, MAM);"), False),
    ],
)
def test_analysis_managers(rules, code, crashes):
    assert rules({"a.cpp": code}) == ["analysis-managers"] * crashes
