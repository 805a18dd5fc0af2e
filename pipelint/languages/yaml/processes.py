"""What starts the commands of a mapping: which shell, or none where they are a list of words."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from tree_sitter import Node

from pipelint.languages.yaml.tree import Entries, Tree, is_scalar
from pipelint.languages.yaml.windows import CMD, POWERSHELL
from pipelint.model import HOLE, Span
from pipelint.text import shell_words
from pipelint.text.lines import decoded
from pipelint.text.views import Excerpt
from pipelint.text.writer import Argument, Slot

POSIX, OTHER, EITHER, UNSAID = "sh", "other", "sh or pwsh", ""
EXPRESSION = r"\$?\{\{[^\n]{0,300}?\}\}|<< ?[\w.]+ ?>>|\$\[\[[^\n]{0,300}?\]\]"
WORD_KEYS = ("entry", "entrypoint", "command", "cmd", "args")
"""Compose, Kubernetes and their kin put the words of these together, in this order."""

_SHELLS = re.compile(r"(?P<cmd>cmd)|(?P<pwsh>pwsh|powershell)|(?P<other>python|node|perl|ruby|Rscript|julia)")
_ON_WINDOWS = {"runs-on": POWERSHELL, "tags": POWERSHELL, "pool": CMD}
_ONLY_WINDOWS = re.compile(r"""(?i)(?:==|^[^!]*,) *['"]windows""")
_ONLY_POSIX = re.compile(r"\$(?!\{\{)|\\\r?\n|<<|\bthen\b")
_IN_WORD = re.compile(rf"{EXPRESSION}|\$\$|\$\w+|\$\{{[^}}]*\}}|\$\(\w+\)")
_IN_SCRIPT = re.compile(rf"{EXPRESSION}|\$\$")
_PLAIN = re.compile(r"-*[A-Za-z][\w=./()<>;+-]*")


def shell_of(tree: Tree, entries: Entries, outer: str) -> str:
    """That of the mapping's scripts. One that is named, here or further out, wins over the runner's own."""
    own = dict(entries)
    defaults = dict(tree.entries(dict(tree.entries(own.get("defaults"))).get("run")))
    if (named := own.get("shell") or defaults.get("shell")) and is_scalar(named):
        text = tree.value(named).text
        if "matrix." in text and _SHELLS.search(" ".join(re.findall(r"shell: .*", tree.view.text))):
            return EITHER
        return match.lastgroup or POSIX if (match := _SHELLS.match(text)) else POSIX
    if outer == EITHER and _ONLY_WINDOWS.search(tree.written(own.get("if"))):
        return POWERSHELL
    for key, shell in _ON_WINDOWS.items():
        runner = tree.written(own.get(key)).lower()
        is_open = "$" in runner and outer == UNSAID
        if is_open and "windows" in runner + tree.written(own.get("strategy")).lower():
            return EITHER
        if runner and (outer == UNSAID or key == "pool"):
            return shell if "windows" in runner else UNSAID
    return outer


def reader_of(shell: str, key: str, script: str) -> str:
    """A script that runs on Windows and elsewhere has to suit both, unless it plainly cannot."""
    if "$env:" in script and shell in (EITHER, UNSAID):
        return POWERSHELL
    if key in ("bash", "sh", "shell") or shell == UNSAID:
        return OTHER if key == "shell" and shell != POSIX else POSIX
    if shell == EITHER:
        return POSIX if _ONLY_POSIX.search(script) else POWERSHELL
    return shell


def words_of(tree: Tree, entries: Entries) -> list[Argument]:
    """Empty where the keys hold a script, or a list of scripts."""
    own = dict(entries)
    parts = [own[key] for key in WORD_KEYS if key in own and tree.scalars(own[key])]
    if not parts or not any(key in own for key in WORD_KEYS[:-1]):
        return []
    if is_scalar(parts[0]) and (not parts[1:] or re.search(r"[|&;<>\n]", tree.value(parts[0]).text)):
        return []
    words = [word for part in parts for word in _words(tree, part)]
    has_blank = [bool(re.search(r"\s", word.value.text)) for word in words]
    has_flag = any(word.value.text.startswith("-") for word in words)
    return words if words and not has_blank[0] and (has_flag or not any(has_blank)) else []


def _words(tree: Tree, part: Node) -> Iterator[Argument]:
    if is_scalar(part):
        text = _filled(tree.value(part), _IN_WORD)
        # No shell reads it, but Compose wants a shell's quotes round brackets and `;` too.
        for found in shell_words.split_quoted(text, text.whole) or ():
            assert isinstance(found.slot, Slot)
            own = found.slot._replace(spell=shell_words.spell)
            pieces = list(shell_words.pieces(text, own.span, {}))
            yield Argument(shell_words.Word(pieces, text, own.span), own, own)
        return
    for item in tree.scalars(part):
        value = tree.value(item)
        # An item with a blank is mostly the script of `sh -c`, which reads its own variables.
        value = _filled(value, _IN_SCRIPT if re.search(r"\s", value.text) else _IN_WORD)
        slot = _slot(tree, item)
        yield Argument(value, slot, slot)


def _filled(text: Excerpt, special: re.Pattern[str]) -> Excerpt:
    return Excerpt(decoded(text, text.whole, special, lambda found: "$" if found == "$$" else HOLE))


def _slot(tree: Tree, item: Node) -> Slot | None:
    """New items are laid out as this one is."""
    text, span = tree.view.text, Span(item.start_byte, item.end_byte)
    line = text.rfind("\n", 0, span.start)
    before = text[line - text.endswith("\r", 0, line) : span.start] if line > 0 else ""

    def spell(word: str) -> str:
        is_plain = _PLAIN.fullmatch(word if in_flow else word.replace(",", ""))
        return word if is_plain and text[span.start] not in "'\"" else json.dumps(word)

    if in_flow := tree.is_in_flow(item):
        return Slot(tree.view, span, spell, f",{before}" if before.isspace() else ", ")
    return Slot(tree.view, span, spell, before) if before.strip() == "-" else None
