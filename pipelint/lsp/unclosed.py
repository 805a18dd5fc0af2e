"""Findings in a pipeline whose closing quote is not typed yet, where there is no command at all yet."""

from __future__ import annotations

import re
from itertools import islice

from pipelint.findings import checking
from pipelint.model import Finding, PipelintError, Span
from pipelint.project.source import Source

_OPEN = re.compile(
    r"""(?:passes|pipeline)=(['"])([^\s'"\\]{1,2000})(?=(?:[ \t][^'"\\\n]{0,2000})?\r?(?:\n|\Z))"""
)
_TRIES = 4  # each one checks the whole text again


def findings(source: Source) -> list[Finding]:
    """They have no fixes, which would be made for a text that the editor does not hold."""
    text, found = source.text, []
    for match in islice(_OPEN.finditer(text), _TRIES):
        start, end = match.span(2)
        if any(site.place.extent.start <= start < site.place.extent.end for site in source.sites):
            continue  # the quote closes on a later line
        try:
            closed = source.retyped(text[:end] + match[1] + text[end:])
        except PipelintError:
            continue
        found += [
            finding._replace(span=Span(finding.span.start, min(finding.span.end, end)))
            for finding in checking.check(closed, with_fixes=False)
            if start <= finding.span.start < end
        ]
    return found
