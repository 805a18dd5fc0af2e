"""What else an edit would change, besides the commands that it is for.

A use is harmless only if it is a site, which the planner judges again, or a message. Any other is harmful.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pipelint.fixes.accounts import Accounts, Definition
from pipelint.flow.nodes import UseKind
from pipelint.flow.uses import Reach, SpanIndex, notices
from pipelint.languages.lit import PREFIX
from pipelint.model import Edit, Site, Span
from pipelint.project.analysis import Analysis, Unit
from pipelint.sites.variants import spelled


class Objection(NamedTuple):
    reason: str
    is_certain: bool  # the fix would break something; if not, it only may


class Uses:
    def __init__(self, analysis: Analysis, is_whole: Callable[[Site], bool], explains: bool) -> None:
        """Unless it `explains`, any harmful use will do, and one is often at hand long before all are."""
        self._analysis, self._is_whole, self._explains = analysis, is_whole, explains
        self._accounts = Accounts(analysis)
        # The many values of one command ask about the same edits.
        self._objections: dict[tuple[Edit, bool], Objection | None] = {}
        self._doubts: dict[Span, str] = {}

    def objection(self, edits: Sequence[Edit], replaces_words: bool) -> Objection | None:
        if not self._explains and any(self._has_known_use(edit, replaces_words) for edit in edits):
            return Objection("its text has another use", True)
        doubt = None
        for edit in edits:
            if (edit, replaces_words) not in self._objections:
                self._objections[edit, replaces_words] = self._objection(edit, replaces_words)
            if (found := self._objections[edit, replaces_words]) and found.is_certain:
                return found
            doubt = doubt or found
        return doubt

    def _has_known_use(self, edit: Edit, replaces_words: bool) -> bool:
        if (edit, replaces_words) not in self._objections and any(
            use.kind is not UseKind.OUTPUT and notices(use, text, edit, replaces_words)
            for unit in self._accounts.units_at(edit.span.start)
            for use, text in unit.evaluator.uses.known_uses(edit)
        ):
            self._objections[edit, replaces_words] = Objection("its text has another use", True)
        return bool((found := self._objections.get((edit, replaces_words))) and found.is_certain)

    def _objection(self, edit: Edit, replaces_words: bool) -> Objection | None:
        reaches, printed = self._reaches(edit), ""
        for _, (uses, bindings) in reaches:
            names = [
                binding.name.removeprefix(PREFIX) for binding in bindings if binding.name[:1] not in "#@"
            ]
            subject = f"`{names[0]}`" if names else "its text"
            for use in (use for use, text in uses if notices(use, text, edit, replaces_words)):
                line = self._accounts.line(use.span.start, edit.span)
                if use.kind is UseKind.REPETITION:
                    reason = f"the loop on {line} may add a flag several times"
                    return Objection(f"{reason}, and `-passes` can be given only once", True)
                if use.kind is not UseKind.OUTPUT:
                    return Objection(f"{subject} is also used on {line}, which would change too", True)
                printed = printed or f"{subject} is printed on {line}, and a caller may capture that"
        doubt = printed or self._doubt(reaches)
        return Objection(doubt, False) if doubt else None

    def doubt_of_words(self, site: Site, edits: Sequence[Edit]) -> str:
        """For a fix that has to know all of a command's flags: whether unseen code may give it others."""
        for definition in self._open_functions(edits):
            if self._accounts.follow(definition):  # it may have run another caller
                self._objections.clear()
            if objection := self.objection(edits, True):
                return objection.reason
            if doubt := self._accounts.doubt(definition):
                return doubt
        start, end = site.route[-1]
        for span in (span for span in spelled(site, True, shortest=2) if not start <= span.start < end):
            if span not in self._doubts:
                self._doubts[span] = self._doubt(self._reaches(Edit(span, "")))
            if self._doubts[span]:
                return self._doubts[span]
        return ""

    def _open_functions(self, edits: Sequence[Edit]) -> Iterator[Definition]:
        for edit in edits:
            for _, (root, site) in self._stand_ins.touching(edit.span):
                for unit in () if self._is_whole(site) else self._accounts.units_at(root.start):
                    if closure := unit.evaluator.uses.functions.get(root):
                        yield Definition(closure.function.name, closure.scope, root, unit)

    @cached_property
    def _stand_ins(self) -> SpanIndex[tuple[Span, Site]]:
        """By their text, the commands of each function as it runs for a caller that is not in view."""
        index: SpanIndex[tuple[Span, Site]] = SpanIndex()
        for found in (found for unit in self._analysis.units for found in unit.collector.found):
            for span in spelled(found.site, only_flags=True) if found.root else ():
                index.add(span, (found.root or span, found.site))
        return index

    def is_repeated(self, text: Span) -> bool:
        """Whether it is a part of what is made for each item of a list of unknown length."""
        return any(span.start < text.start < span.end for span, _ in self._open_lists.touching(text))

    @cached_property
    def _open_lists(self) -> SpanIndex[None]:
        index: SpanIndex[None] = SpanIndex()
        for unit in self._analysis.units:
            for span, lists in unit.evaluator.uses.mapped.items():
                if any(made.is_open for made in lists):
                    index.add(span, None)
        return index

    def _doubt(self, reaches: Sequence[tuple[Unit, Reach]]) -> str:
        return next(filter(None, map(self._accounts.doubt, _definitions(reaches))), "")

    def _reaches(self, edit: Edit) -> list[tuple[Unit, Reach]]:
        """Code that names a variable on the way and has not run yet is run now, which may show more."""
        while True:
            units = list(self._accounts.units_at(edit.span.start))
            found = [(unit, unit.evaluator.uses.reach(edit)) for unit in units]
            if not sum(map(self._accounts.follow, _definitions(found))):
                return found


def _definitions(reaches: Sequence[tuple[Unit, Reach]]) -> list[Definition]:
    return [
        Definition(binding.name, binding.scope, binding.span, unit)
        for unit, reach in reaches
        for binding in reach.bindings
    ]
