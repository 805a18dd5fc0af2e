"""`pipelint baseline`."""

from __future__ import annotations

import os
from collections import Counter
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from pipelint.cli import console
from pipelint.cli.inputs import Inputs, overrides_of
from pipelint.cli.options import Config, Exclude, Paths, Releases
from pipelint.findings import checking
from pipelint.model import PipelintError
from pipelint.project import files
from pipelint.project.baseline import Baseline, Known
from pipelint.report.terminal import counted

if TYPE_CHECKING:
    from pipelint.project.source import Source


class _Found(NamedTuple):
    path: str
    folder: str  # of its baseline
    known: Known


def baseline(
    paths: Paths = None,
    llvm: Releases = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Only drop the findings that are gone, and record no new one.")
    ] = False,
    config: Config = None,
    exclude: Exclude = None,
) -> None:
    """Record today's findings, so that `check` reports only new ones."""
    if "-" in (paths or ()):
        raise PipelintError("a baseline is of files, and not of standard input")
    inputs = Inputs(paths, None, None, overrides_of(llvm, config, exclude)._replace(every_finding=True))
    found = inputs.results(_findings, for_findings=True)
    if inputs.failed:
        raise PipelintError("the baseline is not written, since not every file was read")
    scope = [os.path.abspath(path) for path in paths or [os.curdir]]
    read = {entry.absolute for entry in inputs.entries}
    folders = {kept.folder for entry in inputs.entries if (kept := entry.project.settings.baseline)}
    for folder in sorted(folders):
        _record(Baseline(folder), Counter(f.known for f in found if f.folder == folder), scope, read, prune)


def _findings(source: Source, root: str) -> list[_Found]:
    kept = source.settings.baseline
    assert kept
    findings = checking.check(source, with_fixes=False)
    known = (checking.known(source, kept, finding.rule, finding.span) for finding in findings)
    return [_Found(each.path, kept.folder, each) for each in known]


def _record(kept: Baseline, today: Counter[Known], scope: list[str], read: set[str], prune: bool) -> None:
    def is_in_scope(known: Known) -> bool:
        path = os.path.normpath(os.path.join(kept.folder, known.path))
        return path in read or (
            not os.path.lexists(path) and any(files.is_within(path, given) for given in scope)
        )

    old = Counter(kept.counts)
    elsewhere = Counter({known: count for known, count in old.items() if not is_in_scope(known)})
    new = elsewhere | (old & today if prune else today)
    if new != old or not (prune or old):
        kept.write(new.elements())
    changes = f"{(new - old).total()} added, {(old - new).total()} dropped"
    console.say("note", f"{os.path.relpath(kept.path)} holds {counted(new.total(), 'finding')}: {changes}")
