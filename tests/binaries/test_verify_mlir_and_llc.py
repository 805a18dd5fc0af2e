import shlex

import pytest

from pipelint.binaries.binary import Opt
from pipelint.binaries.harmless import Unverifiable
from pipelint.binaries.mlir.harmless import arguments
from pipelint.binaries.mlir.respelling import Respeller
from pipelint.binaries.mlir.side import MlirSide
from pipelint.binaries.verify import Binaries, Verification
from pipelint.mlir.command import read
from pipelint.model import Release
from pipelint.project.settings import Settings
from pipelint.project.source import scan
from tests.mlir_commands import LIBRARY, command


def given(text, release=22, plugins=(), **context):
    return " ".join(
        arguments(read(command(text, **context), Release(release), LIBRARY), plugins, "--to-plugin")
    )


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("-cse in.mlir -o out.mlir --mlir-timing --emit-bytecode", "--cse"),
        (
            "-p 'any(cse)' $ --mlir-print-ir-tree-dir=/a -split-input-file",
            "--split-input-file --pass-pipeline=any(cse)",
        ),
        ("--mlir-pass-pipeline-crash-reproducer /a --canonicalize=top-down", "--canonicalize=top-down"),
    ],
)
def test_inputs_and_outputs_are_left_out(text, kept):
    assert given(text) == kept


@pytest.mark.parametrize(
    "text",
    [
        "--cse @flags",
        "--cse in.mlir $",
        "--canonicalize=max-iterations=$",
        "--load-pass-plugin=x.so",
        "--load-dialect-plugin x.so",
        "--irdl-file=a.mlir",
        "--run-reproducer",
        "--snapshot-op-locations=filename=a",
        "--gpu-module-to-binary",
        "--gpu-lower-to-nvvm-pipeline",
        "--sparsifier=gpu-triple=nvptx64",
        "--transform-preload-library=transform-library-paths=/a",
        "--inline=default-pipeline=snapshot-op-locations",
        "--an-option-of-a-fork",
    ],
)
def test_what_may_reach_outside_is_not_run(text):
    with pytest.raises(Unverifiable):
        given(text)


def test_only_a_plugin_that_the_user_names_is_loaded():
    text = "--load-pass-plugin=theirs.so -p 'any(x)'"
    assert given(text, plugins=["/mine.so"]) == "--load-pass-plugin=/mine.so --pass-pipeline=any(x)"


@pytest.mark.parametrize(
    ("text", "context", "release", "word"),
    [
        ("builtin.module(cse)", {}, 22, "--pass-pipeline=builtin.module(cse)"),
        ("func.func(cse)", {}, 22, "--pass-pipeline=builtin.module(func.func(cse))"),
        ("func.func(cse)", {}, 15, "--pass-pipeline=func.func(cse)"),
        ("builtin.module(cse)", {"form": "anchored"}, 15, "--pass-pipeline=cse"),
        ("cse,sccp", {"form": "list"}, 22, "--pass-pipeline=builtin.module(cse,sccp)"),
        (
            "cse",
            {"form": "list", "anchor": "func.func"},
            17,
            "--pass-pipeline=builtin.module(func.func(cse))",
        ),
        ("canonicalize=top-down", {"form": "pass"}, 22, "--canonicalize=top-down"),
    ],
)
def test_a_string_is_run_as_its_pass_manager_would_run_it(text, context, release, word):
    assert given(text, release, **context) == word


@pytest.mark.parametrize(
    ("old", "new", "respelt"),
    [
        ("--convert-scf-to-std", "--convert-scf-to-cf", "--convert-scf-to-std"),
        ("--cse --print-ir-after-all", "--cse --mlir-print-ir-after-all", "--print-ir-after-all --cse"),
        ("--cse --sccp", "-p builtin.module(func.func(sccp),cse)", "--pass-pipeline=builtin.func(sccp),cse"),
        (
            "--canonicalize=region-simplify=0",
            "--canonicalize=region-simplify=disabled",
            "--canonicalize=region-simplify=0",
        ),
        (
            "--canonicalize=region-simplify=0",
            "--canonicalize=region-simplify=normal",
            "--canonicalize=region-simplify=normal",
        ),
        ("--affine-loop-unroll=unroll-full=0", "--affine-loop-unroll", "--affine-loop-unroll=unroll-full=0"),
        ("--affine-loop-unroll=unroll-full", "--affine-loop-unroll", "--affine-loop-unroll"),
        ("--linalg-bufferize", "--one-shot-bufferize", "--one-shot-bufferize"),
    ],
)
def test_respelling_undoes_safe_renames_alone(old, new, respelt):
    readings = read(command(old), Release(14), LIBRARY), read(command(new), Release(22), LIBRARY)
    assert " ".join(Respeller(*readings).words()) == respelt


@pytest.mark.parametrize("release", [13, 14, 15, 16, 17, 19, 22])
def test_every_release_reads_the_samples(real, release):
    side = MlirSide(Opt(real("mlir-opt", release)), command("--cse"), LIBRARY)
    assert [side.run(side.sample(name)).err for name in side.SAMPLES] == [b""] * len(side.SAMPLES)


@pytest.fixture
def verdict(real):
    def judge(program, old, new, origin, target, module=None):
        sides, said = [Binaries("--side", Opt(real(program, release))) for release in (origin, target)], []
        verification = Verification(*sides, Release(origin), lambda _, told: said.append(told))
        comment, test = ("#", "a.mir") if program == "llc" else ("//", "a.mlir")
        text = f"{comment} RUN: {program} {old} %s\n{module}" if module else f"{program} {old} in\n"
        source = scan(test if module else "a.sh", text, Settings(LIBRARY, (Release(target),)))
        before = source.sites[0].command
        after = before._replace(words=(program, *shlex.split(new), before.words[-1]))
        return verification.objection(source, set(), before, after, source.path) or said[0]

    return judge


@pytest.mark.parametrize(
    ("old", "new", "origin", "target", "outcome"),
    [
        ("--cse", "-p 'builtin.module(cse)'", 22, 22, "same output from mlir-opt 22 (on samples)"),
        ("--cse", "-p 'builtin.module(sccp)'", 22, 22, "differs: on mlir-opt 22, the old command gives"),
        ("--gpu-async-region", "--gpu-async-region", 22, 22, "in which it finds nothing to do"),
        ("--convert-scf-to-std", "--convert-scf-to-cf", 14, 22, "only names change, and mlir-opt 22 runs it"),
        (
            "--cse --pass-pipeline=sccp",
            "-p 'builtin.module(cse,sccp)'",
            14,
            22,
            "both commands on mlir-opt 14",
        ),
        ("--inline --pass-pipeline=cse", "-p 'builtin.module(cse)'", 14, 22, "differs: on mlir-opt 14"),
        ("'--pass-pipeline=builtin.module(cse)'", "-p 'builtin.module(cse)'", 14, 22, "differs"),
        ("--affine-loop-unroll", "--affine-loop-unroll", 17, 22, "differs: mlir-opt 22 fails on the new"),
        ("--linalg-bufferize", "--one-shot-bufferize", 17, 22, "differs: mlir-opt 22 fails on the new"),
        (
            "--convert-scf-to-cf",
            "--convert-scf-to-cf",
            14,
            22,
            "cannot be verified: mlir-opt 14 fails on the old",
        ),
    ],
)
def test_mlir_verdicts(verdict, old, new, origin, target, outcome):
    assert outcome in verdict("mlir-opt", old, new, origin, target)


@pytest.mark.parametrize(
    ("module", "outcome"),
    [
        ("func.func private @f()\n", "same output from mlir-opt 17 and mlir-opt 22 (on the test's input)"),
        ("func.func @f() {\n %0 = arith.constant 1 : i32\n return\n}\n", "differs"),
        ("func.func private @f(!llvm.ptr<i8>)\n", "cannot be verified: mlir-opt 22 does not read the input"),
        ("{-# external_resources: { mlir_reproducer: {} } #-}\n", "its input names passes of its own"),
    ],
)
def test_an_mlir_test_is_tried_on_its_own_input(verdict, module, outcome):
    assert outcome in verdict("mlir-opt", "--cse", "--strip-debuginfo", 17, 22, module)


@pytest.mark.parametrize(
    ("old", "new", "origin", "target", "outcome"),
    [
        (
            "-passes=phi-node-elimination",
            "-passes='machine-function(phi-node-elimination)'",
            19,
            22,
            "on llc 19",
        ),
        (
            "-x mir -passes=two-address-instruction -filetype=null",
            "-passes=two-address-instruction",
            22,
            22,
            "same output from llc 22 (on samples)",
        ),
        ("-passes=two-address-instruction", "-passes=no-op-machine-function", 19, 22, "differs: on llc 19"),
        (
            "-mtriple=aarch64 -passes=verify",
            "-mtriple=aarch64 -passes=nothing",
            19,
            22,
            "llc 22 fails on the new",
        ),
        ("-passes=dot-cfg", "-passes=dot-cfg", 19, 22, "may write a file"),
    ],
)
def test_llc_verdicts(verdict, old, new, origin, target, outcome):
    assert outcome in verdict("llc", old, new, origin, target)


def test_an_llc_test_is_tried_on_its_own_input(verdict):
    module = "---\nname: f\nbody: |\n  bb.0:\n    %0:gr32 = MOV32ri 1\n    RET 0\n...\n"
    old = "-mtriple=x86_64 -passes=dead-mi-elimination"
    assert "(on the test's input)" in verdict("llc", old, f"{old},verify", 19, 22, module)
    assert "differs" in verdict("llc", old, "-mtriple=x86_64 -passes=verify", 19, 22, module)
