from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelint.compare import llvm
from pipelint.compare.changes import compare
from pipelint.llvm.catalog.library import shipped
from pipelint.llvm.resolve.resolver import resolve
from pipelint.llvm.resolve.shorten import shape
from tests.commands import release


def rows(old, new, first=22, last=22):
    before, after, _ = llvm.sides((old, shipped(release(first))), (new, shipped(release(last))))
    return compare(before, after)


def changes(*given):
    return [f"{kind} {row.place.entry.name}" for row in rows(*given) for kind in row.kinds]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("sroa,dce", "function(sroa<modify-cfg>,dce)", []),
        ("module(function(function(dce)))", "dce", []),
        ("loop-unroll<full-unroll-max=0x10>", "loop-unroll<full-unroll-max=16;O2>", []),
        ("gvn<pre;no-memdep>", "gvn<no-memdep;pre;>", []),
        ("sroa", "sroa,dce", ["added dce"]),
        ("sroa,dce,gvn", "sroa,gvn", ["removed dce"]),
        ("sroa,gvn,dce", "dce,sroa,gvn", ["moved dce"]),
        ("gvn<pre>,gvn<no-pre>", "gvn<no-pre>", ["removed gvn"]),
        ("sroa", "sroa<preserve-cfg>", ["parameters sroa"]),
        (
            "internalize<preserve-gv=a;preserve-gv=b>",
            "internalize<preserve-gv=b>",
            ["parameters internalize"],
        ),
        ("function(dce)", "function<eager-inv>(dce)", ["parameters function"]),
        ("cgscc(devirt<4>(inline))", "cgscc(devirt<2>(inline))", ["parameters devirt"]),
        ("cgscc(devirt<4>(inline))", "cgscc(inline)", ["removed devirt"]),
        ("function(dce)", "cgscc(function(dce))", ["added cgscc"]),
        ("loop(indvars)", "loop-mssa(indvars)", ["nesting loop-mssa"]),
        ("function(sroa,dce)", "function(sroa),function(dce)", ["added function", "nesting dce"]),
        ("function(sroa,dce),function(gvn)", "function(sroa),function(dce,gvn)", ["nesting dce"]),
        ("require<aa>", "require<domtree>", ["removed require<aa>", "added require<domtree>"]),
    ],
)
def test_two_pipelines(old, new, expected):
    assert changes(old, new) == expected


@pytest.mark.parametrize(
    ("old", "first", "new", "last", "expected", "differs"),
    [
        ("lowerswitch", 18, "lower-switch", 22, ["renamed lower-switch"], False),
        ("lower-switch", 22, "lowerswitch", 18, ["renamed lowerswitch"], False),
        ("early-cse-memssa", 13, "early-cse<memssa>", 22, ["renamed early-cse"], False),
        ("require<targetir>", 18, "require<target-ir>", 22, ["renamed require<target-ir>"], False),
        ("print<divergence>", 16, "print<uniformity>", 17, ["renamed print<uniformity>"], True),
        ("simplifycfg,sroa", 14, "simplifycfg,sroa", 22, [], False),
        ("licm", 14, "loop-mssa(licm<no-allowspeculation>)", 22, ["parameters licm"], True),
        ("instcombine", 14, "instcombine", 22, ["parameters instcombine"], True),
        ("instcombine", 14, "instcombine<no-verify-fixpoint>", 22, [], False),
        (
            "function-attrs<skip-non-recursive>",
            17,
            "function-attrs<skip-non-recursive-function-attrs>",
            18,
            [],
            False,
        ),
    ],
)
def test_two_releases(old, first, new, last, expected, differs):
    assert changes(old, new, first, last) == expected
    assert any(row.differs for row in rows(old, new, first, last)) == differs


def test_a_parameter_that_only_began_to_be_printed_is_no_change():
    found = changes("default<O2>", "default<O2>", 14, 22)
    assert "licm<no-allowspeculation>" in shipped(release(22)).expansions["default<O2>"]
    assert "added constraint-elimination" in found
    assert [change for change in found if change.startswith("parameters")] == []


def test_a_trace_is_compared_by_the_names_of_its_passes():
    assert changes("default<O2>", "default<O2>", 13, 14) == ["added loop-deletion"]


def joined(parts):
    return st.lists(parts, min_size=1, max_size=3).map(",".join)


def inside(adaptors, parts):
    return st.builds("{}({})".format, st.sampled_from(adaptors), joined(parts))


LOOPS = inside(["loop", "loop-mssa"], st.sampled_from(["indvars", "loop-deletion"]))
FUNCTIONS = inside(["function", "function<eager-inv>"], st.sampled_from(["dce", "gvn", "gvn<pre>"]) | LOOPS)
PIPELINES = joined(st.just("globaldce") | FUNCTIONS | inside(["cgscc"], st.just("inline") | FUNCTIONS))


@given(PIPELINES, PIPELINES)
def test_each_pass_has_one_row_and_only_equal_trees_are_the_same(old, new):
    found, catalog = rows(old, new), shipped(release(22))
    before, after = resolve(old, catalog), resolve(new, catalog)
    passes = [row for row in found if row.place.entry.inner is None]
    assert [row.new.entry.text for row in passes if row.new] == [leaf.name for leaf in after.passes]
    assert Counter(row.old.entry.text for row in passes if row.old) == Counter(p.name for p in before.passes)
    assert any(row.differs for row in found) == (shape(before.nodes) != shape(after.nodes))


@given(PIPELINES)
def test_a_pipeline_is_the_same_as_itself(text):
    assert changes(text, text) == []
