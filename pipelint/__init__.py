"""Check, format and migrate LLVM and MLIR pass pipelines.

The names in `__all__` are the public interface; the sub-packages are not. These functions read no settings
file and run no program. `llvm` is a release such as `17` or `"3.9"`, by default the newest with a catalog.
"""

from __future__ import annotations

from typing import Literal

from pipelint.model import Edit, Finding, Fix, PipelintError, Span
from pipelint.pipeline.tree import Element

__version__ = "0.1.0"
__all__ = [
    "Edit",
    "Element",
    "Finding",
    "Fix",
    "PipelineError",
    "PipelintError",
    "Span",
    "check_pipeline",
    "format_pipeline",
    "migrate_pipeline",
    "parse_pipeline",
]


class PipelineError(PipelintError):
    """The pipeline is at fault, in the ways that `findings` lists."""

    def __init__(self, findings: list[Finding]) -> None:
        super().__init__(findings)
        self.findings = findings

    def __str__(self) -> str:
        return "; ".join(finding.message for finding in self.findings)


def parse_pipeline(pipeline: str) -> tuple[Element, ...]:
    """The tree as it is written. Names are not looked up; a syntax error raises `PipelineError`."""
    from pipelint.llvm import syntax as normalize
    from pipelint.mlir import syntax as mlir

    elements, errors = mlir.parse(pipeline) if mlir.looks_like_mlir(pipeline) else normalize.parse(pipeline)
    if errors:
        raise PipelineError([Finding("syntax", "error", e.span, e.message, help=e.help) for e in errors])
    return elements


def check_pipeline(pipeline: str, *, llvm: int | str | None = None) -> list[Finding]:
    """The findings of the default rules, in order. Here `llvm` may be a range, such as `"14..22"`."""
    from pipelint.findings import checking
    from pipelint.project import source

    return checking.check(source.of_pipeline(pipeline, llvm))


def format_pipeline(
    pipeline: str, *, llvm: int | str | None = None, style: Literal["explicit", "short"] = "explicit"
) -> str:
    """The canonical text. Raises `PipelineError` for a pipeline that the release refuses."""
    from pipelint.findings import rewriting
    from pipelint.model import apply_edits
    from pipelint.project import source

    if style not in ("explicit", "short"):
        raise PipelintError(f"there is no style {style!r}: use 'explicit' or 'short'")
    revision = rewriting.reformat(source.of_pipeline(pipeline, llvm), style)
    if revision.left:
        raise PipelineError(list(revision.findings))
    return apply_edits(pipeline, revision.edits)


def migrate_pipeline(
    pipeline: str,
    *,
    llvm: int | str | None = None,
    written_for: int | str | None = None,
    unsafe: bool = False,
) -> str:
    """The pipeline for the release `llvm`. Raises `PipelineError` where that takes a person, or `unsafe`."""
    from pipelint.findings import rewriting
    from pipelint.model import Release, apply_edits
    from pipelint.project import source

    origin = None if written_for is None else Release.parse(str(written_for))
    revision = rewriting.migrate(source.of_pipeline(pipeline, llvm), origin, unsafe=unsafe)
    if revision.left or revision.unsafe:
        raise PipelineError(list(revision.findings))
    return apply_edits(pipeline, revision.edits)
