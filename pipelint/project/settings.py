"""What `pipelint.toml` or `[tool.pipelint]` says, checked key by key."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

from pipelint import judge
from pipelint.dialect.outcome import Style
from pipelint.dialect.spelling import nearest
from pipelint.judge import labels
from pipelint.llvm.catalog.library import DEFAULT, Library, between
from pipelint.model import Command, PipelintError, Problem, Release
from pipelint.project import files
from pipelint.project.baseline import Baseline
from pipelint.project.patterns import Patterns

FILES = ("pipelint.toml", "pyproject.toml")
_LISTS = ("select", "ignore", "include", "exclude", "opt-wrappers", "extra-passes", "catalogs")
KEYS = ("llvm", "from", "style", *_LISTS, "per-file-ignores", "renames")


class Settings(NamedTuple):
    """All that the verdict on a file depends on, beyond its name and its text."""

    library: Library
    releases: tuple[Release, ...] = (DEFAULT,)
    select: frozenset[str] | None = None  # None for the rules that are on by default
    ignore: frozenset[str] = frozenset()
    wrappers: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    folder: str = ""  # of the settings file, which `include` and `exclude` start from
    tree: str = ""  # the outermost project around this one, which may use what this one defines
    names_release: bool = False  # `releases` is what the user asked for, and no default
    origin: Release | None = None  # that the commands were written for
    style: Style | None = None
    per_file_ignores: tuple[tuple[Patterns, frozenset[str]], ...] = ()
    also_exclude: Patterns | None = None  # from the command line
    baseline: Baseline | None = None
    every_finding: bool = False  # those of the baseline too
    also_given: frozenset[str] = frozenset()  # absolute paths that an earlier call of this hook was given

    @property
    def puts_off(self) -> bool:
        """Whether a baseline keeps findings from being reported."""
        return bool(self.baseline and not self.every_finding and self.baseline.counts)

    def problems(self, command: Command) -> tuple[Problem, ...]:
        return judge.check(command, self.releases, self.library, self.style)

    def ignored_in(self, path: str) -> frozenset[str]:
        absolute = os.path.abspath(path)
        return frozenset().union(
            *(rules for paths, rules in self.per_file_ignores if paths.cover(absolute, False))
        )

    def reports(self, rule: str) -> bool:
        if rule in self.ignore:
            return False
        return rule not in _off_by_default() if self.select is None else rule in self.select


@cache
def _off_by_default() -> frozenset[str]:
    """No rule of a dialect is, and importing those of MLIR is slow."""
    return frozenset(rule.name for rule in labels.RULES if not rule.default)


class Overrides(NamedTuple):
    """What the command line says. It wins over a settings file."""

    releases: tuple[Release, ...] = ()
    select: frozenset[str] | None = None
    ignore: frozenset[str] = frozenset()
    config: str = ""  # the settings file for every folder
    exclude: tuple[str, ...] = ()
    origin: Release | None = None
    every_finding: bool = False
    also_given: frozenset[str] = frozenset()

    def over(self, settings: Settings) -> Settings:
        return settings._replace(
            releases=self.releases or settings.releases,
            names_release=bool(self.releases) or settings.names_release,
            select=settings.select if self.select is None else self.select,
            ignore=self.ignore | (settings.ignore - (self.select or frozenset())),
            origin=self.origin or settings.origin,
            also_exclude=Patterns(os.getcwd(), self.exclude) if self.exclude else None,
            every_finding=self.every_finding,
            also_given=self.also_given,
        )


def parse_releases(text: str) -> tuple[Release, ...]:
    """Read `17` or `14..22`."""
    start, dots, end = text.partition("..")
    first = Release.parse(start)
    last = Release.parse(end) if dots else first
    if last < first:
        raise PipelintError(f"the range {text} runs backwards: write {last}..{first}")
    return between(first, last)


def parse_rules(names: Iterable[str]) -> frozenset[str]:
    """The rules that these names stand for. `all` and `default` are groups."""
    chosen: set[str] = set()
    for name in names:
        known = judge.all_rules()
        if name in ("all", "default"):
            chosen.update(rule.name for rule in known.values() if rule.default or name == "all")
        else:
            chosen.add(rule_named(name))
    return frozenset(chosen)


def rule_named(name: str) -> str:
    if name in judge.all_rules():
        return name
    meant = nearest(name, judge.all_rules(), 0.5)
    hint = f"did you mean `{meant}`? " if meant else ""
    raise PipelintError(f"there is no rule `{name}`: {hint}`pipelint rule` lists them all")


def read_table(path: str) -> dict[str, Any] | None:
    """The settings in a file. None for a `pyproject.toml` that has none."""
    shared = os.path.basename(path) == "pyproject.toml"
    try:
        with open(path, "rb") as file:
            text = files.stand_ins.get(path, file.read()).decode("utf-8-sig", "surrogateescape")
    except OSError as error:
        raise PipelintError(f"{path}: {error.strerror}") from None
    if shared and "pipelint" not in text:
        return None
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PipelintError(f"{path}: this is not valid TOML: {error}") from None
    if not shared:
        return table
    tools = table.get("tool")
    own = tools.get("pipelint") if isinstance(tools, dict) else None
    if own is not None and not isinstance(own, dict):
        raise PipelintError(f"{path}: `tool.pipelint` must be a table")
    return own


def from_table(table: dict[str, Any], path: str, learn: Callable[[], frozenset[str]]) -> Settings:
    """The settings of the file at `path`, whose table this is."""
    folder = os.path.dirname(path)
    try:
        for key in table:
            _require_known(key)
        lists = {key: _strings(key, table.get(key, [])) for key in _LISTS}
        catalogs = [os.path.join(folder, name) for name in lists["catalogs"]]
        renames = _renames(table.get("renames", {}))
        library = Library(catalogs, [*lists["extra-passes"], *renames, *renames.values()], learn)
        library.renames = renames
        return Settings(
            library=library,
            releases=_releases(table["llvm"]) if "llvm" in table else (library.default_release,),
            select=parse_rules(lists["select"]) if "select" in table else None,
            ignore=parse_rules(lists["ignore"]),
            wrappers=lists["opt-wrappers"],
            include=lists["include"],
            exclude=lists["exclude"],
            folder=folder,
            names_release="llvm" in table or bool(catalogs),
            origin=_origin(table["from"]) if "from" in table else None,
            style=_style(table["style"]) if "style" in table else None,
            per_file_ignores=_per_file(table.get("per-file-ignores", {}), folder),
        )
    except PipelintError as error:
        raise PipelintError(f"{path}: {error}") from None


def _require_known(key: str) -> None:
    if key == "tool":
        raise PipelintError("`[tool.pipelint]` is for pyproject.toml: here the keys go at the top level")
    if key not in KEYS:
        meant = nearest(key, KEYS, 0.6)
        hint = f"did you mean `{meant}`?" if meant else f"the settings are {', '.join(KEYS)}"
        raise PipelintError(f"there is no setting `{key}`: {hint}")


def _strings(key: str, value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) and item for item in value):
        example = value if isinstance(value, str) and value else "..."
        raise PipelintError(f'`{key}` must be a list of strings, none of them empty: {key} = ["{example}"]')
    return tuple(value)


def _per_file(table: object, folder: str) -> tuple[tuple[Patterns, frozenset[str]], ...]:
    if not isinstance(table, dict):
        raise PipelintError(
            '`per-file-ignores` must be a table: per-file-ignores = { "old/" = ["legacy-flag"] }'
        )
    return tuple(
        (Patterns(folder, (key,)), parse_rules(_strings(key, rules))) for key, rules in table.items()
    )


def _renames(table: object) -> dict[str, str]:
    names = [*table, *table.values()] if isinstance(table, dict) else [None]
    if not all(isinstance(name, str) and re.fullmatch(r"\w[\w.:<>=;-]*", name) for name in names):
        raise PipelintError('`renames` must be a table of pass names: renames = { legacy-hello = "hello" }')
    assert isinstance(table, dict)
    return table


def _origin(value: object) -> Release:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise PipelintError("`from` must be a release: from = 13")
    return Release.parse(str(value))


def _style(value: object) -> Style:
    if value not in ("explicit", "short"):
        raise PipelintError('`style` must be "explicit" or "short"')
    return "short" if value == "short" else "explicit"


def _releases(value: object) -> tuple[Release, ...]:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise PipelintError('`llvm` must be a release or a range: llvm = 17, or llvm = "14..22"')
    return parse_releases(str(value))
