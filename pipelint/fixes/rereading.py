"""Whether edits give the words that are meant.

A command's words may be spelt far from it, in a variable that other commands use too. So the edits are laid
over the files, these are evaluated again, and a fix stands only if every site, its own and all the others,
then has exactly the words that were meant for it.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, pairwise

from pipelint.fixes.drafts import Drafts, Key, by_file, merged
from pipelint.flow.uses import SpanIndex
from pipelint.flow.values import known_text
from pipelint.languages.passages import Passage
from pipelint.model import FILE_SPACE, Edit, Site, Span, Tool, apply_edits
from pipelint.project.analysis import Analysis
from pipelint.sites.variants import spelled

_PLAIN_NAME = re.compile(r"[\w./+\0-]+")

Route = tuple[int, ...]


def misread(analysis: Analysis, drafts: Drafts, is_thorough: bool) -> list[Site]:
    """The sites that would not have the words meant for them: of all, or of those whose text is edited."""
    workspace, edits = analysis.workspace, merged(edit for draft in drafts.values() for edit in draft.edits)
    paths = ((workspace.path_at(base), own) for base, own in by_file(edits))
    texts = {path: apply_edits(workspace.text(path) or "", own) for path, own in paths}
    moved, drafted = _Moved(edits), {id(draft.site): draft.words for draft in drafts.values()}
    meant: dict[Route, list[Site]] = {}
    for site in analysis.sites if is_thorough else _within_reach(analysis.sites, edits):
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
        # Without its switch, clang's command is no site, and a list of its flags has another last word.
        # The runner is a site only under its old name.
        if sites[0].command.tool in (Tool.CLANG, Tool.MLIR_RUNNER) and all(
            id(site) in drafted for site in sites
        ):
            continue
        if words != now and not (
            set(map(_without_output, words)) == set(map(_without_output, now))
            and _named_by_loop(analysis, sites, now)
        ):
            wrong += sites
    return wrong


def _within_reach(sites: Sequence[Site], edits: Sequence[Edit]) -> list[Site]:
    """All values of the commands whose text an edit touches. Any other use of that text is a reader."""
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
    turns = {known_text(value) for unit in analysis.units for value in unit.evaluator.uses.looped}
    before, now = _outputs(site.command.words for site in sites), _outputs(after)
    if len(sites) < 2 or not all(_PLAIN_NAME.fullmatch(output) for output in now - before):
        return False

    def count(word: str, after: str) -> int:
        files = map(analysis.workspace.passages, analysis.workspace.holding(word))
        found = ((file, m.start()) for file in files for m in re.finditer(re.escape(word) + after, file.text))
        return sum(file.at(start) is not Passage.COMMENT for file, start in found)

    for output in before - now:
        name = max((turn for turn in turns if turn and turn in output), key=len, default="").lstrip("-")
        if not name or count(output.rpartition("/")[2], "") or count(name, r"(?![\w-])") > 1:
            return False
    return True


def _outputs(commands: Iterable[tuple[str, ...]]) -> set[str]:
    return {word for words in commands for flag, word in pairwise(words) if flag == "-o"}


def spoiling(analysis: Analysis, drafts: Drafts) -> set[Key]:
    """The drafts that take text away from a flag that is to stay. That shows with no second evaluation."""
    edits: SpanIndex[tuple[Key, str]] = SpanIndex()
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


def touching(drafts: Drafts, sites: Iterable[Site]) -> set[Key]:
    """The drafts that edit any character of these commands, wherever it is spelt."""
    index: SpanIndex[None] = SpanIndex()
    for span in {span for site in sites for span in (*spelled(site), site.route[-1])}:
        index.add(span, None)
    return {
        number
        for number, draft in drafts.items()
        if any(any(index.touching(Span(start - 1, end + 1))) for (start, end), _ in draft.edits)
    }
