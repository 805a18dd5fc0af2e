"""The fixes of one source. Proving one safe takes long, so none is planned until it is asked for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from pipelint.findings import autofix, checking
from pipelint.fixes.converting import conversions
from pipelint.lsp.moves import changed_lines
from pipelint.lsp.placing import Shown, is_here
from pipelint.model import Edit, Fix, apply_edits
from pipelint.project import files
from pipelint.project.projects import Project
from pipelint.project.source import Source, Sources, Waiting, alone, of_project
from pipelint.sites.variants import spelled


class Offers:
    def __init__(self, source: Source, project: Project, shown: Sequence[Shown]) -> None:
        self._source, self._project, self._shown = source, project, shown
        self._conversions: dict[frozenset[int], list[Sequence[Edit]]] = {}

    def fix(self, shown: Shown) -> Fix | None:
        return self._fixes.get((shown.finding.rule, shown.home, shown.finding.message))

    @cached_property
    def _fixes(self) -> dict[object, Fix | None]:
        found = checking.check(self._with_definitions())
        return {(finding.rule, finding.span, finding.message): finding.fix for finding in found}

    def _with_definitions(self) -> Source:
        """As `check` would have it, given this file and those that spell the flags of its findings."""
        source, project = self._source, self._project
        if not isinstance(source, Sources):
            return source
        spans = [span for shown in self._shown for site in shown.sites for span in spelled(site, True)]
        spans += [shown.home for shown in self._shown]
        workspace = source.workspace
        others = {workspace.path_at(span.start) for span in spans if not is_here(span)}
        paths = [p for p in sorted(others) if files.is_within(p, project.root) and not project.leaves_out(p)]
        if not paths:
            return source
        shown = {path: path for path in (source.path, *paths)}
        found = {p: alone(p, p, workspace.text(p) or "", source.settings, project.root) for p in shown}
        waiting = {path: each if isinstance(each, Waiting) else Waiting() for path, each in found.items()}
        return of_project(workspace.changed({}), source.settings, shown, waiting, False)

    def conversions(self, here: Sequence[Shown]) -> list[Sequence[Edit]]:
        """For the sites with one of these findings, which no edit of their words can mend."""
        source, settings = self._source, self._source.settings
        sites = {id(site) for shown in here if not self.fix(shown) for site in shown.sites}
        stuck = frozenset(
            index
            for index, site in enumerate(source.sites)
            if id(site) in sites and any(each.rewrite for each in settings.problems(site.command))
        )
        if stuck and stuck not in self._conversions:
            found = conversions(source, stuck, settings.origin)
            self._conversions[stuck] = [conversion.draft.edits for conversion in found]
        return self._conversions.get(stuck, [])

    @cached_property
    def every_safe(self) -> list[Edit]:
        """Of the open file alone, since editors make them as it is saved."""
        source = self._source
        findings = [shown.finding for shown in self._shown]
        for turn in range(autofix.ROUNDS):
            fixed = autofix.fixed(source, findings=None if turn else findings)
            if not (edits := [edit for edit in fixed.edits if is_here(edit.span)]):
                break
            source = source.retyped(apply_edits(source.text, edits))
        hunks = changed_lines(self._source.text, source.text)
        return [Edit(old, source.text[slice(*new)]) for old, new in hunks]
