import pytest

from pipelint.mlir.catalog import shipped
from pipelint.mlir.resolve import resolve
from pipelint.mlir.resolve.tree import walk
from pipelint.model import HOLE, Release
from tests.mlir_commands import pipeline, run

ALL = [13, 14, 15, 16, 17, 19, 20, 21, 22]


def span(first, last=22):
    return [release for release in ALL if first <= release <= last]


WHOLE = {
    "cse": span(13, 15),
    "": span(13, 15),
    "any(cse)": ALL,
    "builtin.module()": span(16),
    "builtin.module(cse),builtin.module(cse)": span(13, 15),
    " builtin.module(cse) ": span(17),
    "func(affine-loop-tile)": [13],
    "func.func(affine-loop-tile)": [15],
    "any(affine-loop-tile)": [15, 16],
    "builtin.module(tosa-to-linalg)": [],
}
INSIDE = {
    "a.b(cse) ,cse": span(17),
    "a.b()": [],
    "(cse)": ALL,
    "any(affine-loop-tile)": span(15),
    "affine-loop-tile": [],
    "sparse-compiler": span(15, 17),
    "cse{ }": ALL,
    "cse{top-down}": [],
    "canonicalize{top-down top-down}": span(15),
    "canonicalize{top-down=yes}": [],
    "canonicalize{region-simplify}": span(13, 17),
    "canonicalize{region-simplify=normal}": span(19),
    "canonicalize{max-iterations}": [],
    "canonicalize{max-iterations=0x10}": ALL,
    "canonicalize{max-iterations=08}": [],
    "canonicalize{max-iterations=-1}": span(14),
    "canonicalize{max-iterations='2'}": span(19),
    "canonicalize{max-iterations=1,2}": [],
    "canonicalize{disable-patterns='a b'}": span(14),
    "inline{max-iterations=4294967296}": [],
    "inline{op-pipelines=a.b(cse,cse)}": span(15),
    "inline{op-pipelines=a.b(cs)}": [],
    "inline{op-pipelines=cse}": [],
    "composite-fixed-point-pass{pipeline=cse,sccp}": span(19),
    "composite-fixed-point-pass{pipeline=cs}": [],
    "any(affine-loop-tile{tile-sizes=1,2})": span(15),
    "any(affine-loop-tile{tile-sizes=})": span(20),
    "any(affine-loop-tile{tile-sizes=1,x})": [],
}


def verdicts(release):
    wrap = "builtin.module({})".format if release >= 16 else str
    cases = WHOLE | {wrap(text): accepted for text, accepted in INSIDE.items()}
    return {text: release in accepted for text, accepted in cases.items()}


def faults(text, release=22):
    return resolve(text, shipped(Release(release))).faults


@pytest.mark.parametrize("release", ALL)
def test_verdicts(release):
    expected = verdicts(release)
    assert {text: not any(f.refuses for f in faults(text, release)) for text in expected} == expected


@pytest.mark.parametrize("release", [14, 22])
def test_the_binary_bears_out_the_verdicts(real, release):
    binary, expected = real("mlir-opt", release), verdicts(release)
    assert {text: run(binary, pipeline(text).words).returncode == 0 for text in expected} == expected


def test_the_tree_says_where_each_pass_runs():
    text = "builtin.module(func.func(cse),inline{op-pipelines=gpu.func(sccp)},own)"
    nodes = walk(resolve(text, shipped(Release(22))).nodes)
    assert [(text[slice(*n.element.span)], n.anchor, n.entry is not None) for n in nodes] == [
        ("builtin.module", None, False),
        ("func.func", "builtin.module", False),
        ("cse", "func.func", True),
        ("inline", "builtin.module", True),
        ("gpu.func", None, False),
        ("sccp", "gpu.func", True),
        ("own", "builtin.module", False),
    ]


@pytest.mark.parametrize(
    ("anchor", "release", "reported"),
    [
        ("func.func", 22, False),
        ("llvm.func", 22, False),
        ("spv.module", 15, False),
        ("spv.module", 16, True),
        ("func", 14, True),
        ("any", 14, True),
        ("func.fn", 22, True),
        ("func.return", 22, True),
        ("util.func", 22, True),
        ("test.op", 17, False),
        ("brand.new", 30, False),
    ],
)
def test_an_anchor_that_names_no_operation(anchor, release, reported):
    kinds = [fault.kind for fault in faults(f"builtin.module({anchor}(cse))", release)]
    assert kinds == ["unknown-anchor"] * reported


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("$", []),
        ("$(affine-loop-tile)", []),
        ("builtin.module($(affine-loop-tile),cse{$},canonicalize{max-iterations=$})", []),
        ("builtin.module($affine-loop-tile))", []),
        ("builtin.module($,affine-loop-tile))", []),
        ("builtin.module($,cs)", ["unknown-pass"]),
        ("cse,$", ["outer-anchor"]),
    ],
)
def test_a_hole_may_hold_anything(text, kinds):
    assert [fault.kind for fault in faults(text.replace("$", HOLE))] == kinds


@pytest.mark.parametrize(
    ("name", "release", "refused"),
    [
        ("brand-new", 18, True),
        ("brand-new", 23, False),
        ("canonicalise", 23, True),
        ("convert-scf-to-std", 23, True),
        ("cse{brand-new}", 23, False),
        ("canonicalize{region-simplify=false}", 18, False),
        ("canonicalize{region-simplify=normal}", 18, False),
        ("test-anything", 17, False),
        ("test-anything", 22, True),
    ],
)
def test_what_no_catalog_can_know_is_no_fault(name, release, refused):
    assert bool(faults(f"builtin.module({name})", release)) is refused


def test_pipelines_in_options_in_pipelines_do_not_overflow_the_stack():
    text = "any(" * 45 + "cse" + ")" * 45
    for _ in range(15):
        text = f"inline{{op-pipelines=any({text})}}"
    assert faults(f"builtin.module({text})") == ()
