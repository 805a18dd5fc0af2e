"""A command without the options that no rule has anything to say of.

The commands of a tree of tests differ mostly in these, and far fewer are left to judge without them.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Literal

from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.command.reading import LEVEL_FLAGS
from pipelint.model import HOLE, Command, Context, Tool

_PIPELINES = ("passes", "aa-pipeline")
_OF_RULES = frozenset(
    """p load load-pass-plugin enable-new-pm bugpoint-enable-legacy-pm debug-pass analyze print-after
    print-before""".split()  # noqa: SIM905
)
"""The options that a rule asks for by name. A test finds any that is missing here."""

_Kind = Literal["kept", "option", "option before its value", "input", "other"]


def essence(command: Command, catalog: Catalog) -> Command:
    """Without its sound options and its one input, if it is plain which words those are.

    If the result is clean for any input and any triple, so is the command.
    """
    if command.tool is not Tool.OPT or command.context.open_ended:
        return command
    words = iter(command.words)
    kept, names, inputs = [next(words)], set(), int(command.context.piped)
    for word in words:
        kind, name = _kind(word, catalog)
        inputs += kind == "input"
        lacks_value = kind == "option before its value" and next(words, None) is None
        if kind == "other" or name in names or inputs > 1 or lacks_value:
            return command
        names.add(name)
        if kind == "kept":
            kept.append(word)
    return Command(Tool.OPT, tuple(kept), _unpiped(command.context))


@lru_cache(maxsize=64)
def _unpiped(context: Context) -> Context:
    return context._replace(piped=False)


@lru_cache(maxsize=1 << 14)
def _kind(word: str, catalog: Catalog) -> tuple[_Kind, str]:
    """With the name of its option."""
    if not word.startswith("-"):
        return "other" if word.startswith("@") else "input", ""
    name, equals, text = word[1 + word.startswith("--") :].partition("=")
    takes, optional = catalog.options.get(name), (catalog.optional_values or {}).get(name)
    if not name or HOLE in name or name in _OF_RULES or name in catalog.extension_points:
        return "other", name
    if name in _PIPELINES:
        return "kept" if equals and HOLE not in text else "other", name
    if takes is None or name in LEVEL_FLAGS or optional is not None:
        stands_alone = equals or takes is not None or name in catalog.flags
        return "kept" if stands_alone else "other", name
    if takes == "value":
        return "option" if equals else "option before its value", name
    is_sound = text in takes if isinstance(takes, list) else text in ("0", "1", "true", "false")
    return "option" if (is_sound if equals else takes == "flag") else "other", name
