"""A short cut for lit tests that use no substitution of their own or of a configuration.

A tree of tests has tens of thousands of RUN lines, of which most are alike and nearly all are sound. So the
words of a line are worked out once for its text, and where they stand in a file only if someone asks.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from pipelint.languages.lit_directives import Directive, facts, module_in
from pipelint.model import HOLE, Change, Command, Context, Edit, Input, Site, Span, Tool, Unknown
from pipelint.sites.tools import MARKERS, MLIR_FLAG
from pipelint.text.lines import joined
from pipelint.text.views import Document, View

_PROMISING = re.compile("|".join([*MARKERS, MLIR_FLAG]))
# `-plugin-opt` and its like name no program.
_OUTSIDE_FLAGS = re.compile(rf"{MLIR_FLAG}|passes|-pipeline|(?<![^\s|;&(`])(?!-)[^\s|;&(`]*?(?i:opt)")
_TEST, _PIPED = Context(test=True), Context(test=True, piped=True)
_SOME_INPUT = Input("", False)

_BARE = r"[\w \t=,.+/:@%<>-]*"
_ORDINARY = re.compile(rf"""[ \t]*opt {_BARE}(?:(?:'[^'%\0]*'|"[^"%$`\\\0]*"|(?<= 2>)&1(?![^ |])){_BARE})*""")
_UNUSUAL = re.compile(
    r"%(?![sSpT]\b|t[0-9]*\b)|%s['\"]|['\"]%s|<[ \t]*[<>]|[<>][ \t]*(?:$|<)|>[ \t]+>|>>>|[ \t]\w+\+?="
)
_BARE_PARAMETER = re.compile(r"=[\w,-]*<[\w=-]+>")
_IN_REST = re.compile(
    r"(?i:opt)(?![a-zA-Z]|-?[A-Z0-9,])|opt-|passes|lto-aa|llc|LLC|rustc|lto2|^\|\||[$`\0]|%(?![sStT])"
    rf"|{MLIR_FLAG}|pass-pipeline"
)
_ORDINARY_WORD = re.compile(r"""([0-9]{0,2}(?:<|>>?)[ \t]*)?((?:[^ \t<>'"]+|'[^']*'|"[^"]*")+)""")
_QUOTED = re.compile(r"'[^']*'" r'|"[^"]*"')
_FILE = re.compile(r"%\w+")


class _Found(NamedTuple):
    """A site as far as the text of its RUN line decides it."""

    command: Command
    reads_test: bool
    is_simple: bool = True  # all that there is to know of it is in its command


class _Line:
    """A RUN line. Most are never asked where their words are, so that is worked out on demand."""

    def __init__(self, view: View, directive: Directive, wrappers: tuple[str, ...]) -> None:
        self.view, self.directive, self.wrappers = view, directive, wrappers

    @cached_property
    def joined(self) -> View:
        return joined(self.view, self.directive.lines)

    @cached_property
    def sites(self) -> list[Site]:
        return _evaluated(self.joined, self.wrappers)


class RunPlace(NamedTuple):
    line: _Line
    number: int  # among the sites of its line

    def _site(self) -> Site:
        return self.line.sites[self.number]

    def locate(self, word: int, span: Span | None = None) -> Span:
        return self._site().place.locate(word, span)

    def write(self, changes: Sequence[Change]) -> list[Edit]:
        return self._site().place.write(changes)

    def unknown(self, word: int, offset: int) -> Unknown:
        return self._site().place.unknown(word, offset)

    def dashes(self, word: int) -> Span | None:
        return self._site().place.dashes(word)

    @property
    def extent(self) -> Span:
        return self._site().place.extent

    @property
    def surroundings(self) -> str:
        site, line = self._site(), self.line.joined
        own = sorted(site.place.locate(i) for i, word in enumerate(site.command.words) if HOLE not in word)
        kept = []
        for match in re.finditer(r"\S+", line.text):
            start = line.locate(Span(match.start(), match.start() + 1)).start
            index = bisect_left(own, (start + 1,))
            if not index or own[index - 1].end <= start:
                kept.append(match[0])
        return " ".join(kept)


def sites(
    text: str,
    listed: Sequence[Directive],
    wrappers: tuple[str, ...],
    is_clean: Callable[[Command], bool] | None,
) -> tuple[list[Site], int] | None:
    """The sites of a test, and how many were left out. None if it takes more than the short cut.

    A test whose commands are all `is_clean`, whatever their input, is left out: that spares searching the
    rest of it for its triple and its conditions.
    """
    if any(directive.keyword != "RUN" for directive in listed):
        return None
    found = list(_found_in(Document(text), listed, wrappers))
    if not all(entry.is_simple for entry, _ in found):
        return None
    if not found or (is_clean and all(is_clean(entry.command) for entry, _ in found)):
        return [], len(found)
    failing, release_tests = facts(text)
    if release_tests:
        return None
    module = module_in(text) if any(entry.reads_test for entry, _ in found) else None
    return [
        Site(Command(tool, words, _context(context, failing, module if reads_test else None)), place)
        for ((tool, words, context), reads_test, _), place in found
    ], 0


@lru_cache(maxsize=1 << 10)
def _context(context: Context, failing: bool, module: Input | None) -> Context:
    return context._replace(input=module, failing_test=failing)


def _found_in(
    view: View, listed: Sequence[Directive], wrappers: tuple[str, ...]
) -> Iterator[tuple[_Found, RunPlace]]:
    for directive in listed:
        if _PROMISING.search(directive.text) or wrappers:
            line = _Line(view, directive, wrappers)
            for number, found in enumerate(_read(directive.text, wrappers)):
                yield found, RunPlace(line, number)


def _ordinary(line: str) -> _Found | None:
    """What the evaluator would find on a line of the commonest shape, at a tenth of the cost."""
    if line.startswith(" not opt "):
        if not (found := _ordinary(line.removeprefix(" not"))):
            return None
        context = found.command.context._replace(expects_failure=True)
        return found._replace(command=found.command._replace(context=context))
    match = _ORDINARY.match(line)
    rest = line[match.end() :] if match else ""
    if not match or rest[:1] not in ("", "|") or _IN_REST.search(rest) or _UNUSUAL.search(match[0]):
        return None
    if ">" in match[0] and _BARE_PARAMETER.search(_QUOTED.sub("", match[0])):
        return None
    words, reads_test, piped = [], False, False
    for redirect, word in _ORDINARY_WORD.findall(match[0]):
        reads_test = reads_test or (word == "%s" and ">" not in redirect)
        if redirect:
            piped = piped or "<" in redirect
            continue
        word = _FILE.sub(HOLE, word) if "%" in word else word
        words.append(_QUOTED.sub(_unquoted, word) if "'" in word or '"' in word else word)
    return _Found(Command(Tool.OPT, tuple(words), _PIPED if piped else _TEST), reads_test)


def _unquoted(match: re.Match[str]) -> str:
    return match[0][1:-1]


@lru_cache(maxsize=1 << 15)
def _read(line: str, wrappers: tuple[str, ...]) -> tuple[_Found, ...]:
    if ordinary := _ordinary(line):
        return (ordinary,)
    if not wrappers and not _OUTSIDE_FLAGS.search(line):
        return ()
    return tuple(
        _Found(
            command._replace(context=command.context._replace(input=None)),
            command.context.input is not None,
            direct and not gaps and len(route) == 1 and "$" not in line,
        )
        for command, _, route, gaps, _, direct in _evaluated(Document(line), wrappers)
    )


def _evaluated(line: View, wrappers: tuple[str, ...]) -> list[Site]:
    from pipelint.flow import ir
    from pipelint.flow.evaluator import Evaluator
    from pipelint.flow.protocols import NoFiles
    from pipelint.languages import lit
    from pipelint.sites import variants
    from pipelint.sites.collector import Collector

    collector = Collector(wrappers)
    body = [ir.Within(_TEST._replace(input=_SOME_INPUT), lit.lower_line(line))]
    Evaluator(NoFiles(), collector).run(ir.Module(body, Span(0, len(line.text))))
    return variants.settled(collector.found, ())
