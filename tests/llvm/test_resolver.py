import pytest

from pipelint.binaries.binary import Opt, sample
from pipelint.llvm.catalog.library import RELEASES, shipped
from pipelint.llvm.catalog.timeline import ranges
from pipelint.llvm.resolve.nodes import elements
from pipelint.llvm.resolve.resolver import resolve
from pipelint.llvm.resolve.shorten import shape, shorten
from pipelint.pipeline.printer import show
from tests.commands import release
from tools.fuzz import Generator, disagreement

RUNS_ON = {
    "instcombine,no-op-module": "",
    "module(loop(no-op-loop))": "",
    "instcombine(sroa)": "",
    "function": "",
    "no-op-module,instcombine,sroa": "3.8-3.9, 12-23",
    "no-op-module,instcombine,no-op-module": "12-23",
    "cgscc(instcombine)": "12-23",
    "no-op-module,require<domtree>": "3.8-3.9",
    "no-op-module,loop(no-op-loop)": "3.9",
    "loop(no-op-loop),sroa": "4-23",
    "function(sroa);function(sroa)": "3.8-3.9",
    "module(no-op-module,sroa": "3.8-3.9",
    "module(no-op-module)<": "",
    "function(sroa)(": "",
    "default<O2>": "3.9-23",
    "default": "",
    "devirt<2>(no-op-cgscc)": "4-23",
    "loop-mssa(no-op-loop)": "10-23",
    "function<eager-inv>(sroa)": "14-23",
    "function<no-rerun>(sroa)": "",
    "machine-function(no-op-machine-function)": "19-23",
    "repeat<2>(no-op-module)": "4-18",
    "repeat<0>(no-op-module)": "",
    "": "11-23",
    "instcombine<>": "17-23",
    "loop-unroll<full-unroll-max=0x10;>": "11-23",
    "loop-unroll<full-unroll-max=08>": "",
    "simplifycfg<bonus-inst-threshold=99999999999999999999999>": "13-23",
    "default<O1;O2>": "",
    "loop(simplify-cfg)": "3.9-11",
    "loop(simplify-cfg<no-keep-loops>)": "",
    "require<opt-remark-emit>,loop(licm)": "3.9-13",
    "licm<allowspeculation>": "16-23",
}


@pytest.mark.parametrize("text", RUNS_ON)
def test_which_releases_take_it(text):
    assert ranges(r for r in RELEASES if not resolve(text, shipped(r)).refused) == RUNS_ON[text]


@pytest.mark.parametrize("name", ["3.9", "8", "13", "17", "22"])
def test_the_real_opt_says_the_same(real, name):
    opt = Opt(real("opt", name))

    def runs(text):
        return opt.accepts(text) and "requires MemorySSA" not in opt.pipeline(text, module=sample("loop")).log

    assert {text: not resolve(text, shipped(release(name))).refused for text in RUNS_ON} == {
        text: runs(text) for text in RUNS_ON
    }


@pytest.mark.parametrize("name", ["3.9", "13", "22"])
def test_generated_pipelines_agree_with_the_real_opt(real, name):
    opt, catalog = Opt(real("opt", name)), shipped(release(name))
    generator = Generator(catalog, seed=7)
    texts = [generator.pipeline() for _ in range(60)]
    assert [text for text in texts if disagreement(opt, catalog, text)] == []


@pytest.mark.parametrize(
    ("name", "text", "explicit"),
    [
        (22, "sroa,gvn", "function(sroa,gvn)"),
        (22, "globaldce,sroa,gvn", "globaldce,function(sroa),function(gvn)"),
        ("3.9", "globaldce,sroa,gvn", "globaldce,function(sroa,gvn)"),
        (22, "licm,indvars", "function(loop-mssa(licm,indvars))"),
        (13, "licm,indvars", "function(loop(licm,indvars))"),
        (22, "inline,indvars", "cgscc(inline,function(loop(indvars)))"),
        (22, "verify,sroa", "verify,function(sroa)"),
        (22, "no-op-machine-function", "function(machine-function(no-op-machine-function))"),
    ],
)
def test_nesting(name, text, explicit):
    assert show(elements(resolve(text, shipped(release(name))).nodes)) == explicit


def test_a_lower_manager_wraps_any_pass_but_the_first():
    catalog = shipped(release(22))
    assert not resolve("sroa,indvars", catalog, "function").refused
    assert [fault.kind for fault in resolve("indvars,sroa", catalog, "function").faults] == ["level"]


@pytest.mark.parametrize("catalog", [shipped(r) for r in RELEASES], ids=lambda catalog: str(catalog.release))
def test_short_and_explicit_text_resolve_to_the_same_tree(catalog):
    generator = Generator(catalog, seed=1)
    resolutions = [resolve(generator.pipeline(), catalog) for _ in range(300)]
    valid = [resolution.nodes for resolution in resolutions if resolution.nodes and not resolution.refused]
    assert len(valid) > 30
    for nodes in valid:
        for written in (elements(nodes), shorten(nodes, catalog, None, lambda node: True)):
            again = resolve(show(written), catalog)
            assert not again.refused
            assert shape(again.nodes) == shape(nodes)
