"""`RUN:` lines of lit tests."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from pipelint.hosts import shell
from pipelint.hosts.excerpt import Document, View
from pipelint.hosts.lines import joined
from pipelint.hosts.lit_directives import Directive, Facts, directives, facts, module_in
from pipelint.hosts.lit_substitutions import Substitutions
from pipelint.model import HOLE, Change, Command, Context, Edit, Input, Site, Span, Tool
from pipelint.sites.tools import MARKERS

_BUILT_IN = re.compile(r"%(?:[/:]?[sSpT](?![A-Za-z_])|[/:]?t|%|\{[/:]?[sSptT]:|basename_t)")
_REDIRECTS_TEST = re.compile(r"""<\s*["']?%/?s["']?(?![^\s|;&<>])""")
_PROMISING = re.compile("|".join(MARKERS))
# `-plugin-opt` and its like name no program.
_OUTSIDE_FLAGS = re.compile(r"passes|-pipeline|(?<![^\s|;&(`])(?!-)[^\s|;&(`]*?(?i:opt)")
_TEST, _PIPED = Context(test=True), Context(test=True, piped=True)

_BARE = r"[\w \t=,.+/:@%<>-]*"
_ORDINARY = re.compile(rf"""[ \t]*opt {_BARE}(?:(?:'[^'%\0]*'|"[^"%$`\\\0]*"|(?<= 2>)&1(?![^ |])){_BARE})*""")
_UNUSUAL = re.compile(
    r"%(?![sSpT]\b|t[0-9]*\b)|%s['\"]|['\"]%s|<[ \t]*[<>]|[<>][ \t]*(?:$|<)|>[ \t]+>|>>>|[ \t]\w+\+?="
)
_IN_REST = re.compile(
    r"(?i:opt)(?![a-zA-Z]|-?[A-Z0-9,])|opt-|passes|lto-aa|llc|LLC|rustc|lto2|^\|\||[$`\0]|%(?![sStT])"
)
_ORDINARY_WORD = re.compile(r"""([0-9]{0,2}(?:<|>>?)[ \t]*)?((?:[^ \t<>'"]+|'[^']*'|"[^"]*")+)""")
_QUOTED = re.compile(r"'[^']*'" r'|"[^"]*"')
_FILE = re.compile(r"%\w+")


class _Found(NamedTuple):
    """A site as far as the text of its RUN line decides it."""

    command: Command
    reads_test: bool


class _Line:
    """A RUN line. Most are never asked where their words are, so that is worked out on demand."""

    def __init__(self, view: View, directive: Directive, wrappers: tuple[str, ...]) -> None:
        self.view, self.directive, self.wrappers = view, directive, wrappers

    @cached_property
    def joined(self) -> View:
        return joined(self.view, self.directive.lines)

    @cached_property
    def sites(self) -> list[Site]:
        return shell.sites(Substitutions(self.view).applied(self.joined), self.wrappers)


class RunPlace(NamedTuple):
    line: _Line
    number: int  # among the sites of its line

    def _site(self) -> Site:
        return self.line.sites[self.number]

    def locate(self, word: int, span: Span | None = None) -> Span:
        return self._site().place.locate(word, span)

    def write(self, changes: Sequence[Change]) -> list[Edit]:
        return self._site().place.write(changes)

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
    view: View,
    wrappers: tuple[str, ...] = (),
    path: str = "",
    is_clean: Callable[[Command], bool] | None = None,
) -> list[Site]:
    """`path` tells what kind of file it is, and so what a comment looks like."""
    listed = directives(view.text, path)
    defines = any(directive.keyword != "RUN" for directive in listed)
    found = list(_with_definitions(view, listed, wrappers) if defines else _plain(view, listed, wrappers))
    if not found or (is_clean and all(is_clean(entry.command) for entry, _ in found)):
        return []
    known = facts(view.text)
    module = module_in(view.text) if any(entry.reads_test for entry, _ in found) else None
    return [Site(_in_file(entry, known, module), place) for entry, place in found]


def _in_file(found: _Found, known: Facts, module: Input | None) -> Command:
    tool, words, context = found.command
    return Command(tool, words, _context(context, known, module if found.reads_test else None))


@lru_cache(maxsize=1 << 10)
def _context(context: Context, known: Facts, module: Input | None) -> Context:
    return context._replace(
        input=module,
        failing_test=known.failing,
        guarded=context.guarded or known.guarded,
    )


def _plain(
    view: View, listed: list[Directive], wrappers: tuple[str, ...]
) -> Iterator[tuple[_Found, RunPlace]]:
    for directive in listed:
        if _PROMISING.search(directive.text) or wrappers:
            line = _Line(view, directive, wrappers)
            for number, found in enumerate(_read(directive.text, wrappers)):
                yield found, RunPlace(line, number)


def _ordinary(line: str) -> _Found | None:
    """What the shell host would find on a line of the commonest shape, at a tenth of the cost."""
    match = _ORDINARY.match(line)
    rest = line[match.end() :] if match else ""
    if not match or rest[:1] not in ("", "|") or _IN_REST.search(rest) or _UNUSUAL.search(match[0]):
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
    script = Substitutions(Document(line)).applied(Document(line))
    return tuple(_found(site, line) for site in shell.sites(script, wrappers, _TEST))


def _found(site: Site, text: str) -> _Found:
    tool, words, context = site.command
    holes = [site.place.locate(index) for index, word in enumerate(words) if word == HOLE]
    spelled = [text[start:end].strip("'\"") for start, end in holes]
    # The configuration may define a substitution as anything, the loading of a plugin included.
    extensible = any(word.startswith("%") and not _BUILT_IN.match(word) for word in spelled)
    start, end = site.place.extent
    reads_test = "%s" in spelled or "%/s" in spelled or bool(_REDIRECTS_TEST.search(text, start, end))
    return _Found(Command(tool, words, context._replace(extensible=extensible)), reads_test)


def _with_definitions(
    view: View, listed: list[Directive], wrappers: tuple[str, ...]
) -> Iterator[tuple[_Found, RunPlace]]:
    substitutions = Substitutions(view)
    for directive in listed:
        if directive.keyword != "RUN":
            substitutions.define(joined(view, directive.lines, glue=" "))
            continue
        line = _Line(view, directive, wrappers)
        line.sites = shell.sites(substitutions.applied(line.joined), wrappers, _TEST)
        substitutions.ledger.sites += line.sites
        for number, site in enumerate(line.sites):
            yield _found(site, view.text), RunPlace(line, number)
