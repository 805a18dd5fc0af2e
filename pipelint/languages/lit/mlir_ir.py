"""The passes that MLIR's IR itself names: in a transform script, and in a crash reproducer."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from pipelint.flow import ir
from pipelint.languages.signatures import pipeline_call
from pipelint.model import HOLE, Context, Span, Tool
from pipelint.text import literals
from pipelint.text.strings import concatenated
from pipelint.text.views import Excerpt, View, fixed, outline, part_of

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_TOKEN = re.compile(
    rf"(?P<split>// -----)|(?P<expected>//[^\n]{{0,40}}expected-error)|//[^\n]*|{_STRING}"
    rf"|\bapply_registered_pass\s+(?P<name>{_STRING})"
    rf"(?:\s+with\s+options\s*=\s*(?:\{{(?P<table>(?:{_STRING}|[^\"{{}}])*)\}}|(?P<text>{_STRING})))?"
    rf"(?:\s+to\s+%[\w#.$-]+\s*\{{\s*options\s*=\s*(?P<attribute>{_STRING}))?"
    rf"|\bmlir_reproducer\s*:\s*\{{[^\"{{}}]{{0,200}}?\bpipeline\s*:\s*(?P<pipeline>{_STRING})"
)
_ENTRY = re.compile(
    rf'\s*"?(?P<key>[\w.-]+)"?\s*(?:=\s*(?P<value>(?:{_STRING}|\[[^\]]*\]|[^,"\[])*))?(?:,|$)'
)
_PLAIN = re.compile(r'"?(?P<text>[\w.+-]+)"?\s*(?::\s*\w+\s*)?')
_ESCAPE = re.compile(r"\\(?:[0-9A-Fa-f]{2}|.)")
_QUOTE = literals.refusing('"\\\n')


def lower(view: View) -> ir.Body:
    tokens = [token for token in _TOKEN.finditer(view.text) if token.lastgroup]
    splits = [token.start() for token in tokens if token["split"]]
    failing = {bisect_right(splits, token.start()) for token in tokens if token["expected"]}
    body = []
    for token in tokens:
        # Which tool reads the file is not known, so it may be one with passes of its own.
        context = Context(extensible=True, expects_failure=bisect_right(splits, token.start()) in failing)
        if token["pipeline"]:
            text = _string(view, token, "pipeline")
        elif token["name"]:
            text = concatenated([_string(view, token, "name"), *_options(view, token)])
            context = context._replace(form="pass")
        else:
            continue
        at = outline(view, Span(*token.span("pipeline" if token["pipeline"] else "name")))
        body.append(ir.Do(pipeline_call(Tool.MLIR_PIPELINE, ir.Literal(text), at, context)))
    return body


def _string(view: View, token: re.Match[str], group: str) -> Excerpt:
    start, end = token.start(group) + 1, token.end(group) - 1
    parts = []
    for escape in _ESCAPE.finditer(view.text, start, end):
        code = escape[0][1:]
        character = chr(int(code, 16)) if code[1:] else {"n": "\n", "t": "\t"}.get(code, code)
        parts += [part_of(view, Span(start, escape.start()), _QUOTE), _fixed(character, view, escape.span())]
        start = escape.end()
    return concatenated([*parts, part_of(view, Span(start, end), _QUOTE)])


def _fixed(text: str, view: View, span: tuple[int, int]) -> Excerpt:
    return fixed(text.replace(HOLE, "?"), outline(view, Span(*span)))


def _options(view: View, token: re.Match[str]) -> Iterator[Excerpt]:
    """As a pass flag has them. An entry of a table is left out unless its value is one plain word."""
    mark = "="
    for group in ("text", "attribute"):
        if token[group]:
            yield from (_fixed(mark, view, token.span("name")), _string(view, token, group))
            return
    position, end = token.span("table")
    while position < end and (entry := _ENTRY.match(view.text, position, end)):
        position = entry.end()
        if entry["value"] and (plain := _PLAIN.fullmatch(view.text, *entry.span("value"))):
            yield _fixed(mark, view, entry.span("key"))
            yield part_of(view, Span(*entry.span("key")), _QUOTE)
            yield _fixed("=", view, entry.span("key"))
            yield _fixed(plain["text"], view, plain.span("text"))
            mark = " "
