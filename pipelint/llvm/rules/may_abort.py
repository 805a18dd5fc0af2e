from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog.history import history
from pipelint.llvm.command.reading import Reading

_REMARKS = "require<opt-remark-emit>"


@rule(
    "may-abort",
    "warning",
    """A pass parses, and aborts on some inputs for want of something that the command does not give it.

    From LLVM 4 to 10, `licm` needs `require<opt-remark-emit>` before its loop adaptor. `dfsan`, `msan` and
    the code generator's passes need a target triple; that is reported where the input is known to have none.
    `codegenprepare` needs `require<profile-summary>` before it.
    """,
    Example("8", "opt -passes='loop(licm)' in.ll", "opt -passes='require<opt-remark-emit>,loop(licm)' in.ll"),
    Example(
        "22",
        "opt -mtriple=x86_64 -passes=codegenprepare in.ll",
        "opt -mtriple=x86_64 -passes='require<profile-summary>,codegenprepare' in.ll",
    ),
)
def may_abort(reading: Reading) -> Iterator[Report]:
    for pipeline in reading.pipelines:
        # Many function passes leave the analysis behind them, so only a pass with none before it is certain.
        provided = bool(pipeline.level)
        summarized = provided
        for leaf in pipeline.resolution.passes:
            needs = leaf.entry.needs if leaf.entry else ""
            if needs == "opt-remark-emit" and not provided:
                message = f"in this release, `{leaf.name}` aborts on a loop unless remarks are set up"
                yield pipeline.report(leaf.span, message, f"put `{_REMARKS}` before its loop adaptor")
            elif needs == "triple" and reading.triple == "":
                message = f"`{leaf.name}` can abort on an input with no target triple"
                yield pipeline.report(leaf.span, message, "pass -mtriple")
            if not summarized and (first := history().prerequisites.get(leaf.name)):
                message = f"`{leaf.name}` aborts unless `{first}` has run"
                yield pipeline.report(leaf.span, message, f"put `{first}` before its function adaptor")
            summarized |= leaf.level not in ("function", "loop")
            other_analysis = leaf.name.startswith("require<") and leaf.name != _REMARKS
            provided |= leaf.level != "loop" and not other_analysis
