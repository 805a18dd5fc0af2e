"""The commands that name a pass which the project has just stopped defining.

`check` cannot report these, since with a plugin or a downstream tool any name may be a pass.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from pipelint.judge.coverage import reaching
from pipelint.judge.passes import is_defined, passes_of
from pipelint.model import Finding, Span
from pipelint.project.source import Source
from pipelint.project.suppression import Comments

_NAME = re.compile(r"\w[\w.-]*")


def orphans(source: Source, names: Collection[str]) -> Iterator[Finding]:
    """For those of `names` that neither the release nor the project defines."""
    settings, comments = source.settings, Comments(source)
    for site in source.sites if names else ():
        command, rule = site.command, "mlir-unknown-pass" if site.command.tool.is_mlir else "unknown-pass"
        releases = reaching(command, settings.releases)
        if not releases or command.context.expects_failure or not settings.reports(rule):
            continue
        flags = (word.partition("=")[0] for word in command.words if word.startswith("-"))
        passes = _NAME.findall(" ".join([*flags, *passes_of(command, releases[-1], settings.library)]))
        lost = {
            n for n in passes if n in names and not is_defined(n, command, releases[-1], settings.library)
        }
        for index, word in enumerate(command.words if lost else ()):
            for name in (name for name in _NAME.finditer(word) if name[0] in lost):
                span = site.place.locate(index, Span(*name.span()))
                if not comments.silence(rule, site, span):
                    message = f"this commit takes away the project's pass `{name[0]}`"
                    yield Finding(rule, "error", span, message, help="write its new name, or remove it")
