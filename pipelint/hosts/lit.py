"""`RUN:` lines of lit tests."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from pipelint.command.tools import MARKERS
from pipelint.hosts import shell
from pipelint.hosts.excerpt import Document, Piece, View
from pipelint.hosts.lines import joined
from pipelint.hosts.lit_directives import Directive, directives, facts
from pipelint.hosts.variables import MAX_DEPTH, MAX_VALUE, Expansion, Ledger, Use
from pipelint.model import HOLE, Change, Command, Context, Edit, Input, Site, Span, Tool

_SUBSTITUTION = re.compile(
    r"%(?:%|(?P<condition>(?:if\s[^%]*|else\s*)%\{(?=\s))|(?P<close>\})"
    r"|\{(?P<name>[^{}\s]*)\}|\([^()\s]*\)|[/:]?[A-Za-z_]\w*)"
)
_MENTION = re.compile(r"(?<!DEFINE: )%\{([^{}\s]*)\}(?!\s*=\s)")
_DEFINITION = re.compile(r"\s*%\{([A-Za-z_][\w:-]*)\}\s*=\s*")
_BUILT_IN = re.compile(r"%(?:[/:]?[sSpT](?![A-Za-z_])|[/:]?t|%|\{[/:]?[sSptT]:|basename_t)")
_READS_TEST = re.compile(r"(?:^|[\s<])[\"']?%/?s[\"']?(?![^\s|;&>])")
_PROMISING = re.compile("|".join(MARKERS))
_TEST, _PIPED = Context(test=True), Context(test=True, piped=True)

_BARE = r"[\w \t=,.+/:@%<>-]*"
_ORDINARY = re.compile(rf"""[ \t]*opt {_BARE}(?:(?:'[^'%\0]*'|"[^"%$`\\\0]*"|(?<= 2>)&1(?![^ |])){_BARE})*""")
_UNUSUAL = re.compile(r"%(?![sSpT]\b|t[0-9]*\b)|<[<>]|[<>][ \t]*(?:$|<)|>[ \t]+>|>>>|[ \t]\w+\+?=")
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


class RunPlace:
    """A command on a RUN line. Most are never asked where they are, so that is worked out on demand."""

    __slots__ = ("_index", "_inner", "_line", "_wrappers")

    def __init__(self, line: tuple[View, Directive], index: int, wrappers: tuple[str, ...]) -> None:
        self._line, self._index, self._wrappers = line, index, wrappers
        self._inner: Site | None = None

    def _site(self) -> Site:
        if self._inner is None:
            view, directive = self._line
            script = _substituted(joined(view, directive.lines), {}, None)
            self._inner = shell.sites(script, self._wrappers)[self._index]
        return self._inner

    def locate(self, word: int, span: Span | None = None) -> Span:
        return self._site().place.locate(word, span)

    def write(self, changes: Sequence[Change]) -> list[Edit]:
        return self._site().place.write(changes)

    @property
    def extent(self) -> Span:
        return self._site().place.extent

    @property
    def surroundings(self) -> str:
        view, directive = self._line
        site = self._site()
        line = joined(view, directive.lines)
        own = [site.place.locate(i) for i, word in enumerate(site.command.words) if HOLE not in word]
        kept = []
        for match in re.finditer(r"\S+", line.text):
            start = line.locate(Span(match.start(), match.start() + 1)).start
            if not any(span.start <= start < span.end for span in own):
                kept.append(match[0])
        return " ".join(kept)


def sites(view: View, wrappers: tuple[str, ...] = (), path: str = "") -> list[Site]:
    """`path` tells what kind of file it is, and so what a comment looks like."""
    listed = directives(view.text, path)
    defines = any(directive.keyword != "RUN" for directive in listed)
    found = list(_with_definitions(view, listed, wrappers) if defines else _plain(view, listed, wrappers))
    if not found:
        return []
    known = facts(view.text)
    module = known.input(view.text) if any(entry.reads_test for entry, _ in found) else None
    return [
        Site(_in_file(entry, known.expects_failure, known.guarded, module), place) for entry, place in found
    ]


@lru_cache(maxsize=1 << 15)
def _in_file(found: _Found, fails: bool, guarded: bool, module: Input | None) -> Command:
    tool, words, context = found.command
    context = context._replace(
        input=module if found.reads_test else None,
        expects_failure=context.expects_failure or fails,
        guarded=context.guarded or guarded,
    )
    return Command(tool, words, context)


def _plain(
    view: View, listed: list[Directive], wrappers: tuple[str, ...]
) -> Iterator[tuple[_Found, RunPlace]]:
    for directive in listed:
        if _PROMISING.search(directive.text) or wrappers:
            for index, found in enumerate(_read(directive.text, wrappers)):
                yield found, RunPlace((view, directive), index, wrappers)


def _ordinary(line: str) -> _Found | None:
    """What the shell host would find on a line of the commonest shape, at a tenth of the cost."""
    match = _ORDINARY.match(line)
    rest = line[match.end() :] if match else ""
    if not match or rest[:1] not in ("", "|") or _IN_REST.search(rest) or _UNUSUAL.search(match[0]):
        return None
    words, reads_test, piped = [], False, False
    for redirect, word in _ORDINARY_WORD.findall(match[0]):
        if "'" in word or '"' in word:
            word = _QUOTED.sub(_unquoted, word)
        reads_test = reads_test or (word == "%s" and ">" not in redirect)
        if redirect:
            piped = piped or "<" in redirect
        else:
            words.append(_FILE.sub(HOLE, word) if "%" in word else word)
    return _Found(Command(Tool.OPT, tuple(words), _PIPED if piped else _TEST), reads_test)


def _unquoted(match: re.Match[str]) -> str:
    return match[0][1:-1]


@lru_cache(maxsize=1 << 15)
def _read(line: str, wrappers: tuple[str, ...]) -> tuple[_Found, ...]:
    if ordinary := _ordinary(line):
        return (ordinary,)
    script = _substituted(Document(line), {}, None)
    return tuple(_found(site, line) for site in shell.sites(script, wrappers, _TEST))


def _found(site: Site, text: str) -> _Found:
    tool, words, context = site.command
    holes = [site.place.locate(index) for index, word in enumerate(words) if word == HOLE]
    spelled = [text[start:end].strip("'\"") for start, end in holes]
    # The configuration may define a substitution as anything, the loading of a plugin included.
    extensible = any(word.startswith("%") and not _BUILT_IN.match(word) for word in spelled)
    start, end = site.place.extent
    reads_test = bool({"%s", "%/s"} & {*spelled}) or bool(
        _READS_TEST.search(text[start:end].replace("> %s", ""))
    )
    return _Found(Command(tool, words, context._replace(extensible=extensible)), reads_test)


def _with_definitions(
    view: View, listed: list[Directive], wrappers: tuple[str, ...]
) -> Iterator[tuple[_Found, RunPlace]]:
    ledger = Ledger(view, _MENTION)
    defined: dict[str, View] = {}
    for directive in listed:
        line = joined(view, directive.lines, glue="" if directive.keyword == "RUN" else " ")
        if directive.keyword == "RUN":
            for index, site in enumerate(shell.sites(_substituted(line, defined, ledger), wrappers, _TEST)):
                ledger.sites.append(site)
                place = RunPlace((view, directive), index, wrappers)
                place._inner = site
                yield _found(site, view.text), place
        elif match := _DEFINITION.match(line.text):
            value = Span(match.end(), len(line.text))
            defined[match[1]] = Expansion([Piece(line.text[match.end() :], line, value)])


def _percent(text: str) -> str:
    return text.replace("%", "%%")


def _substituted(line: View, defined: dict[str, View], ledger: Ledger | None, depth: int = 0) -> Expansion:
    """The line as the shell gets it. What `%if` chooses between is one hole."""
    text, pieces, position = line.text, [], 0
    matches = _SUBSTITUTION.finditer(text)
    for match in matches:
        start, end = match.span()
        pieces.append(Piece(text[position:start], line, Span(position, start), _percent))
        position = _past_branch(matches, len(text)) if match["condition"] else end
        piece = Piece("%" if match[0] == "%%" else HOLE, line, Span(start, position), _percent)
        name = match["name"]
        if ledger and name in defined and depth < MAX_DEPTH:
            others = {key: value for key, value in defined.items() if key != name}
            value = _substituted(defined[name], others, ledger, depth + 1)
            if len(value.text) <= MAX_VALUE:
                piece = Use(name, ledger, value, piece).piece()
        pieces.append(piece)
    return Expansion([*pieces, Piece(text[position:], line, Span(position, len(text)), _percent)])


def _past_branch(matches: Iterator[re.Match[str]], end: int) -> int:
    depth = 1
    for match in matches:
        depth += bool(match["condition"]) - bool(match["close"])
        if not depth:
            return match.end()
    return end
