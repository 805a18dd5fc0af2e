"""Commands in the fenced shell blocks of Markdown."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from pipelint.flow import ir, releases
from pipelint.flow.ir import Body, Stmt
from pipelint.languages import shell
from pipelint.model import Span
from pipelint.text.lines import decoded, physical, stacked
from pipelint.text.views import Excerpt, View

_SHELL = {"", "sh", "bash", "zsh", "ksh", "shell", "shell-script", "shellscript"}
_SHELL |= {"console", "terminal", "shell-session", "shellsession", "sh-session", "bash-session"}
_ONLY_WITH_PROMPTS = {"text", "txt", "plain", "plaintext", "none"}
_LANGUAGE = re.compile(r"[\s{.]*([\w-]*)")
_PROMPT = re.compile(
    r"[ \t]*(?:\([\w.-]+\) )?(?:\[[^\]]{1,80}\]|[\w.-]+@[\w.-]+[: ]?[\w~/.-]* ?"
    r"|~[\w/.-]* ?)?[$%\u276f][ \t]+"
)
_ANGLE_PROMPT = re.compile(r"[ \t]*>[ \t]+")
_PLACEHOLDER = re.compile(
    r"(?<![\w<])<[A-Za-z](?:[\w .,|/-]{0,60}[\w.])?>"  # <input>, but not default<O2>
    r"|(?<![\w$\[])\[[\w,-][\w .,|=-]{0,60}\]|(?<![\w$=])\{[\w-]{1,40}\}|(?<==)\{[\w-]{1,40}\}|\.\.\.|\u2026"
    r"|(?<=[=,'\"( -])(?:(?i:(?:my|your|some)[-_]?pass[\w-]*|pass[-_]?(?:name|[0-9]))"
    r"|PASS(?:ES)?|PIPELINE)(?![\w=])"
)
_FOR_SOME_RELEASES = re.compile(r"#[^\n]{0,80}?(?:llvm\W{0,4}[0-9]|legacy)", re.IGNORECASE)


def _fences(text: str) -> Iterator[tuple[str, list[Span]]]:
    """Each block's language, and its lines without the indentation and `>` marks of what holds it."""
    from markdown_it import MarkdownIt

    lines = physical(text, Span(0, len(text)))
    # markdown-it would end a line at a lone CR, and count lines differently.
    source = "\n".join(text[start:end].replace("\r", " ") for start, end in lines).removeprefix("\ufeff")
    for token in MarkdownIt("commonmark").disable(["inline", "html_block"]).parse(source):
        is_fence = token.type == "fence" and token.content
        if is_fence and token.map and (language := _LANGUAGE.match(token.info)):
            content = token.content.removesuffix("\n").split("\n")
            held = lines[token.map[0] + 1 : token.map[0] + 1 + len(content)]
            yield language[1].lower(), [_tail(text, *pair) for pair in zip(held, content, strict=False)]


def _tail(text: str, line: Span, content: str) -> Span:
    """markdown-it turns a tab of indentation into blanks, so its line may not be the end of ours."""
    kept = content if text.endswith(content, *line) else content.lstrip()
    return Span(line.end - len(kept), line.end)


def _typed(text: str, lines: list[Span]) -> list[Span]:
    """The lines of a session that follow a prompt, or continue one that does."""
    prompt = _ANGLE_PROMPT if _ANGLE_PROMPT.match(text, *lines[0]) else _PROMPT
    typed, continued = [], False
    for start, end in lines:
        match = (_ANGLE_PROMPT if continued else prompt).match(text, start, end)
        if match or continued:
            # Under a backslash, an indented `> file` is a redirection and no prompt.
            skip = match and not (continued and text[start] != ">")
            typed.append(Span(match.end() if match and skip else start, end))
            continued = text[start:end].rstrip().endswith(("\\", "|", "&&"))
    return typed


def _scripts(view: View) -> Iterator[View]:
    for language, lines in _fences(view.text):
        if lines and (language in _SHELL or language in _ONLY_WITH_PROMPTS):
            typed = _typed(view.text, lines) or (lines if language in _SHELL else [])
            if typed:
                script = stacked(view, typed)
                yield Excerpt(decoded(script, script.whole, _PLACEHOLDER))


def lower(view: View, names: Collection[str] = ()) -> Body:
    """A reader types all the blocks into one shell."""
    body: list[Stmt] = []
    for script in _scripts(view) if "```" in view.text or "~~~" in view.text else ():
        block = shell.lower(script, exits=False)
        if comment := _FOR_SOME_RELEASES.search(script.text):
            reason = "a comment says that its block is for some releases only"
            block = [ir.If(ir.Literal(releases.doubt(script.locate(Span(*comment.span())), reason)), block)]
        body += block
    return body
