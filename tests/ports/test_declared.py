"""Names and headers of today's pass API."""

import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from pipelint.dialect import storage
from pipelint.llvm.catalog import declared
from pipelint.llvm.catalog.library import RELEASES
from pipelint.mlir.catalog import RELEASES as MLIR_RELEASES
from tests.planting import plant

SCF = "mlir::createConvertSCFToCFPass()"
PLUGIN = '#include "llvm/Passes/PassPlugin.h"\n'
AFFINE = "<mlir/Dialect/Affine/Passes.h>"
HOOK = "void f(llvm::PassBuilder &PB) {{ PB.registerOptimizerLastEPCallback({}); }}\n"


def adding(call, head=""):
    return f"{head}\nvoid f(mlir::OpPassManager &pm) {{ pm.addPass({call}); }}\n"


def pipelint(folder, *words):
    command = [sys.executable, "-m", "pipelint", *map(str, words)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode < 2, done.stderr
    return done.stdout + done.stderr


# The text, the release, what the error says, and the text after `--fix` where that differs.
ERRORS = [
    (PLUGIN, 22, "removed in LLVM 22", PLUGIN.replace("Passes", "Plugins")),
    (PLUGIN, "19..22", "llvm/Plugins/PassPlugin.h", None),
    (PLUGIN.replace("Passes", "Plugins"), 19, "added in LLVM 22", None),
    (f"#if LLVM_VERSION_MAJOR >= 14\n{PLUGIN}#endif\n", 22, "also lets LLVM 14-21 through", None),
    (adding(SCF), 22, "removed in MLIR 21", adding("mlir::createSCFToControlFlowPass()")),
    (adding(SCF), 23, "MLIR 23 has no catalog", None),
    (
        adding("createLowerToCFGPass()", "using namespace mlir;"),
        22,
        "removed in MLIR 15",
        adding("createSCFToControlFlowPass()", "using namespace mlir;"),
    ),
    (
        adding("::mlir::createLoopFusionPass()"),
        17,
        "affine",
        adding("::mlir::affine::createLoopFusionPass()"),
    ),
    (
        adding("mlir::tosa::createTosaToArith(true, false)"),
        21,
        "takes `()` or `(TosaToArithPassOptions",
        None,
    ),
    ("Owner make() { return mlir::createAffineForToGPUPass(); }", 22, "returns another type", None),
    (adding("mlir::affine::createAffineParallelizePass()"), "19..21", "createAffineParallelize`", None),
    ("auto p = llvm::GVN(); // Pass", 14, "GVNPass", "auto p = llvm::GVNPass(); // Pass"),
    ("auto p = llvm::SROA(); // Pass", 22, "takes `(SROAOptions PreserveCFG)`", None),
    ("auto p = llvm::SROAPass();", 16, "does not take 0 arguments", None),
    ("auto p = llvm::createFunctionToLoopPassAdaptor(f<A, B>(), true, true);", 22, "3 arguments", None),
    (HOOK.format("[](auto &PM, auto Level) {}"), 20, "ThinOrFullLTOPhase", None),
    ("using namespace llvm;\nauto level = OptimizationLevel::Oz;", 23, "`minsize`", None),
    ("auto given = llvm::getInlineParams(2, 0);", 23, "2 arguments", None),
]

QUIET = [
    {"a.cpp": f'// {SCF}\nconst char *text = "{SCF}";\n#if 0\n{PLUGIN}#endif\n'},
    {"a.cpp": f"#if LLVM_VERSION_MAJOR < 22\n{PLUGIN}#endif\n"},
    {"a.cpp": f'#ifdef HAVE_IT\n#include "llvm/Plugins/PassPlugin.h"\n#else\n{PLUGIN}#endif\n'},
    {"a.cpp": f"#if LLVM_MAIN_REVISION && LLVM_MAIN_REVISION < 511856\n{PLUGIN}#endif\n"},
    {"a.cpp": f"#if __has_include({AFFINE})\n#include {AFFINE}\n#endif\n"},
    {"a.cpp": PLUGIN, "compat/llvm/Passes/PassPlugin.h": ""},
    {"a.cpp": adding("createConvertSCFToCFPass()")},
    {"a.cpp": adding("other::createConvertSCFToCFPass()", "using namespace mlir;")},
    {"a.cpp": adding("maker.createConvertSCFToCFPass()", "using namespace mlir;")},
    {"a.cpp": adding("createLoopFusionPass()", "using namespace mlir;")},
    {"a.cpp": adding(SCF), "b.h": "namespace mlir { std::unique_ptr<Pass> createConvertSCFToCFPass(); }"},
    {"a.cpp": adding(SCF), "b.h": "#define createConvertSCFToCFPass createSCFToControlFlowPass"},
    {
        "a.cpp": adding("createLowerToLLVMPass()", "using namespace mlir;"),
        "b.h": "Owned createLowerToLLVMPass();",
    },
    {"a.cpp": adding("mlir::createLowerToLLVMPass()"), "P.td": 'def LowerToLLVMPass : Pass<"lower"> {}'},
    {"a.cpp": "using namespace llvm;\nenum Pass { GVN, SROA };\nPass chosen = GVN;"},
    {"a.cpp": "auto copy = llvm::SROAPass(std::move(other));\nllvm::SROAPass *none;"},
    {"a.cpp": HOOK.format("[](auto &PM, auto... rest) {}") + HOOK.format("named")},
    {"a.cpp": HOOK.format("[](auto &PM, auto Level\n#if LLVM_VERSION_MAJOR >= 20\n, auto\n#endif\n) {}")},
    {"a.cpp": HOOK.format("[](auto &PM, Level l PHASE) {}") + HOOK.format("[](auto &PM, PARAMETERS) {}")},
    {"a.cpp": f"{PLUGIN[:-1]} // pipelint: ignore[removed-pass-api]\n"},
    {"a.cpp": PLUGIN, "CMakeLists.txt": "if(LLVM_VERSION_MAJOR LESS 22)\nadd_library(a a.cpp)\nendif()\n"},
]


@pytest.mark.parametrize(("text", "release", "says", "after"), ERRORS)
def test_an_error_and_its_safe_fix(tmp_path, text, release, says, after):
    plant(tmp_path, {"a.cpp": text})
    report = pipelint(tmp_path, "check", "--llvm", release)
    assert "error[removed-pass-api]" in report and says in report
    pipelint(tmp_path, "check", "--fix", "--llvm", release)
    assert (tmp_path / "a.cpp").read_text() == (after or text)


def test_what_is_right_or_the_projects_own_gets_no_finding(tmp_path):
    for number, files in enumerate(QUIET):
        plant(tmp_path / str(number), {**files, ".git/HEAD": ""})
        assert "removed-pass-api" not in pipelint(tmp_path / str(number), "check"), files


def test_a_copy_of_llvm_in_the_tree_makes_no_name_the_projects_own(tmp_path):
    declaration = "namespace mlir { std::unique_ptr<Pass> createConvertSCFToCFPass(); }"
    plant(
        tmp_path, {"a.cpp": adding(SCF), "llvm/mlir/include/mlir/Pass/Pass.h": declaration, ".git/HEAD": ""}
    )
    assert "Found 1 error" in pipelint(tmp_path, "check")


def test_each_successor_is_in_the_catalog_and_comes_later():
    for name in storage.shipped("api-declared")["names"]:
        if (old := declared.entry(name)).becomes:
            assert declared.entry(old.becomes).releases[-1] > old.releases[-1], name


def includes(real, project, release):
    """Those beside the real tool. Debian has them in a package of their own."""
    tool = Path(real("mlir-opt" if project == "mlir" else "llvm-config", release)).resolve()
    folder = tool.parent.parent / "include"
    return folder if (folder / project).is_dir() else pytest.skip(f"{project} {release} has no headers")


STEPS = [("llvm", *step) for step in pairwise(r for r in RELEASES[:-1] if r >= declared.FIRST)]
STEPS += [("mlir", *step) for step in pairwise(MLIR_RELEASES)]


@pytest.mark.parametrize(("project", "before", "after"), STEPS, ids=str)
def test_each_rename_compiles_before_and_after(real, tmp_path, project, before, after):
    every = (declared.entry(name) for name in storage.shipped("api-declared")["names"] if name[:4] == project)
    renamed = [e for e in every if e.same is not None and e.overloads(before) and not e.overloads(after)]
    if not renamed:
        return
    folders = [includes(real, project, release) for release in (before, after)]
    compiler = shutil.which("c++") or pytest.skip("c++ is not on PATH")
    lines = [f'#include "{header}"' for header in sorted({e.header or e.name for e in renamed})]
    for number, each in enumerate(e for e in renamed if e.kind != "header"):
        is_called = 0 in each.same and each.takes(0, before)
        use = f"{each.name}()" if is_called else f"sizeof({each.name})"
        lines += [f"void passes{number}() {{ (void){use}; }}"] if is_called or each.kind != "function" else []
    source = plant(tmp_path, {"a.cpp": "\n".join([*lines, "// Pass", ""])}) / "a.cpp"

    def errors(folder):
        words = [compiler, "-fsyntax-only", "-std=c++17", "-w", "-include", "cstdint", f"-I{folder}", source]
        return subprocess.run(words, capture_output=True, text=True).stderr

    old = source.read_text()
    assert errors(folders[0]) == ""
    pipelint(tmp_path, "migrate", "--fix", "--unsafe", "--to", after)
    assert source.read_text() != old
    assert errors(folders[1]) == ""
