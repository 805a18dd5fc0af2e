"""Comments that silence nothing."""

from __future__ import annotations

from pipelint import judge
from pipelint.model import FILE_SPACE, Finding, in_file
from pipelint.project.source import Source
from pipelint.project.suppression import EVERY_RULE, Comments

UNUSED = "unused-suppression"
_OF_MIGRATE = ("not-rewritten", "unsafe-rewrite", "changed-behaviour", "duplicate-run-line")


def unused_comments(source: Source, comments: Comments) -> list[Finding]:
    """`comments` has been asked about every finding. Nothing is said of a rule that did not run."""
    paths = source.analysis.workspace.paths if source.analysis else [source.path]
    findings = []
    for base in filter(source.is_selected, range(0, len(paths) * FILE_SPACE, FILE_SPACE)):
        file = comments.of(base)
        for comment in file.comments:
            if UNUSED in file.at(comment.span) or UNUSED in source.settings.ignored_in(
                paths[base // FILE_SPACE]
            ):
                continue
            span = in_file(comment.span, base)
            idle = [name for name in sorted(comment.rules) if (comment, name) not in file.used]
            for message in filter(None, (_fault(source, name) for name in idle)):
                findings.append(Finding(UNUSED, "warning", span, message, help="remove it"))
    return findings


def _fault(source: Source, name: str) -> str:
    if name == EVERY_RULE:
        return "this comment silences nothing"
    if name not in judge.all_rules():
        return f"this comment names `{name}`, which is no rule"
    has_run = source.settings.reports(name) and name not in (*_OF_MIGRATE, UNUSED)
    return f"there is no `{name}` for this comment to silence" * has_run
