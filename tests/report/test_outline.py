import pytest

from pipelint.binaries.binary import Opt, sample
from pipelint.project.source import of_pipeline
from pipelint.report.outline import outlines, paths

ANALYSES = {"block-freq": "BlockFrequencyAnalysis", "branch-prob": "BranchProbabilityAnalysis"}


@pytest.mark.parametrize("release", [13, 17, 22])
@pytest.mark.parametrize(
    "pipeline",
    [
        "no-op-loop",
        "no-op-loop,simple-loop-unswitch",
        "function(loop(no-op-loop,loop-predication))",
        "function(loop-mssa(no-op-loop,licm))",
        "no-op-function,simple-loop-unswitch",
    ],
)
def test_what_a_loop_adaptor_computes_is_what_opt_computes(real, release, pipeline):
    source = of_pipeline(pipeline, release)
    [outline] = outlines(source.sites[0].command, source.settings)
    uses = {name for *_, step in paths(outline.steps) for name in step.uses}
    log = Opt(real("opt", release)).pipeline(pipeline, "-debug-pass-manager", module=sample("profiled")).log
    before, first_pass, _ = log.partition(
        "NoOpLoopPass" if "no-op-loop" in pipeline else "SimpleLoopUnswitchPass"
    )
    assert first_pass
    if "block-freq" in uses:  # frequencies are made from probabilities
        uses.add("branch-prob")
    assert {name for name, analysis in ANALYSES.items() if analysis in before} == uses - {"memoryssa"}
    assert ("MemorySSAAnalysis" in before) == ("memoryssa" in uses)
