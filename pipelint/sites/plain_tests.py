"""A short cut for lit tests that use no substitution of their own or of a configuration.

A tree of tests has tens of thousands of RUN lines, of which most are alike and nearly all are sound. So the
words of a line are worked out once for its text, and where they stand in a file only if someone asks.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from pipelint.languages.lit_directives import Directive, facts, module_in
from pipelint.languages.signs import LLC_PASS, MARKERS, MLIR_FLAG
from pipelint.model import Change, Command, Context, Edit, Input, Site, Span, Unknown
from pipelint.sites import plain_lines
from pipelint.sites.plain_lines import Found
from pipelint.text.lines import joined
from pipelint.text.views import Document, View

_PROMISING = "|".join([*MARKERS, MLIR_FLAG, LLC_PASS])
# `-plugin-opt` and its like name no program.
_OUTSIDE_FLAGS = rf"{MLIR_FLAG}|{LLC_PASS}|passes|-pipeline|(?<![^\s|;&(`])(?!-)[^\s|;&(`]*?(?i:opt)"
_TEST = Context(test=True, input=Input("", False))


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


def is_plain(line: str) -> bool:
    """Whether a RUN line is opt and filters of its output, so that its sites account for all of it."""
    return line.lstrip().startswith("opt ") and plain_lines.read(line) is not None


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
    found: list[Found] = []
    for directive in listed:
        if directive.keyword != "RUN":
            return None
        found += _read(directive.text, wrappers)
    if not found:
        return [], 0
    commands, kind, simple = zip(*found, strict=True)
    if not all(simple):
        return None
    if is_clean and all(map(is_clean, commands)):
        return [], len(found)
    failing, release_tests = facts(text)
    if release_tests:
        return None
    module = module_in(text) if any(kind) else None
    view = Document(text)
    lines = (_Line(view, directive, wrappers) for directive in listed)
    return [
        Site(
            Command(tool, words, _context(context, failing, module if reads_test else None)),
            RunPlace(line, number),
        )
        for line in lines
        for number, ((tool, words, context), reads_test, _) in enumerate(_read(line.directive.text, wrappers))
    ], 0


@lru_cache(maxsize=1 << 10)
def _context(context: Context, failing: bool, module: Input | None) -> Context:
    return context._replace(input=module, failing_test=failing)


@lru_cache(maxsize=1 << 15)
def _read(line: str, wrappers: tuple[str, ...]) -> tuple[Found, ...]:
    if not (wrappers or "opt" in line or re.search(_PROMISING, line)):
        return ()
    if not any(name in line for name in wrappers) and (plain := plain_lines.read(line)) is not None:
        return plain
    return _by_evaluator(line, wrappers) if wrappers or re.search(_OUTSIDE_FLAGS, line) else ()


def _by_evaluator(line: str, wrappers: tuple[str, ...]) -> tuple[Found, ...]:
    return tuple(
        Found(
            command._replace(context=command.context._replace(input=None)),
            command.context.input is not None,
            direct and not gaps and len(route) == 1 and "$" not in line,
        )
        for command, _, route, gaps, _, direct, *_ in _evaluated(Document(line), wrappers)
    )


def _evaluated(line: View, wrappers: tuple[str, ...]) -> list[Site]:
    from pipelint.flow import ir, programs
    from pipelint.flow.protocols import NoFiles
    from pipelint.languages import lit
    from pipelint.sites import variants
    from pipelint.sites.collector import Collector

    collector = Collector(wrappers)
    body = [ir.Within(_TEST, lit.lower_line(line))]
    programs.run(programs.new_evaluator(NoFiles(), collector), ir.Module(body, Span(0, len(line.text))))
    return variants.settled(collector.found, ())
