"""Findings as the workflow commands that GitHub Actions turns into annotations."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from pipelint.findings.location import Diagnostic
from pipelint.report.terminal import visible
from pipelint.report.text import remarks

_IN_MESSAGE = str.maketrans({"%": "%25"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def commands(diagnostics: Iterable[Diagnostic]) -> Iterator[str]:
    for native, finding, (start, end), _, _ in diagnostics:
        path = native.replace(os.sep, "/")
        properties = {
            "title": f"pipelint ({finding.rule})",
            "file": path,
            "line": start.line,
            "endLine": end.line,
        }
        if start.line == end.line:  # GitHub takes columns only then
            properties |= {"col": start.column, "endColumn": end.column}
        head = ",".join(
            f"{key}={visible(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items()
        )
        # The log shows the message alone, so it says where the finding is.
        lines = [f"{path}:{start.line}:{start.column}: {finding.message}", *remarks(finding)]
        body = "%0A".join(visible(line).translate(_IN_MESSAGE) for line in lines)
        yield f"::{finding.severity} {head}::{body}\n"
