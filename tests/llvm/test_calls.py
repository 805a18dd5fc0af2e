"""Looking up the legacy pass API, and turning its calls into a pipeline."""

from functools import partial

import pytest

from pipelint.llvm.catalog import api
from pipelint.llvm.catalog.library import shipped
from pipelint.llvm.catalog.timeline import ranges
from pipelint.llvm.migrate.calls import Added, converted
from pipelint.llvm.resolve.nodes import elements
from pipelint.model import Release
from pipelint.pipeline.printer import show
from pipelint.report.api_cards import cards, names
from tests.commands import LIBRARY, release


def result(line, target=22, source=None):
    """Calls are parted by `;`, and their arguments by spaces."""
    calls = [text.split() for text in line.split(";")]
    added = [Added(api.function(name) or api.bound("llvmlite", name), tuple(rest)) for name, *rest in calls]
    return converted(added, Release(target), LIBRARY, release(source))


@pytest.mark.parametrize(
    ("name", "releases", "flag"),
    [
        ("LLVMAddGVNPass", "3.8-16", "gvn"),
        ("LLVMRunPasses", "13-23", ""),
        ("LLVMRunPassesOnFunction", "20-23", ""),
        ("LLVMRunPassManager", "3.8-23", ""),
        ("PassManagerBuilder", "3.8-16", ""),
        ("createPromoteMemoryToRegisterPass", "3.8-23", "mem2reg"),
        ("createInstSimplifyLegacyPass", "7-23", "instsimplify"),
    ],
)
def test_functions(name, releases, flag):
    assert (ranges(api.function(name).releases), api.function(name).flag) == (releases, flag)


def test_headers_and_releases_beyond_the_catalogs():
    assert api.header("llvm/IR/Module.h") is None
    assert ranges(api.header("llvm-c/Initialization.h")) == "3.8-16"
    assert api.has(api.header("llvm-c/Transforms/Scalar.h"), Release(3, 7))
    assert api.has(api.header("llvm/Transforms/Scalar.h"), Release(23))


def test_bindings():
    assert (
        api.bound("go", "AddGVNPass")
        == api.bound("inkwell", "add_gvn_pass")
        == api.function("LLVMAddGVNPass")
    )
    assert api.bound("go", "Dispose") is None
    assert ranges(api.bound("llvmlite", "add_gvn_pass").releases) == "3.8-19"
    assert ranges(api.bound("llvmlite", "add_sroa_pass").releases) == "3.8-23"
    method = partial(api.llvmlite_method, on_function_manager=True, release=Release(20))
    assert method("instcombine<no-verify-fixpoint>") == "add_instruction_combine_pass"
    assert method("loop-unroll<O3>") is method("globaldce") is None
    assert (method("lint"), method("lint", release=Release(22))) == ("add_lint_pass", None)
    assert (api.LLVMLITE[43], api.LLVMLITE.get(1)) == (Release(14), None)


@pytest.mark.parametrize(
    ("calls", "pipeline"),
    [
        ("LLVMAddGVNPass; LLVMAddLICMPass; LLVMAddGlobalDCEPass", "function(gvn,loop-mssa(licm)),globaldce"),
        ("LLVMAddBasicAliasAnalysisPass; LLVMAddSimplifyLibCallsPass; LLVMAddDCEPass", "function(dce)"),
        ("LLVMAddDemoteMemoryToRegisterPass", "function(break-crit-edges,reg2mem)"),
        ("LLVMAddInstructionCombiningPass", "function(instcombine<no-verify-fixpoint>)"),
        ("LLVMAddInternalizePass 1", "internalize<preserve-gv=main>"),
        ("LLVMAddInternalizePass false", "internalize"),
        ("createEarlyCSEPass true", "function(early-cse<memssa>)"),
        ("createEarlyCSEPass false", "function(early-cse)"),
        ("createLoopUnrollPass 3u", "function(loop-unroll<O3>)"),
        ("createSROAPass false", "function(sroa<modify-cfg>)"),
        ("createLoopRotatePass 0", "function(loop(loop-rotate<no-header-duplication>))"),
        ("createCFGSimplificationPass llvm::SimplifyCFGOptions()", "function(simplifycfg)"),
        ("add_jump_threading_pass threshold=-1", "function(jump-threading)"),
    ],
)
def test_safe_pipelines(calls, pipeline):
    found = result(calls)
    assert (show(elements(found.nodes)), found.risks, found.lost) == (pipeline, (), ())


@pytest.mark.parametrize(
    ("calls", "target", "named"),
    [
        ("createLoopUnrollPass Level", 22, "`OptLevel` = `Level`"),
        ("createLoopUnrollPass 7", 22, "`OptLevel` = `7`"),
        ("createLoopRotatePass 0", 14, "LLVM 14 does not take"),
        ("createGVNPass 1 2 3", 22, "`argument 3`"),
        ("add_function_inlining_pass 500", 22, "`threshold` = `500`"),
        ("createGlobalsAAWrapperPass", 22, "`globals-aa`"),
    ],
)
def test_risks(calls, target, named):
    assert named in " ".join(result(calls, target).risks)


def test_the_source_picks_the_overload_and_spells_the_flags():
    assert "Threshold" in result("createLoopUnrollPass 3", source=4).risks[0]
    assert show(elements(result("createSROAPass", source=16).nodes)) == "function(sroa<preserve-cfg>)"
    assert result("LLVMAddFunctionAttrsPass", source=8).flags == ("functionattrs",)


def test_a_pass_with_no_successor_is_left_out():
    found = result("LLVMAddLoopRerollPass; LLVMAddDCEPass")
    assert (show(elements(found.nodes)), found.lost) == ("function(dce)", ("LLVMAddLoopRerollPass",))


@pytest.mark.parametrize("target", [8, 14, 17, 22])
def test_every_name_has_a_card(target):
    assert [name for name in names() if not cards(name, shipped(Release(target)))] == []


@pytest.mark.parametrize("name", ["LLVMAddGVNPass", "llvm::createGVNPass", "add_gvn_pass", "AddGVNPass"])
def test_a_card_gives_the_pipeline(name):
    assert ("pipeline", "`gvn`") in cards(name, shipped(Release(22)))[0].facts
