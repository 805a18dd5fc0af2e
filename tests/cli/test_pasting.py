"""Whatever is pasted in the place of a pipeline or of a name."""

import pytest

from tests.planting import plant


@pytest.mark.parametrize(
    ("text", "migrated"),
    [
        ("-mem2reg -dce", "-passes=mem2reg,dce"),
        ("-dce -globaldce", "-passes='function(dce),globaldce'"),
        ("opt -S -dce a.ll | FileCheck a.ll", "opt -S -passes=dce a.ll | FileCheck a.ll"),
        ("; RUN: opt -dce < %s", "; RUN: opt -passes=dce < %s"),
        ("simplify-cfg", "simplifycfg"),
    ],
)
def test_migrate(run, text, migrated):
    assert run("migrate", "-p", text)[:2] == (0, f"{migrated}\n")


@pytest.mark.parametrize(
    ("words", "pipeline"),
    [
        (["-mem2reg -licm"], "function(mem2reg,loop-mssa(licm))"),
        (["-mem2reg", "-loop-unroll", "--llvm", "14"], "function(mem2reg,loop-unroll)"),
        (["opt-14 -passes=licm -S a.ll"], "function(loop-mssa(licm))"),
        (["opt -O2 a.ll"], "default<O2>"),
        (["mlir-opt --cse --canonicalize a.mlir"], "builtin.module(cse,canonicalize)"),
    ],
)
def test_explain(run, words, pipeline):
    assert run("explain", *words, "--as", "text")[:2] == (0, f"{pipeline}\n")


@pytest.mark.parametrize(
    ("text", "status", "said"), [("opt -S a.ll", 2, "runs no pass"), ("-loop-reroll", 1, "removed")]
)
def test_explain_says_why_there_is_no_pipeline(run, text, status, said):
    found, out, err = run("explain", text)
    assert found == status and said in out + err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["licm-n2-threshold"], "an option that LLVM 22 lacks, removed in LLVM 14\n  about     How many"),
        (["-licm-n2-threshold=2", "--llvm", "13"], "an option in LLVM 13"),
        (["LICMPass"], "licm: a pass in LLVM 22\n  about       Loop Invariant Code Motion"),
        (["--mlir", "cse"], "Eliminate common sub-expressions"),
        (
            ["greet"],
            "greet: a pass of this project\n  about       Says hello\n  registered  lib/a.cpp:2, with",
        ),
    ],
)
def test_passes(run, tmp_path, words, said):
    plant(
        tmp_path, {".git/HEAD": "", "lib/a.cpp": '\nstatic RegisterPass<Greet> X("greet", "Says hello");\n'}
    )
    status, out, _ = run("passes", *words)
    assert status == 0 and said in out
