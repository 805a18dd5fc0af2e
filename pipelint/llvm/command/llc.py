"""The passes that llc looks up by name. `data/llc.json` has those that some release has lost."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pipelint.dialect import storage
from pipelint.dialect.flags import Value, split
from pipelint.llvm.command.reading import Reading, is_on
from pipelint.model import Release, Span, Tool

_NAMING = ("stop-after", "stop-before", "start-after", "start-before", "run-pass")


def lost_passes(reading: Reading) -> Iterator[tuple[Value, Span, str, Sequence[Release]]]:
    """Each name that the release lacks, with its place in its word and the releases that have it."""
    if reading.command.tool is not Tool.LLC or reading.extensible or reading.pipelines:
        return
    from pipelint.llvm.catalog import api

    flags = split(reading.command.words, _NAMING.__contains__).flags
    if any(flag.name == "enable-new-pm" and is_on(flag) for flag in flags):
        return  # the new manager has other names
    for value in (flag.value for flag in flags if flag.name in _NAMING and flag.value):
        for item in re.finditer("[^,]+", value.text):
            if ranges := storage.shipped("llc")["llc_releases"].get(name := item[0]):
                having = api.releases_in(ranges)
                if not api.has(having, reading.catalog.release) and not reading.library.is_own(name):
                    yield value, Span(value.start + item.start(), value.start + item.end()), name, having
