"""The planner. Every edit that pipelint offers or makes is decided here, for whichever command asks.

`draft` turns one rewrite into edits, and gives it a risk unless every use of its text is accounted for.
`plan` takes many drafts, and keeps those that are right when they are all made together.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from pipelint.fixes import retargeting, toolchain, wrapping
from pipelint.fixes.drafts import Draft, Drafts, Key, by_file, connected, reaches_out
from pipelint.judge.coverage import coverage
from pipelint.languages.lit_directives import TO_FILECHECK
from pipelint.model import (
    FILE_SPACE,
    HOLE,
    Edit,
    Fix,
    Insert,
    Replace,
    Rewrite,
    Site,
    Span,
    Tool,
    Unwritable,
    apply_changes,
)
from pipelint.project.source import Source
from pipelint.text import emptied
from pipelint.text.views import Document

if TYPE_CHECKING:
    from pipelint.fixes.uses import Uses

_ROUNDS = 4  # each one evaluates the edited files again
_MOST_OFFERS = 8  # that share text with others, for one command; proving each evaluates its files again
_SPECIAL = re.compile(r"""[()<>;'"\s]""")
_ANALYZE = frozenset(["-analyze", "--analyze"])
_HEADING = "Printing analysis"
SHARED = "the text to change is shared with another command, for which the change would be wrong"
BRANCHED = "its flags differ from branch to branch, and no one edit gives each branch its pipeline"
MISREAD = "written here, the change would not give the words that are meant"


class Plan(NamedTuple):
    made: dict[Key, Draft]
    waiting: dict[Key, Draft]  # for --unsafe
    refused: dict[Key, str]  # each with the reason


class Planner:
    def __init__(self, source: Source, explains: bool = True) -> None:
        """Unless it `explains`, it comes to the same fixes sooner, and its reasons are not for a user."""
        self.source, self._explains = source, explains

    @cached_property
    def _uses(self) -> Uses:
        from pipelint.fixes.uses import Uses

        assert self.source.analysis
        return Uses(self.source.analysis, self._is_whole, self._explains)

    def _is_whole(self, site: Site) -> bool:
        found = coverage(site, self.source.settings.releases, self.source.settings.library)
        return found is None or all(unknown.cause == "older release" for unknown in found.unknown)

    def draft(self, site: Site, rewrite: Rewrite) -> Draft:
        """Raises `Unwritable`."""
        edits = sorted(site.place.write(rewrite.changes), key=lambda edit: edit.span)
        draft = Draft(site, apply_changes(site.command.words, rewrite.changes), tuple(edits))
        risks = [rewrite.risk, self._risk_of_output(site, draft.words)]
        if self.source.analysis:
            self._require_selected(edits)
            replaces_words = any(isinstance(change, Replace | Insert) for change in rewrite.changes)
            risks += self._risks(site, draft, replaces_words)
            edits = [
                edit
                for base, own in by_file(edits)
                for edit in Document("", base).write(emptied.dropped(self.source.file_at(base)[1], own))
            ]
        return draft._replace(edits=tuple(edits), risk="; ".join(dict.fromkeys(filter(None, risks))))

    def port(self, edits: Sequence[Edit], risk: str, function: Span) -> Draft:
        """For new code in the place of a function's pass API calls. Raises `Unwritable`.

        Its writer has accounted for each mention of the manager, but not for reads without its name.
        """
        self._require_selected(edits)
        assert self.source.analysis
        from pipelint.fixes.nameless import NamelessUses

        uses = NamelessUses(self.source.analysis.workspace).of_local(function)
        risks = [risk, *(f"{what} in its function may use the manager" for _, what in islice(uses, 1))]
        risks += map(self.source.settings.library.stand_in, self.source.settings.releases)
        return Draft(None, (), tuple(edits), "; ".join(filter(None, risks)))

    def _require_selected(self, edits: Iterable[Edit]) -> None:
        if outside := next((edit for edit in edits if not self.source.is_selected(edit.span.start)), None):
            path = self.source.file_at(outside.span.start)[0]
            raise Unwritable(f"the text to change is in {path}, which is not among the files given")

    def _risks(self, site: Site, draft: Draft, replaces_words: bool) -> list[str]:
        old, risks = site.command.words, [gap.reason for gap in site.gaps]
        if any("passes=" in edit.text and self._uses.is_repeated(edit.span) for edit in draft.edits):
            raise Unwritable(
                "its flags are made from a list that may be longer, and `-passes` counts only once"
            )
        # No command is seen to take such a list, so the definition is all that there is to its site.
        is_list_of_flags = not old[0].strip(HOLE) and site.command.tool in (
            Tool.LINKER,
            Tool.RUSTC,
            Tool.CLANG,
        )
        edits = [edit for edit in draft.edits if edit.text != " 2>&1" and not is_list_of_flags]
        if draft.words[0] != old[0]:
            edits = [edit for edit in edits if not toolchain.only_names_tools(self.source, edit)]
        # A command that another one starts may be spelled in a string, which has other uses too.
        is_shared = reaches_out(site, draft.edits) or bool(site.route[1:])
        if is_shared and (objection := self._uses.objection(edits, replaces_words)):
            if objection.is_certain:
                raise Unwritable(objection.reason)
            risks.append(objection.reason)
        elif replaces_words and not is_list_of_flags:
            risks.append(self._uses.doubt_of_words(site, edits))
        if not site.direct and {*_SPECIAL.findall("".join(draft.words))} - {*_SPECIAL.findall("".join(old))}:
            risks.append(
                "it is not known whether a shell reads the command, so the new text may need other quoting"
            )
        return risks

    def _risk_of_output(self, site: Site, words: Sequence[str]) -> str:
        """A printer pass has other headings than `-analyze`. Only what FileCheck reads is in view."""
        if _ANALYZE.isdisjoint(site.command.words) or not _ANALYZE.isdisjoint(words):
            return ""
        text, end = self.source.file_at(site.place.extent.start)[1], site.place.extent.end % FILE_SPACE
        if site.command.context.test and TO_FILECHECK.match(text, end) and _HEADING not in text:
            return ""
        return f"printer passes do not print the `{_HEADING}` headings, and something may read these"

    def plan(
        self, drafts: Drafts, unsafe: bool, verify: Callable[[Key, Draft], str | None] | None = None
    ) -> Plan:
        """`verify` may give a reason to keep back a draft that would otherwise be made."""
        refused = self.refusals(drafts)
        kept = _with_shared_risks(retargeting.doubted(self.source, _without(drafts, refused)))
        waiting = {key: draft for key, draft in kept.items() if draft.risk and not unsafe}
        kept = _without(kept, waiting)
        if verify:
            refused |= {key: reason for key, draft in kept.items() if (reason := verify(key, draft))}
        if waiting or not refused.keys().isdisjoint(kept):  # what is left may have counted on these
            refused |= self.refusals(_without(kept, refused))
        kept = _without(kept, refused)
        return Plan(
            wrapping.wrapped(self.source, kept, self.refusals) if self._explains else kept, waiting, refused
        )

    def offers(self, wanted: Iterable[tuple[int, Rewrite]]) -> dict[tuple[int, Rewrite], Fix]:
        """The fix for each rewrite of a site that can be written, and is right when no other is made."""
        fixes = {}
        shared: dict[int, list[tuple[Rewrite, Draft]]] = {}
        for index, rewrite in wanted:
            with suppress(Unwritable):
                draft = self.draft(self.source.sites[index], rewrite)
                if self._stands_alone(draft):
                    fixes[index, rewrite] = Fix(not draft.risk, draft.edits)
                else:
                    shared.setdefault(index, []).append((rewrite, draft))
        for turn in range(min(_MOST_OFFERS, max(map(len, shared.values()), default=0))):
            pairs = {index: each[turn] for index, each in shared.items() if turn < len(each)}
            made = self.plan({index: draft for index, (_, draft) in pairs.items()}, unsafe=True).made
            # A fix that needs other edits beside its own is made by `--fix`, and is not offered by itself.
            askers = Counter(edit for edits in {draft.edits for draft in made.values()} for edit in edits)
            for index, (rewrite, _) in pairs.items():
                if (found := made.get(index)) and all(askers[edit] == 1 for edit in found.edits):
                    fixes[index, rewrite] = Fix(not found.risk, found.edits)
        return fixes

    @cached_property
    def _sharing(self) -> Counter[Span]:
        """How many sites each command gives."""
        return Counter(
            site.route[-1] for site in (self.source.analysis.sites if self.source.analysis else ())
        )

    def _stands_alone(self, draft: Draft) -> bool:
        """Whether no other site can hang on its edits."""
        if not (self.source.analysis and draft.site):
            return True
        return not reaches_out(draft.site, draft.edits) and self._sharing[draft.site.route[-1]] == 1

    def refusals(self, drafts: Drafts) -> dict[Key, str]:
        """The drafts to keep back, each with the reason."""
        refused, analysis = _overlapping(drafts), self.source.analysis
        commands = {key: draft for key, draft in drafts.items() if draft.site}
        if not (analysis and commands):
            return refused
        from pipelint.fixes import rereading

        if not self._explains:
            refused |= dict.fromkeys(rereading.spoiling(analysis, _without(commands, refused)), SHARED)
        for remaining in range(_ROUNDS, -1, -1):
            kept = _without(commands, refused)
            if not (wrong := rereading.misread(analysis, kept, self._explains) if kept else []):
                break
            routes = {site.route for site in wrong}
            blamed = rereading.touching(kept, wrong)
            blamed |= {key for key, draft in kept.items() if _route(draft) in routes}
            for key in blamed if remaining and blamed else kept:
                is_own = routes == {_route(kept[key])} and len(wrong) > 1
                refused[key] = MISREAD if self._stands_alone(kept[key]) else BRANCHED if is_own else SHARED
        return refused


def _route(draft: Draft) -> tuple[Span, ...]:
    return draft.site.route if draft.site else ()


def _without(drafts: Drafts, keys: Collection[Key]) -> dict[Key, Draft]:
    return {key: draft for key, draft in drafts.items() if key not in keys}


def _with_shared_risks(drafts: Drafts) -> dict[Key, Draft]:
    """A risk spreads to the other values of its command, and to each command that shares an edit."""
    shared = dict(drafts)
    if any(draft.risk for draft in drafts.values()):
        for group in connected({key: (draft.subject, *draft.edits) for key, draft in drafts.items()}):
            risk = next((drafts[key].risk for key in group if drafts[key].risk), "")
            shared |= {key: drafts[key]._replace(risk=drafts[key].risk or risk) for key in group}
    return shared


def _overlapping(drafts: Drafts) -> dict[Key, str]:
    """Both sides of a clash lose, so that the outcome does not hang on their order, nor on a second run."""
    if len(drafts) < 2:
        return {}
    owners: dict[Edit, set[Key]] = {}
    for key, draft in drafts.items():
        for edit in draft.edits:
            owners.setdefault(edit, set()).add(key)
    clashing: dict[Key, str] = {}
    furthest = None
    for edit in sorted(owners):
        overlaps = furthest and (edit.span.start < furthest.span.end or edit.span == furthest.span)
        if furthest and overlaps and owners[edit] != owners[furthest]:
            both = owners[edit] | owners[furthest]
            routes = {_route(drafts[key]) for key in both}
            clashing |= dict.fromkeys(both, BRANCHED if len(routes) == 1 and all(routes) else SHARED)
        if furthest is None or edit.span.end >= furthest.span.end:
            furthest = edit
    return clashing
