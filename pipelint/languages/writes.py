"""Where code sets a variable of another file. The code has blanks in the place of its comments."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from pipelint.languages.linking import stem
from pipelint.model import Span
from pipelint.text.searching import lines_with, occurrences

_ADDING_CALL = r"\.(?:append|extend|insert)\("
_CHANGED_ATTRIBUTES = (
    rf"\.(?<!\bself\.)(\w+)(?=(?:\[.*\])?(?:{_ADDING_CALL}|\.update\(|\s*[+|]=|(?:,[\w., ]*)?\s*=(?!=)))",
    r"(?m)= *(?!self\.\w+\s*$)[\w.]+\.(\w+)\s*$",  # it gets another name
    r"""setattr\([^,]*, *["'](\w+)""",
)
_SIGN_OF_ADDING = rf"{_ADDING_CALL}|\+="
_ADDS = rf"(?:{_ADDING_CALL}|\s*\+=)"
_ADDED = re.compile(rf"(?<![\w.])(\w+){_ADDS}")
# These follow the name of a module.
_TAKEN = re.compile(r" as (?P<alias>\w+)| import (?P<names>\([^)]*|.*)")
_SET = re.compile(rf"\.(\w+)(?:{_ADDS}|\s*=(?!=))")
# What stands before and after the name on its line. An assignment by itself reaches no other process.
_FORMS = (
    (r"(?:-D|\b(?:export|ENV) +|\S +[\"']?)", r"(?::[A-Z]+)?="),  # a word of a command
    (r"\bexport +", r" *[:+]?="),  # Make
    (r"^\s*", r"""=(?:"[^"]*"|'[^']*'|[^\s"'(`])* +[^\s#;&|]|: +\S"""),  # before a command; in YAML
    (r"[\"']", r"""["'](?::|\] *=(?!=))"""),  # in a table
)
_LONGEST_LINE = 400


def channel(home: str, language: str | None) -> str | None:
    """The same for all files that are set by the same code. None where no other file can set a variable."""
    return stem(home) if language == "python" else os.path.basename(home) if language == "yaml" else None


def may_change(channel: str, own: str | None, text: str, language: str | None) -> bool:
    """Whether a text may set a variable of a file in the language `own`."""
    if own != "yaml":
        return language == own and channel in text and any(occurrences(channel, text))
    return channel in text and "include:" in text if language == own else "GITHUB_ENV" in text


def changes(channel: str, own: str | None, code: str, language: str | None) -> dict[str, Span]:
    """GitLab's files set the keys of those that they include, and GitHub's scripts those of later steps."""
    return (
        _of_module(channel, code)
        if own != "yaml"
        else _keys(code)
        if language == own
        else _for_later_steps(code)
    )


def in_environment(name: str, code: str, path: str) -> Iterator[Span]:
    """Where another process is given a variable, as with `export`, or a build is, as with `cmake -D`."""
    for _, end in (*occurrences(name, code), *occurrences(f"D{name}", code)):
        start = end - len(name)
        before = code[max(start - _LONGEST_LINE, 0) : start].rpartition("\n")[2].lstrip("\ufeff")
        after = code[end : end + _LONGEST_LINE].partition("\n")[0]
        if re.match(rf"""=["']?\$\{{{name}:?[-=]""", after):  # it gives itself a default
            continue
        if (path.endswith(".env") and after[:1] == "=") or any(
            re.search(f"{a}$", before) and re.match(b, after) for a, b in _FORMS
        ):
            yield Span(start, end + 2)


@lru_cache(maxsize=1024)
def attributes(code: str) -> frozenset[str]:
    """Those of other objects than its own that it may change."""
    return frozenset(name for pattern in _CHANGED_ATTRIBUTES for name in re.findall(pattern, code))


def _of_module(module: str, python: str) -> dict[str, Span]:
    """By their names: where code assigns to the variables of another module, or adds to their lists."""
    owners, imported = {module}, set[str]()
    for _, end in occurrences(module, python):
        if taken := _TAKEN.match(python, end):
            owners.update(filter(None, [taken["alias"]]))
            imported.update(re.findall(r"\w+|\*", taken["names"] or ""))
    ends = (end for owner in owners for _, end in occurrences(owner, python))
    found = [match for end in ends if (match := _SET.match(python, end))]
    # `_ADDED` is tried at every offset, which is slow, so the lines that add to a list are looked at first.
    adding = set(_ADDED.findall("\n".join(lines_with(_SIGN_OF_ADDING, python)))) if imported else set()
    if changed := adding if "*" in imported else adding & imported:
        found += [match for match in _ADDED.finditer(python) if match[1] in changed]
    return {
        match[1]: Span(match.start(1), match.end())
        for match in sorted(found, key=re.Match.start, reverse=True)
    }


def _keys(yaml: str) -> dict[str, Span]:
    return {match[1]: Span(*match.span(1)) for match in re.finditer(r"(?m)^[ \t-]+(\w+):", yaml)}


def _for_later_steps(script: str) -> dict[str, Span]:
    """The variables that a script may write to GitHub's file for the environment."""
    matches = re.finditer(r"""["' ]([A-Z_][A-Z0-9_]*)(?:=|<<)""", script)
    return {match[1]: Span(*match.span(1)) for match in matches}
