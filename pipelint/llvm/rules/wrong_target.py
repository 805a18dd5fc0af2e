from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog.targets import TARGETS
from pipelint.llvm.command.reading import Reading


@rule(
    "wrong-target",
    "error",
    """A target's pass is used with another target's triple, or with none.

    A back end adds its passes only when the module, or `-mtriple`, names it. Where the triple is not known,
    nothing is reported.
    """,
    Example(
        "22",
        "opt -mtriple=x86_64-- -passes=amdgpu-promote-alloca in.ll",
        "opt -mtriple=amdgcn-- -passes=amdgpu-promote-alloca in.ll",
    ),
)
def wrong_target(reading: Reading) -> Iterator[Report]:
    for pipeline, (_, node, _) in reading.faults("target"):
        if node.entry and not reading.extensible:
            target = node.entry.targets[0]
            actual = f"the triple is `{reading.triple}`" if reading.triple else "the input has no triple"
            message = f"`{node.name}` exists only for the {target} target, and {actual}"
            yield pipeline.report(node.span, message, f"pass -mtriple={TARGETS[target].triple}")
