"""Steps for `cmd` and PowerShell. Their commands are read, and their variables and branches are unknown.

New text goes between double quotes, which both take, as does a POSIX shell. `cmd` has no single quotes, and
PowerShell cuts a bare flag at a comma or a full stop.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from pipelint.flow import ir, releases
from pipelint.languages.statements import started, used
from pipelint.model import HOLE, Edit, Span, Unknown, apply_edits
from pipelint.text.lines import joined
from pipelint.text.literals import forbidding
from pipelint.text.shell_words import FLAG
from pipelint.text.views import Excerpt, Piece, View, is_contiguous, outline, verbatim
from pipelint.text.writer import Argument, Slot

CMD, POWERSHELL = "cmd", "pwsh"

_REDIRECTION = r"(?P<input><\s*\S+)|[0-9*]?>>?(?:&[0-9]|\s*(?:\"[^\"]*\"|[^\s|&;]+))"
_CONTINUED = {CMD: re.compile(r"\^\r?\n"), POWERSHELL: re.compile(r"(?<=\s)`\r?\n")}
_TOKEN = {
    CMD: re.compile(
        rf"(?i:(?<!\S)(?:@?rem\b|::)).*|{_REDIRECTION}|(?P<end>\n|&&?|\|\|?|(?<!\S)[()](?!\S))"
        r'|@?(?P<word>(?:"[^"\n]*"|\^.|[^\s"&|<>^])+)'
    ),
    POWERSHELL: re.compile(
        rf"`\r?\n|(?s:<#.*?#>)|#.*|\$\w+ +=|{_REDIRECTION}|(?P<end>[\n;{{}}]|&&?|\|\|?)"
        r"""|(?P<word>(?:"[^"]*"|'[^']*'|\$\{[^}]*\}|\([^()\n]*\)|`.|[^\s"'&|;{}`])+)"""
    ),
}
_SPECIAL = {
    CMD: re.compile(r'(?P<mark>")|%(?P<name>\w+)[^%\s]*%|!(?P<late>\w+)!|%[%~\w]+|\^.'),
    POWERSHELL: re.compile(r"""(?P<mark>["'])|\$\{?(?i:env:)?(?P<name>\w+)\}?|\$\([^)]*\)|`."""),
}
_MENTION = re.compile(r"(?i)(?:[%!]|\benv:)(\w+)")
_PRINTS = re.compile(r"(?i)echo\b|write-")
_NEEDS_QUOTES = re.compile(r"[^\w=:/\\+-]")
_quoted = forbidding("[\"'$%`]", "the new text has a character that a shell of Windows would not pass on")
_bare = forbidding(_NEEDS_QUOTES.pattern, "it would need quotes, and there is no place for them")


def _spell(word: str) -> str:
    cut = flag.end() if (flag := FLAG.match(word)) else 0
    return f'{word[:cut]}"{_quoted(word[cut:])}"' if _NEEDS_QUOTES.search(word) or not word else word


class _Word(Excerpt):
    __slots__ = ("slot",)
    slot: Slot

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        """A word that is written out in one place is spelled anew, so that it gets the quotes it needs."""
        view, span = self.slot.view, self.slot.span
        if HOLE in self.text or not is_contiguous(view, span) or self.slot.text[0] in "'\"":
            return super().write(edits)
        return view.write([Edit(span, _spell(apply_edits(self.text, edits)))])


def _pieces(shell: str, view: View, span: Span) -> Iterator[Piece]:
    position, mark = span.start, ""
    for match in _SPECIAL[shell].finditer(view.text, *span):
        if (mark == "'" or match["mark"]) and mark not in ("", match[0]):
            continue
        yield verbatim(view, Span(position, match.start()), _quoted if mark else _bare)
        position = match.end()
        if match["mark"]:
            mark = "" if mark else match[0]
        else:
            at, names = Span(*match.span()), (match["name"] or "",)
            unknown = Unknown(f"`{match[0]}` is not followed in {shell}", outline(view, at), names)
            yield Piece(HOLE, view, at, None, unknown)
    yield verbatim(view, Span(position, span.end), _bare)


def _argument(shell: str, view: View, span: Span) -> Argument:
    word = _Word(list(_pieces(shell, view, span)))
    word.slot = Slot(view, span, _spell)
    return Argument(word, word.slot, word.slot)


def lower(shell: str, view: View, names: Collection[str] = ()) -> ir.Body:
    breaks = (at for match in _CONTINUED[shell].finditer(view.text) for at in match.span())
    cuts = [0, *breaks, len(view.text)]
    view = joined(view, list(map(Span, cuts[::2], cuts[1::2])))
    whole = outline(view, Span(0, len(view.text)))
    body = [used(whole, [ir.Name(name, whole) for name in _MENTION.findall(view.text)])]
    words: list[Span] = []
    depth, is_piped = 0, False
    for match in _TOKEN[shell].finditer(view.text + "\n\n"):
        is_piped |= bool(match["input"])
        if match["word"]:
            words.append(Span(match.start("word"), min(match.end(), len(view.text))))
        if not match["end"]:
            continue
        if words and not _PRINTS.match(view.text, words[0].start):
            at = outline(view, Span(words[0].start, words[-1].end))
            run = started([_argument(shell, view, span) for span in words], at, is_piped)
            doubt = releases.doubt(at, f"it is in a block, and those of {shell} are not followed")
            body.append(ir.If(ir.Literal(doubt), [run]) if depth > 0 else run)
        words, is_piped = [], match["end"] == "|"
        depth += (match["end"] in "{(") - (match["end"] in "})")
    return body
