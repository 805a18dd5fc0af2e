import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelint.mlir.command import read
from pipelint.mlir.migrate import migrate, reformat
from pipelint.mlir.resolve.tree import walk
from pipelint.model import HOLE, Release, Splice
from tests.mlir_commands import LIBRARY, command, noise, pipeline, rewritten, run, valid_commands

LOOPS = (Path(__file__).parents[2] / "fixtures/mlir/loops.mlir").read_text()
P = "-pass-pipeline="


def moved(before, source, target=22):
    return migrate(before, source and Release(source), Release(target), LIBRARY)


def assert_settled(after, source, target=22):
    rewrite, problems = moved(after, source, target)
    assert rewrite is None and all(problem.severity != "error" for problem in problems)


def inside(text):
    return f"{P}'builtin.module({text})'"


SAFE = [
    (14, f"{P}'builtin.func(cse), canonicalize'", inside("func.func(cse), canonicalize")),
    (None, f"{P}'builtin.func(cse),canonicalize'", inside("func.func(cse),canonicalize")),
    (None, f"{P}'func(for-loop-specialization)'", inside("func.func(scf-for-loop-specialization)")),
    (13, f"{P}'module(cse)'", inside("builtin.module(cse)")),
    (15, f"{P}'spv.module(cse)'", inside("spirv.module(cse)")),
    (15, f"{P}'func.func($),cse'", inside("func.func($),cse")),
    (15, P, inside("")),
    (14, f"{P}'inline{{op-pipelines=builtin.func(cse)}}'", inside("inline{op-pipelines=func.func(cse)}")),
    (14, "--convert-scf-to-std --print-ir-after-all", "--convert-scf-to-cf --mlir-print-ir-after-all"),
    (None, "--canonicalize=region-simplify=0", "--canonicalize=region-simplify=disabled"),
    (
        None,
        "--affine-loop-unroll=unroll-full",
        "-" + inside("func.func(affine-loop-unroll{unroll-factor=-1})"),
    ),
    (None, "--convert-memref-to-llvm=use-opaque-pointers", "--finalize-memref-to-llvm"),
    (
        17,
        inside("convert-cf-to-llvm{use-opaque-pointers=1 index-bitwidth=32 use-opaque-pointers}"),
        inside("convert-cf-to-llvm{index-bitwidth=32}"),
    ),
    (
        15,
        "-convert-arith-to-llvm -convert-memref-to-llvm -convert-func-to-llvm -convert-cf-to-llvm",
        "-convert-arith-to-llvm -finalize-memref-to-llvm -convert-func-to-llvm -convert-cf-to-llvm",
    ),
    (
        14,
        f"-cse -affine-loop-tile=separate -affine-loop-fusion {P}sccp -o x {P}inline",
        inside("cse,func.func(affine-loop-tile{separate},affine-loop-fusion),sccp,inline") + " -o x",
    ),
    (14, "$ -cse -tosa-to-linalg", "$ " + inside("cse,func.func(tosa-to-linalg)")),
    (14, f"iree-opt {P}'builtin.func(own)'", "iree-opt " + inside("func.func(own)")),
    (15, "'func.func(cse)'", "'builtin.module(func.func(cse))'"),
]
BOUNDARIES = "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
LOWERINGS = "convert-func-to-llvm,convert-arith-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts"
AS_FLAGS = "--" + LOWERINGS.replace(",", " --")
UNSAFE = [
    (None, "--convert-std-to-llvm", AS_FLAGS),
    (None, "$ --convert-std-to-llvm", f"$ {AS_FLAGS}"),
    (None, "--convert-std-to-llvm=index-bitwidth=32", AS_FLAGS.replace("llvm", "llvm=index-bitwidth=32")),
    (None, "--convert-std-to-llvm --sroa", f"{AS_FLAGS} --sroa"),  # no release takes both
    (15, "--convert-func-to-llvm --reconcile-unrealized-casts", AS_FLAGS),
    (15, "--convert-memref-to-llvm --convert-func-to-llvm", f"--finalize-memref-to-llvm {AS_FLAGS}"),
    (15, f"{P}convert-func-to-llvm", inside(LOWERINGS)),
    (15, inside("convert-func-to-llvm"), inside(LOWERINGS)),
    (
        19,
        "--convert-arith-to-llvm --convert-vector-to-llvm --convert-func-to-llvm",
        f"--convert-arith-to-llvm --convert-vector-to-llvm {AS_FLAGS}",
    ),
    (None, inside("builtin.func(cse)"), inside("func.func(cse)")),
    (None, inside("convert-scf-to-std"), inside("convert-scf-to-cf")),
    (None, f"{P}'module(cse)'", inside("cse")),
    (
        None,
        inside("affine-loop-tile,affine-loop-unroll"),
        inside("func.func(affine-loop-tile,affine-loop-unroll)"),
    ),
    (
        None,
        inside("func.func(cse,one-shot-bufferize,sccp),func.func(one-shot-bufferize)"),
        inside("func.func(cse),one-shot-bufferize,func.func(sccp),one-shot-bufferize"),
    ),
    (14, "--tosa-to-standard", "--tosa-to-arith --tosa-to-tensor"),
    (13, f"{P}'func(std-expand, cse)'", inside("func.func(memref-expand,arith-expand, cse)")),
    (13, "-tosa-to-linalg-on-tensors", inside("func.func(tosa-to-linalg-named,tosa-to-linalg)")),
    (17, "-tensor-bufferize -cse -linalg-bufferize -sccp -scf-bufferize", "-cse -one-shot-bufferize -sccp"),
    (17, "--arith-bufferize=alignment=64", "--one-shot-bufferize=buffer-alignment=64"),
    (
        17,
        "--one-shot-bufferize=copy-before-write --cse --func-bufferize --finalizing-bufferize",
        f"--one-shot-bufferize='copy-before-write {BOUNDARIES}' --cse",
    ),
    (
        15,
        f"{P}'func.func(cse,linalg-bufferize,sccp),func-bufferize,func.func(tensor-bufferize)'",
        inside(f"func.func(cse),one-shot-bufferize{{{BOUNDARIES}}},func.func(sccp)"),
    ),
    (17, inside("$,func.func(scf-bufferize),$"), inside("$,one-shot-bufferize,$")),
    (
        20,
        inside("func.func(cse,buffer-deallocation)"),
        inside("func.func(cse),buffer-deallocation-pipeline,convert-bufferization-to-memref"),
    ),
    (
        20,
        "--buffer-deallocation --cse --convert-bufferization-to-memref",
        "--buffer-deallocation-pipeline --cse --convert-bufferization-to-memref",
    ),
    (
        17,
        "--convert-arith-to-llvm --convert-func-to-llvm='use-opaque-pointers=0 data-layout=e'",
        "--convert-arith-to-llvm --set-llvm-module-datalayout=data-layout=e --convert-func-to-llvm "
        "--convert-cf-to-llvm --reconcile-unrealized-casts",
    ),
    (
        19,
        "--convert-func-to-llvm --convert-arith-to-llvm",
        "--convert-func-to-llvm --convert-cf-to-llvm --convert-arith-to-llvm --reconcile-unrealized-casts",
    ),
    (14, "in.mlir $ -tosa-to-linalg", "in.mlir $ " + inside("func.func(tosa-to-linalg)")),
    (14, f"--own {P}cse", "--own " + inside("cse")),
]


@pytest.mark.parametrize(("source", "before", "after"), SAFE + UNSAFE)
def test_rewrites(source, before, after):
    safe = (source, before, after) in SAFE
    before, after = (command(f"-o - {t}" if t[0] in "$i" and "-opt" not in t else t) for t in (before, after))
    rewrite = moved(before, source).rewrite
    assert (rewritten(before, rewrite).words, rewrite.safe) == (after.words, safe)
    assert_settled(after, source)


@pytest.mark.parametrize(("target", "after"), [(14, "builtin.func(cse)"), (15, "func.func(cse)")])
def test_an_older_target_gets_its_own_names(target, after):
    before = pipeline("func(cse)")
    assert rewritten(before, moved(before, 13, target).rewrite) == pipeline(after)


@pytest.mark.parametrize(
    ("source", "text", "severity", "says"),
    [
        (15, inside("cse"), "warning", "different meanings"),
        (15, f"{P}'any(cse)'", "warning", "different meanings"),
        (14, inside("builtin.func(cse)"), "error", "different meanings"),
        (14, inside("func.func(cse)"), "warning", "different meanings"),
        (17, "--one-shot-bufferize=dialect-filter=scf --linalg-bufferize", "error", "one-shot-bufferize"),
        (17, "'func.func(linalg-bufferize)'", "error", "not anchored on one"),
        (17, inside("gpu.module(gpu-to-cubin)"), "error", "not probed"),
        (19, "--convert-func-to-llvm=index-bitwidth=$", "warning", "`convert-cf-to-llvm` after it"),
        (21, "--affine-loop-unroll='unroll-full unroll-factor=2'", "error", "unroll-factor"),
        (17, inside("sparse-compiler{s2s-strategy=1}"), "error", "s2s-strategy"),
        (15, f"{P}cse,$", "error", "not written out"),
        (15, f"{P}cse --canonicalize=$", "error", "not written out"),
        (None, f"{P}canonicalise", "error", "did you mean"),
    ],
)
def test_what_is_left_for_a_person(source, text, severity, says):
    rewrite, problems = moved(command(text), source)
    assert rewrite is None
    assert any(problem.severity == severity and says in str(problem) for problem in problems)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (None, inside("cse")),
        (16, inside("cse")),
        (None, f"{P}cse " + inside("sccp")),
        (14, "--cse --affine-loop-tile"),
        (15, f"{P}$"),
        (15, "--no-implicit-module -p 'func.func(cse)'"),
        (None, "--load-pass-plugin=x.so -p 'any(linalg-bufferize,convert-scf-to-std)'"),
    ],
)
def test_what_needs_nothing(source, text):
    assert moved(command(text), source) == (None, ())


@pytest.mark.parametrize(
    "text",
    [
        f"{P}'builtin.func(affine-loop-unroll{{unroll-full}})'",
        f"--affine-loop-fusion=fusion-maximal {P}'builtin.func(affine-loop-tile{{tile-size=2}})'",
    ],
)
def test_the_migrated_command_does_to_the_input_what_the_old_one_did(real, text):
    def operations(release, words):
        module = LOOPS.replace("func.func", "func") if release == 14 else LOOPS
        done = run(real("mlir-opt", release), words, module)
        assert done.returncode == 0, done.stderr
        return re.findall(r"affine\.(?:for|load|store)", done.stdout)

    before = command(text)
    after = rewritten(before, moved(before, 14).rewrite)
    assert operations(22, after.words) == operations(14, before.words) != operations(22, ["mlir-opt"])


def passes(some, release):
    nodes = walk(node for part in read(some, Release(release), LIBRARY).parts for node in part.nodes)
    return sum(not node.is_anchor for node in nodes)


@pytest.mark.parametrize("source", [13, 14, 15, 17])
@given(data=st.data())
def test_a_command_is_migrated_whole_or_reported(source, data):
    before, target = data.draw(valid_commands(source)), data.draw(st.integers(source + 1, 22))
    stated = data.draw(st.sampled_from([source, None]))
    rewrite, problems = moved(before, stated, target)
    after = rewritten(before, rewrite)
    left = any(problem.severity == "error" for problem in problems)
    assert not (left and rewrite)
    assert left or not read(after, Release(target), LIBRARY).refusals
    assert passes(after, target) == passes(before, source) or left or not rewrite.safe
    assert moved(after, stated, target).rewrite is None
    if rewrite:
        assert_settled(after, stated, target)


@given(noise, st.sampled_from([None, 13, 14, 15]), st.sampled_from([(), ("-cse",), ("--pass-pipeline=cse",)]))
def test_any_text_gives_splices_that_a_host_can_write(text, source, more):
    before = pipeline(text)._replace(words=pipeline(text).words + more)
    rewrite = moved(before, source).rewrite
    for change in rewrite.changes if rewrite else ():
        if isinstance(change, Splice):
            old = before.words[change.word][slice(*change.span)]
            assert old and HOLE not in old + change.text
    assert moved(rewritten(before, rewrite), source).rewrite is None


def formatted(before):
    return rewritten(before, reformat(before, Release(22), "explicit", LIBRARY).rewrite)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (" any (\n  a.b( cse{} , sccp ) )", "any(a.b(cse,sccp))"),
        (
            "any(canonicalize{ top-down   disable-patterns='a  b' })",
            "any(canonicalize{top-down disable-patterns='a  b'})",
        ),
        (f"any( {HOLE} )", f"any( {HOLE} )"),
        ("any( cse, )", "any( cse, )"),
    ],
)
def test_canonical_text(before, after):
    assert formatted(pipeline(before)) == pipeline(after)


@given(noise)
def test_formatting_is_idempotent_and_keeps_the_verdict(text):
    def verdict(some):
        return sorted((f.kind, f.name, f.key) for f in read(some, Release(22), LIBRARY).faults)

    once = formatted(pipeline(text))
    assert formatted(once) == once
    assert verdict(once) == verdict(pipeline(text))


def test_the_rename_of_std_is_safe_while_one_pass_still_does_its_work():
    assert moved(command("--convert-std-to-llvm"), 14, 19).rewrite.safe


@pytest.mark.parametrize("target", [20, 22])
def test_a_completed_lowering_leaves_only_the_llvm_dialect(real, target):
    module = """func.func @f(%a: index) -> index {
      cf.br ^next(%a : index)
    ^next(%b: index):
      %c = arith.addi %b, %a : index
      return %c : index
    }"""
    before = command("--convert-func-to-llvm=index-bitwidth=32")
    after = rewritten(before, moved(before, 19, target).rewrite)
    assert run(real("mlir-opt", target), after.words, module).stdout == (
        run(real("mlir-opt", 19), before.words, module).stdout
    )
