"""`pipelint baseline`."""

from __future__ import annotations

import os
from collections import Counter
from typing import Annotated, NamedTuple

import typer

from pipelint.cli import console
from pipelint.cli.inputs import Inputs, overrides_of
from pipelint.cli.options import Config, Exclude, Paths, Releases
from pipelint.findings import checking
from pipelint.findings.baselined import matches
from pipelint.model import PipelintError
from pipelint.project import files
from pipelint.project.baseline import FORMAT, Baseline, Known
from pipelint.project.settings import Overrides
from pipelint.project.source import Source
from pipelint.report.terminal import counted


class _Found(NamedTuple):
    path: str
    folder: str  # of its baseline
    known: Known
    entry: object  # of the baseline, if one puts it off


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
    overrides = overrides_of(llvm, config, exclude)._replace(every_finding=True)
    inputs = Inputs(paths, None, None, overrides)
    found = _findings_in(inputs)
    scope = [os.path.abspath(path) for path in paths or [os.curdir]]
    read = {entry.absolute for entry in inputs.entries}
    folders = {kept.folder for entry in inputs.entries if (kept := entry.project.settings.baseline)}
    for kept in map(Baseline, sorted(folders)):
        old = Counter({key: count for key, count in kept.counts.items() if isinstance(key, Known)})
        today = Counter(each.known for each in found if each.folder == kept.folder)
        _record(kept, _upgraded(kept, overrides) if kept.is_old else old, today, scope, read, prune)


def _findings_in(inputs: Inputs) -> list[_Found]:
    found = inputs.results(_findings, for_findings=True)
    if inputs.failed:
        raise PipelintError("the baseline is not written, since not every file was read")
    return found


def _findings(source: Source, root: str) -> list[_Found]:
    kept = source.settings.baseline
    assert kept
    found = matches(source, kept, checking.with_sites(source, with_fixes=False))
    once = {match.occurrence: match for match in found}.values()
    return [_Found(match.known.path, kept.folder, match.known, match.entry) for match in once]


def _upgraded(kept: Baseline, overrides: Overrides) -> Counter[Known]:
    """Format 1 does not name the commands, so its findings are found again, on whatever paths."""
    named = sorted({os.path.join(kept.folder, key.path) for key in kept.counts})
    paths = [
        kept.folder,
        *(path for path in named if files.is_within(path, kept.folder) and os.path.isfile(path)),
    ]
    upgraded: Counter[Known] = Counter()
    taken = set()
    # It may have been recorded for the release of this run, or for that of the settings.
    for releases in {overrides.releases, ()}:
        inputs = Inputs(paths, None, None, overrides._replace(releases=releases, exclude=()), quiet=True)
        found = [each for each in _findings_in(inputs) if each.folder == kept.folder and each.entry]
        upgraded |= Counter(each.known for each in found)
        taken |= {each.entry for each in found}
    gone = sum(kept.counts.values()) - len(taken)
    without = f", without {counted(gone, 'finding')} that no file has any more" if gone else ""
    console.say("note", f"{os.path.relpath(kept.path)} is upgraded to format {FORMAT}{without}")
    return upgraded


def _record(
    kept: Baseline, old: Counter[Known], today: Counter[Known], scope: list[str], read: set[str], prune: bool
) -> None:
    def is_in_scope(name: str) -> bool:
        path = os.path.normpath(os.path.join(kept.folder, name))
        return path in read or (
            not os.path.lexists(path) and any(files.is_within(path, given) for given in scope)
        )

    elsewhere = Counter(
        {key: n for key, n in old.items() if not any(map(is_in_scope, (key.path, key.command_in)))}
    )
    new = elsewhere | (old & today if prune else today)
    if new != old or kept.is_old or not (prune or old):
        kept.write(new.elements())
    changes = f"{(new - old).total()} added, {(old - new).total()} dropped"
    console.say("note", f"{os.path.relpath(kept.path)} holds {counted(new.total(), 'finding')}: {changes}")
