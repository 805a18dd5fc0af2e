"""Every lost name is accounted for, or it is a warning."""

import pytest

from tests.planting import plant
from tests.project.test_across_files import RUN, pipelint, records


def warned(here, files, *words):
    plant(here, files)
    return [
        (found["path"], found["line"]) for found in records("check", *words) if found["rule"] == "lost-name"
    ]


def table(rows):
    return pytest.mark.parametrize("row", rows.values(), ids=rows)


# The name of the file, its text, and the line of the one warning.
REPORTED = {
    "Meson": ("meson.build", "custom_target('a',\n  command: [opt, '-inline', '@INPUT@'])\n", 2),
    "Bazel": ("BUILD", 'lower(\n  flags = [\n    "--cse",\n    "--linalg-bufferize",\n  ],\n)\n', 4),
    "a justfile": ("justfile", "ssa:\n    opt -S -dce a.ll\n", 2),
    "a variable for the tool": ("build.ninja", "rule o\n  command = $OPT -strip $in\n", 2),
    "Java": ("A.java", "class A {\n  void f() { LLVMAddGVNPass(pm); }\n}\n", 2),
    "a binding with no prefix": ("A.cs", "using LLVMSharp;\nLLVM.AddGVNPass(pm);\n", 2),
    "OCaml": ("a.ml", "let () =\n  Llvm_scalar_opts.add_gvn fpm\n", 2),
    "a header": ("a.zig", 'const c = @cImport(@cInclude("llvm-c/Transforms/Scalar.h"));\n', 1),
    "a symbol by its name": ("a.jl", "ccall((:LLVMAddGVNPass, lib), Cvoid, (Ptr,), pm)\n", 1),
    "JSON": ("a.json", '{\n "o1": [\n  "-gvn",\n  "-licm"\n ]\n}\n', 3),
    "Python in a here-document": ("a.sh", 'python - <<E\nrun(["opt", "-dce", f])\nE\n', 2),
    "no #!": ("compile", "clang a.c\nopt -sroa a.ll\n", 2),
    "an unknown program": ("a.sh", '"$1" -mem2reg a.ll\n', 1),
    "an unknown launcher": ("a.sh", "ssh build 'cd x && opt -dce a.ll'\n", 1),
    "a launcher in a test": ("a.ll", "; RUN: my-driver -mem2reg %s | FileCheck %s\n", 1),
    "a list that is handed on": ("a.py", 'import q\nq.submit(\n  ["-sroa",\n   "-instcombine"])\n', 3),
    "a list of names": ("a.yml", "steps:\n  - sroa\n  - simplify-cfg\n", 3),
    "a pipeline": ("a.cfg", "pipeline = function(sroa,simplify-cfg)\n", 1),
    "a pipeline in C": ("a.c", 'const char *p = "sroa,simplify-cfg";\n', 1),
    "a file of flags": ("flags.txt", "-sroa\n-instcombine\n", 1),
    "a plugin's pass": ("justfile", "a:\n    opt -load ./libMine.so -mine a.ll\n", 2),
    "an option": ("justfile", "a:\n    opt -enable-new-pm=0 a.ll\n", 2),
    "a whole command in a document": ("README.md", "Run `opt -mem2reg a.ll` first.\n", 1),
    "a literal block": ("a.rst", "Run it::\n\n  $ opt -mem2reg a.ll\n", 3),
    "the arm for this release": ("a.rb", "if llvm_version >= 13\n  sh 'opt -dce a.ll'\nend\n", 2),
    "the other arm": ("a.rb", "if llvm_version < 13\n  x\nelse\n  sh 'opt -dce a.ll'\nend\n", 4),
    "a parameter that is no test": ("a.rb", "def f(llvm_version)\n  sh 'opt -dce a.ll'\nend\n", 2),
    "a table, once": ("a.csv", "a,opt -dce a.ll\nb,opt -gvn b.ll\n", 1),
}
SILENT = {
    "prose": ("NOTES.txt", "We opt to inline it. The -mem2reg flag and the -dce flag are gone now.\n"),
    "a flag in backticks": ("README.md", "`opt -mem2reg` is gone, and so is `-instcombine`.\n"),
    "a changelog": ("CHANGELOG.md", "- Dropped `opt -mem2reg a.ll`.\n"),
    "a comment": ("meson.build", "# opt -mem2reg a.ll\nx = 1 # -sroa -instcombine\n"),
    "a block comment": ("A.java", "/*\n LLVMAddGVNPass(pm);\n */\n"),
    "a docstring": ("a.py", 'def f():\n    """\n    opt -mem2reg a.ll\n    """\n'),
    "a message": ("a.py", 'print("This needs the -mem2reg flag")\n'),
    "IR": ("a.ll", '; made by opt -mem2reg a.ll\n; RUN: opt -passes=dce %s\n!0 = !{!"-mem2reg"}\n'),
    "plain words": ("justfile", "a:\n    gpg --verify a.sig\n    find . -print\n    go -strip -lint\n"),
    "another optimizer": ("justfile", "a:\n    wasm-opt --dce --loop-unroll a.wasm\n"),
    "the code generator": ("justfile", "a:\n    llc -mem2reg a.ll\n    clang -mllvm -licm -mllvm -gvn a.c\n"),
    "MLIR's passes of the same name": ("BUILD", 'flags = ["--mem2reg", "--sccp", "--canonicalize"]\n'),
    "a variable named opt": ("a.rb", 'if opt == "--verify"\nend\n'),
    "a flag that is still there": ("justfile", "a:\n    opt -codegenprepare -O2 -passes=dce a.ll\n"),
    "its own release": ("justfile", "a:\n    opt-12 -mem2reg a.ll\n"),
    "a test in Meson": (
        "meson.build",
        "if llvm.version().version_compare('<15')\n  f = ['-mem2reg']\nendif\n",
    ),
    "the arm for the old": ("a.jl", 'if LLVM.version() >= v"17"\n  x\nelse\n  LLVMAddGVNPass(pm)\nend\n'),
    "an early return": ("A.java", "  if (llvmMajor > 16) {\n    return;\n  }\n  LLVMAddGVNPass(pm);\n"),
    "a preprocessor": ("a.pyx.in", "#if LLVM_VERSION_MAJOR < 17\nLLVMAddGVNPass(pm)\n#endif\n"),
    "a test that is not plain": ("a.rb", "unless new_llvm?\n  sh 'opt -dce a.ll'\nend\n"),
    "a test for the whole file": ("a.cr", "{% skip_file unless LLVM::IS_LT_170 %}\n\nLLVMAddGVNPass(pm)\n"),
    "a folder for another release": ("lib/15/api.jl", "LLVMAddGVNPass(pm)\n"),
    "a variable for another tool": ("a.rb", "run(WASM_OPT + ['-q', '--dce'])\n"),
    "another tool of LLVM": ("justfile", "a:\n    llvm-link -internalize -globaldce a.bc\n"),
    "a flag that a program defines": ("a.py", "parser.add_argument('-mem2reg')\n"),
    "a binding's own class": ("a.cr", "class LLVM::PassManagerBuilder\nend\n"),
    "#if 0": ("a.c", '#if 0\nconst char *p = "-mem2reg";\n#endif\n'),
    "a default": ("a.sh", 'opt -passes="${P:-verify}" a.ll\nopt ${F:--dce} a.ll\n'),
    "a site": ("a.py", RUN + 'subprocess.run(["opt", "-mem2reg", "a.ll"])\n'),
    "a command that is to fail": ("a.ll", "; RUN: not opt -mem2reg %s 2>&1 | grep x\n"),
    "a comment that silences it": ("justfile", "a:\n    opt -dce a.ll # pipelint: ignore[lost-name]\n"),
}


@table(REPORTED)
@pytest.mark.parametrize(
    "save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "Windows"]
)
def test_it_is_a_warning(here, row, save):
    name, text, line = row
    assert warned(here, {name: save(text)}) == [(name, line)]


@table(SILENT)
def test_nothing_is_said(here, row):
    assert warned(here, dict([row])) == []


def test_a_name_is_lost_only_from_some_release_on(here):
    files = {"justfile": "a:\n    opt -dce a.ll\n", "a.ml": "open Llvm_ipo\nlet () =\n  add_prune_eh pm\n"}
    assert warned(here, files, "--llvm", "15") == []
    assert warned(here, files, "--llvm", "16") == [("a.ml", 3), ("justfile", 2)]
    assert warned(here, files, "--llvm", "17") == [("a.ml", 1), ("a.ml", 3), ("justfile", 2)]


def test_a_file_that_only_older_releases_load_gets_none(here):
    files = {
        "old.jl": "LLVMAddGVNPass(pm)\n",
        "main.jl": 'if llvm_version() < 17\n  include("old.jl")\nend\n',
    }
    assert warned(here, files) == []
    assert warned(here, {"other.jl": 'include("old.jl")\n'}) == [("old.jl", 1)]


def test_a_site_in_another_file_accounts_for_a_name(here):
    assert warned(here, {"env.sh": "P=-mem2reg\n", "a.sh": ". ./env.sh\nopt $P a.ll\n"}) == []
    assert warned(here, {}, "env.sh") == []


def test_the_projects_own_names_get_none(here):
    files = {
        "A.java": "LLVMAddGVNPass(pm);\n",
        "shim.c": "void LLVMAddGVNPass(void *pm) {\n}\n",
        "BUILD": 'flags = ["--linalg-bufferize"]\n',
        "Passes.td": 'def Own : Pass<"linalg-bufferize"> {}\n',
    }
    assert warned(here, files) == []


def test_an_ignored_file_and_a_baseline_get_none(here):
    files = {
        ".git/HEAD": "",
        ".gitignore": "build\n",
        "build/run": "opt -dce a.ll\n",
        "a.sh": "opt -mem2reg a\n",
    }
    plant(here, files | {"justfile": "a:\n    opt -sroa a.ll\n"})
    assert warned(here, {}) == [("justfile", 2)]
    pipelint("baseline")
    assert records("check") == []
    assert warned(here, {"justfile": "a:\n    opt -sroa -gvn a.ll\n"}) == [("justfile", 2)]


def test_migrate_tells_of_it_too_and_changes_nothing(here):
    plant(here, {"justfile": "a:\n    opt -dce a.ll\n"})
    result = records("migrate", "--unsafe")
    assert (result["edits"], [found["rule"] for found in result["findings"]]) == ([], ["lost-name"])


def test_a_command_of_an_older_release_is_listed(here):
    plant(here, {"a.sh": "opt-12 -mem2reg a.ll\nopt-17 -passes=dce a.ll\n"})
    [site] = records("sites", "--partial", "--llvm", "17")
    assert site["line"] == 1 and "--retarget" in site["unknown"][0]["help"]
    assert records("sites", "--partial", "--llvm", "12..17") == []


def test_what_is_unknown_is_grouped_by_its_cause(here, snapshot):
    lines = [
        *(f"opt -passes=$MINE {n}.ll" for n in range(5)),
        "opt -passes=$(cat p) a.ll",
        "opt-12 -dce a.ll",
    ]
    plant(here, {"a.sh": "\n".join([*lines, 'opt -dce "$@"', "sil-opt -inline a.sil"])})
    assert pipelint("sites", "--partial").stdout == snapshot


def test_a_flag_is_the_projects_own_however_often_it_is_named_before(here):
    parser = 'log("gvn")\n' * 30 + 'parser.add_argument("--gvn")\nparser.add_argument("--mem2reg")\n'
    plant(here, {"flags.cfg": "passes = --gvn --mem2reg\n"})
    assert len(records("check")) == 1
    plant(here, {"cc.py": parser})
    assert records("check") == []
