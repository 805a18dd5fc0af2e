"""The plan: which fixes can be made together.

A command's words may be spelt far from it, in a variable that other commands use too. So the edits are laid
over the files, these are evaluated again, and a fix stands only if every site, its own and all the others,
then has exactly the words that were meant for it.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import accumulate, groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

from pipelint.fixes import toolchain
from pipelint.languages import SCRIPTS
from pipelint.languages.lit_directives import TEST_ENDINGS
from pipelint.model import (
    FILE_SPACE,
    Edit,
    Insert,
    Replace,
    Rewrite,
    Site,
    Span,
    Unwritable,
    apply_changes,
    apply_edits,
)
from pipelint.project.source import Source
from pipelint.text import emptied
from pipelint.text.views import Document

if TYPE_CHECKING:
    from pipelint.fixes.uses import Readers
    from pipelint.flow.uses import SpanIndex
    from pipelint.project.analysis import Analysis

_ROUNDS = 4  # each one evaluates the edited files again
_SPECIAL = re.compile(r"""[()<>;'"\s]""")
_PLAIN_NAME = re.compile(r"[\w./+\0-]+")
SHARED = "the text to change is shared with another command, for which the change would be wrong"
BRANCHED = "its flags differ from branch to branch, and no one edit gives each branch its pipeline"
MISREAD = "written here, the change would not give the words that are meant"

Route = tuple[int, ...]


class Draft(NamedTuple):
    """A command's rewrite, as edits of the files."""

    site: Site
    words: tuple[str, ...]
    edits: tuple[Edit, ...]
    risk: str = ""

    @property
    def reaches_out(self) -> bool:
        start, end = self.site.route[-1] if self.site.route else self.site.place.extent
        return any(edit.span.start < start or edit.span.end > end for edit in self.edits)


def by_file(edits: Iterable[Edit]) -> Iterable[tuple[int, list[Edit]]]:
    """Edits in order, as where each file starts and those of its own text."""
    for number, group in groupby(edits, lambda edit: edit.span.start // FILE_SPACE):
        yield number * FILE_SPACE, Document("", -number * FILE_SPACE).write(list(group))


def merged(drafts: Iterable[Draft]) -> tuple[Edit, ...]:
    """The edits of them all, in order. One that several commands ask for is made once."""
    edits = dict.fromkeys(edit for draft in drafts for edit in draft.edits)
    return tuple(sorted(edits, key=lambda edit: edit.span))


def linked(groups: Iterable[Sequence[Edit]]) -> tuple[frozenset[int], ...]:
    """The numbers of the files of each group of edits that spans several."""
    numbers = {frozenset(edit.span.start // FILE_SPACE for edit in group) for group in groups}
    return tuple(files for files in numbers if len(files) > 1)


class Planner:
    def __init__(self, source: Source, explains: bool = True) -> None:
        self.source, self._explains = source, explains

    @cached_property
    def _readers(self) -> Readers:
        from pipelint.fixes.uses import Readers

        assert self.source.analysis
        return Readers(self.source.analysis, self._explains)

    def draft(self, site: Site, rewrite: Rewrite) -> Draft:
        """Raises `Unwritable`."""
        source, changes = self.source, rewrite.changes
        edits = sorted(site.place.write(changes), key=lambda edit: edit.span)
        draft = Draft(site, apply_changes(site.command.words, changes), tuple(edits), rewrite.risk)
        if not source.analysis:
            return draft
        if outside := next((edit for edit in edits if not source.is_selected(edit.span.start)), None):
            path = source.file_at(outside.span.start)[0]
            raise Unwritable(f"the text to change is in {path}, which is not among the files given")
        if any("passes=" in edit.text and self._is_repeated(edit.span) for edit in edits):
            raise Unwritable(
                "its flags are made from a list that may be longer, and `-passes` counts only once"
            )
        risks = [rewrite.risk, *(gap.reason for gap in site.gaps)]
        is_list_of_flags = not site.command.words[0].strip("\0") and site.command.tool.name in (
            "LINKER",
            "RUSTC",
        )
        # A command that another one starts may be spelled in a string, which has other uses too.
        if (draft.reaches_out or site.route[1:]) and not is_list_of_flags:
            objection = self._readers.objection(
                [edit for edit in edits if edit.text != " 2>&1" and not self._moves_tools(draft, edit)],
                any(isinstance(change, Replace | Insert) for change in changes),
            )
            if objection and objection.is_certain:
                raise Unwritable(objection.reason)
            risks += [objection.reason] if objection else []
        if not site.direct and {*_SPECIAL.findall("".join(draft.words))} - {
            *_SPECIAL.findall("".join(site.command.words))
        }:
            risks.append(
                "it is not known whether a shell reads the command, so the new text may need other quoting"
            )
        tidy = [
            edit
            for base, own in by_file(edits)
            for edit in Document("", base).write(emptied.dropped(source.file_at(base)[1], own))
        ]
        return draft._replace(edits=tuple(tidy), risk="; ".join(dict.fromkeys(filter(None, risks))))

    @cached_property
    def _open_lists(self) -> SpanIndex[None]:
        from pipelint.flow.uses import SpanIndex

        index: SpanIndex[None] = SpanIndex()
        for unit in self.source.analysis.units if self.source.analysis else ():
            for span, lists in unit.evaluator.ledger.mapped.items():
                if any(made.is_open for made in lists):
                    index.add(span, None)
        return index

    def _is_repeated(self, text: Span) -> bool:
        """Whether it is a part of what is made for each item of a list of unknown length."""
        return any(span.start < text.start < span.end for span, _ in self._open_lists.touching(text))

    def _moves_tools(self, draft: Draft, edit: Edit) -> bool:
        is_retargeted = draft.words[0] != draft.site.command.words[0]
        return is_retargeted and toolchain.only_names_tools(self.source, edit)

    @cached_property
    def _sharing(self) -> dict[Span, int]:
        """How many sites each command gives."""
        counts: dict[Span, int] = {}
        for site in self.source.analysis.sites if self.source.analysis else ():
            counts[site.route[-1]] = counts.get(site.route[-1], 0) + 1
        return counts

    def stands_alone(self, draft: Draft) -> bool:
        """Whether no other site can hang on its edits."""
        return not self.source.analysis or (
            not draft.reaches_out and self._sharing[draft.site.route[-1]] == 1
        )

    def refusals(self, drafts: Mapping[int, Draft]) -> dict[int, str]:
        """The drafts to keep back, by the index of their site, each with the reason."""
        refused = _overlapping(drafts)
        if self.source.analysis and not self._explains:
            kept = {index: draft for index, draft in drafts.items() if index not in refused}
            refused |= dict.fromkeys(_spoiling(self.source.analysis, kept), SHARED)
        for remaining in range(_ROUNDS, -1, -1) if self.source.analysis else ():
            kept = {index: draft for index, draft in drafts.items() if index not in refused}
            wrong = self._misread(kept) if kept else []
            if not wrong:
                break
            routes = {site.route for site in wrong}
            blamed = _touching(kept, wrong) | {
                index for index, draft in kept.items() if draft.site.route in routes
            }
            for index in blamed if remaining and blamed else kept:
                draft = kept[index]
                own = routes == {draft.site.route}
                refused[index] = (
                    MISREAD if self.stands_alone(draft) else BRANCHED if own and len(wrong) > 1 else SHARED
                )
        return refused

    def _misread(self, drafts: Mapping[int, Draft]) -> list[Site]:
        """The sites that would not have the words meant for them."""
        analysis, edits = self.source.analysis, merged(drafts.values())
        assert analysis
        texts = {
            analysis.workspace.path_at(base): apply_edits(self.source.file_at(base)[1], own)
            for base, own in by_file(edits)
        }
        moved, drafted = _Moved(edits), {id(draft.site): draft.words for draft in drafts.values()}
        meant: dict[Route, list[Site]] = {}
        for site in analysis.sites if self._explains else _within_reach(analysis.sites, edits):
            meant.setdefault(tuple(moved.start(span) for span in site.route), []).append(site)
        after = analysis.edited(texts, sorted({start for route in meant for start in route}))
        if after.workspace.troubles.keys() - analysis.workspace.troubles.keys():
            return list(analysis.sites)
        found: dict[Route, set[tuple[str, ...]]] = {}
        for site in after.sites:
            found.setdefault(tuple(span.start for span in site.route), set()).add(site.command.words)
        wrong = []
        for route, sites in meant.items():
            words, now = (
                {drafted.get(id(site), site.command.words) for site in sites},
                found.get(route, set()),
            )
            if words != now and not (
                set(map(_without_output, words)) == set(map(_without_output, now))
                and _named_by_loop(analysis, sites, now)
            ):
                wrong += sites
        return wrong


def _within_reach(sites: Sequence[Site], edits: Sequence[Edit]) -> list[Site]:
    """All values of the commands whose text an edit touches. Any other use of that text is a reader."""
    from pipelint.flow.uses import SpanIndex
    from pipelint.sites.variants import spelled

    index: SpanIndex[None] = SpanIndex()
    for (start, end), _ in edits:
        index.add(Span(start - 1, end + 1), None)
    is_touched = cache(lambda span: any(index.touching(span)))
    routes = {site.route for site in sites if any(map(is_touched, (*site.route, *spelled(site))))}
    return [site for site in sites if site.route in routes]


class _Moved:
    """Where an offset lies once the edits are made."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self._ends = [edit.span.end for edit in edits]
        self._growth = list(
            accumulate((len(text) - (end - start) for (start, end), text in edits), initial=0)
        )

    def start(self, span: Span) -> int:
        first = bisect_right(self._ends, span.start - span.start % FILE_SPACE - 1)
        return span.start + self._growth[bisect_right(self._ends, span.start)] - self._growth[first]


def _without_output(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for before, word in zip(("", *words), words, strict=False) if before != "-o")


def _named_by_loop(analysis: Analysis, sites: Sequence[Site], after: Iterable[tuple[str, ...]]) -> bool:
    """`for p in ...; do opt -passes=$p -o $p.ll`: an output named after its pass is renamed with it.

    The new name must be plain. Nothing else may spell the old one, or the pass that it could be built from.
    """
    from pipelint.flow.values import known_text

    turns = {known_text(value) for unit in analysis.units for value in unit.evaluator.ledger.looped}
    before, now = _outputs(site.command.words for site in sites), _outputs(after)
    if len(sites) < 2 or not all(_PLAIN_NAME.fullmatch(output) for output in now - before):
        return False
    workspace = analysis.workspace
    tests = (path for path in workspace.listing.paths if path.endswith(TEST_ENDINGS))
    paths = {*workspace.paths, *tests, *(path for path, _ in workspace.files(*sorted(SCRIPTS), "python"))}
    texts = [workspace.text(path) or "" for path in paths]
    for output in before - now:
        name = max((turn for turn in turns if turn and turn in output), key=len, default="").lstrip("-")
        if not name or any(output.rpartition("/")[2] in text for text in texts):
            return False
        if sum(len(re.findall(rf"(?<!\w){re.escape(name)}(?![\w-])", text)) for text in texts) > 1:
            return False
    return True


def _outputs(commands: Iterable[tuple[str, ...]]) -> set[str]:
    return {word for words in commands for flag, word in pairwise(words) if flag == "-o"}


def _overlapping(drafts: Mapping[int, Draft]) -> dict[int, str]:
    """Both sides of a clash lose, so that the outcome does not hang on their order, nor on a second run."""
    if len(drafts) < 2:
        return {}
    owners: dict[Edit, set[int]] = {}
    for index, draft in drafts.items():
        for edit in draft.edits:
            owners.setdefault(edit, set()).add(index)
    clashing: dict[int, str] = {}
    furthest = None
    for edit in sorted(owners):
        overlaps = furthest and (edit.span.start < furthest.span.end or edit.span == furthest.span)
        if furthest and overlaps and owners[edit] != owners[furthest]:
            both = owners[edit] | owners[furthest]
            routes = {drafts[index].site.route for index in both}
            clashing |= dict.fromkeys(both, BRANCHED if len(routes) == 1 and all(routes) else SHARED)
        if furthest is None or edit.span.end >= furthest.span.end:
            furthest = edit
    return clashing


def _spoiling(analysis: Analysis, drafts: Mapping[int, Draft]) -> set[int]:
    """The drafts that take text away from a flag that is to stay. That shows with no second evaluation."""
    from pipelint.flow.uses import SpanIndex
    from pipelint.sites.variants import spelled

    edits: SpanIndex[tuple[int, str]] = SpanIndex()
    for index, draft in drafts.items():
        for span, text in draft.edits:
            edits.add(span, (index, text))
    drafted = {id(draft.site) for draft in drafts.values()}
    others = (site for site in analysis.sites if drafts and id(site) not in drafted)
    found = set()
    for flag in {span for site in others for span in spelled(site, only_flags=True)}:
        for span, (index, text) in edits.touching(flag):
            lost = Span(max(span.start, flag.start), min(span.end, flag.end))
            if lost.start < lost.end and analysis.workspace.text_at(lost) not in text:
                found.add(index)
    return found


def _touching(drafts: Mapping[int, Draft], sites: Iterable[Site]) -> set[int]:
    """The drafts that edit any character of these commands, wherever it is spelt."""
    from pipelint.flow.uses import SpanIndex
    from pipelint.sites.variants import spelled

    index: SpanIndex[None] = SpanIndex()
    for span in {span for site in sites for span in (*spelled(site), site.route[-1])}:
        index.add(span, None)
    return {
        number
        for number, draft in drafts.items()
        if any(any(index.touching(Span(start - 1, end + 1))) for (start, end), _ in draft.edits)
    }
