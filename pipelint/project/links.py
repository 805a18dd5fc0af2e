"""Which files may lead to which, as far as their words tell. Evaluation then shows what does."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from math import inf

from pipelint import languages
from pipelint.languages import SCRIPTS, definitions, linking, signs
from pipelint.model import Span
from pipelint.project import files
from pipelint.project.workspace import Workspace
from pipelint.sites import callers
from pipelint.sites.callers import Interest

MOST_CALLERS = 300
"""Files that are evaluated because they name one function."""
_IMPORTS_FOLLOWED = 2  # from a file that is checked by itself; in the end, all modules import each other

Wanted = tuple[str, Interest, Collection[Span]]
"""A name that leads to a tool, with the places that define it."""


class Links:
    def __init__(self, workspace: Workspace, wrappers: Collection[str]) -> None:
        self._workspace, self._wrappers = workspace, wrappers
        self.leads_on, self._users = cache(self._leads_on), cache(self._users_in)
        self._leading: dict[str, bool] = {}

    def is_seed(self, path: str) -> bool:
        return self._workspace.derived(path, ("seed", *self._wrappers), partial(self._is_seed, path))

    def _is_seed(self, path: str) -> bool:
        language, text = self._workspace.language(path), self._workspace.text(path)
        return bool(language and text and signs.is_seed(language, text, self._wrappers))

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        return self._workspace.derived(self._workspace.root, "keys", self._by_key)

    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._workspace.every_path:
            for key in linking.known_as(path):
                found.setdefault(key, []).append(path)
        return found

    def _keys(self, path: str) -> set[str]:
        """Those of the files that it may name."""
        text, language = self._workspace.text, self._workspace.language
        return self._workspace.derived(
            path, "links", lambda: linking.links(path, text(path) or "", language(path)) & self._files.keys()
        )

    def _named_by(self, path: str) -> list[str]:
        return [other for key in self._keys(path) for other in self._files[key]]

    def _users_in(self, family: Sequence[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, _ in self._workspace.files(*family):
            for key in self._keys(path):
                found.setdefault(key, []).append(path)
        return found

    def _naming(self, family: Sequence[str], path: str) -> list[str]:
        keys = linking.known_as(path)
        users = [user for key in keys for user in self._users(family).get(key, ())]
        return [user for user in users if keys != [linking.MAKEFILE] or self._may_enter(user, path)]

    def _may_enter(self, user: str, makefile: str) -> bool:
        """Any folder may have a makefile. Code reaches one in another folder only by naming the way there."""
        folder = os.path.dirname(makefile)
        turn = os.path.relpath(folder, os.path.commonpath([user, folder])).partition(os.sep)[0]
        if turn == os.curdir or turn in (self._workspace.text(user) or ""):
            return True
        keys = (self._keys(user) & self._files.keys()) - {linking.MAKEFILE}
        return any(turn in (self._workspace.text(path) or "") for key in keys for path in self._files[key])

    def _leads_on(self, text: str) -> bool:
        """Whether some words of a command name a file that may come to a tool."""
        paths = (path for key in linking.started(text) for path in self._files.get(key, ()))
        return any(self._workspace.may_be_started(path) and self.leads(path) for path in paths)

    def leads(self, path: str) -> bool:
        if path not in self._leading:
            passed = []
            for other in _closure([path], lambda p: self._named_by(p) if p not in self._leading else ()):
                if self._leading.get(other) or self.is_seed(other):
                    self._leading[path] = True
                    return True
                passed.append(other)
            self._leading |= dict.fromkeys(passed, False)
        return self._leading[path]

    def scripts(
        self, own: Sequence[str], is_whole: bool, is_worth_starting: Callable[[str], bool]
    ) -> list[str]:
        """The scripts that name a tool, or include or start a file that does, and that lead to `own`.

        A file that `is_worth_starting` has sites that can turn on who starts it. Any other matters only to
        the files that include it. Asking evaluates it, which only a run over the whole project does anyway.
        """
        workspace = self._workspace
        if not is_whole and all(self.is_seed(path) and self._stands_alone(path) for path in own):
            return list(own)

        def users(path: str) -> list[str]:
            found, language = self._naming(SCRIPTS, path), workspace.language(path)
            including = [user for user in found if linking.may_include(workspace.text(user) or "", language)]
            return found if not is_whole or found == including or is_worth_starting(path) else including

        entries = set(_closure(own, users))
        if not is_whole:
            entries = set(filter(self.leads, entries))
        return sorted(path for path in entries if workspace.language(path) in SCRIPTS)

    def _stands_alone(self, path: str) -> bool:
        return linking.stands_alone(self._workspace.text(path) or "", self._workspace.language(path))

    def code(self, language: str, own: Sequence[str]) -> list[str]:
        """The files that name a tool and are, or share imports with, one of `own`."""
        if all(self._stands_alone(path) and not self.is_seed(path) for path in own):
            return []
        paths = dict.fromkeys([*(path for path, _ in self._workspace.files(language)), *own])
        seeds = list(filter(self.is_seed, paths))
        if set(seeds) <= set(own):
            return seeds
        users = _closure(own, partial(self._naming, (language,)), _IMPORTS_FOLLOWED)
        near = set(_closure(users, self._named_by, _IMPORTS_FOLLOWED))
        called = {name for path in own for name in self._workspace.facts(path).called_methods}
        return [
            path
            for path in seeds
            if path in near or not called.isdisjoint(self._workspace.facts(path).methods)
        ]

    def tests(self, own: Sequence[str], selected: Collection[str]) -> list[str]:
        """With those that use a substitution of a selected configuration."""
        found = dict.fromkeys(own)
        for path in selected:
            if os.path.basename(path) in languages.LIT_CONFIGURATIONS:
                keys = signs.percent_keys(self._workspace.text(path) or "")
                found |= dict.fromkeys(using(self._workspace, os.path.dirname(path), keys)[:MOST_CALLERS])
        return list(found)


def _closure(
    starts: Iterable[str], following: Callable[[str], Iterable[str]], depth: float = inf
) -> Iterator[str]:
    """Breadth first, and only as far as it is asked for."""
    steps = dict.fromkeys(starts, 0)
    found = list(steps)
    for path in found:
        yield path
        for other in following(path) if steps[path] < depth else ():
            if other not in steps:
                steps[other] = steps[path] + 1
                found.append(other)


def mentioning(workspace: Workspace, language: str, wanted: Sequence[Wanted]) -> list[str]:
    """The files that may use one of these names."""
    found, common = [], languages.record(language).methods or ()
    for path, text in workspace.files(language):
        for name, interest, homes in (each for each in wanted if each[0] in text):
            facts = workspace.facts(path)
            modules = {linking.stem(workspace.path_at(home.start)) for home in homes}
            # Any object may be of the class that has a method, unless the library has one of that name too.
            sees = name not in common or linking.stem(path) in modules or not modules.isdisjoint(facts.words)
            if sees and definitions.uses(name, facts.code) and callers.matters(name, facts.code, interest):
                found.append(path)
                break
    return found


def using(workspace: Workspace, folder: str, keys: Collection[str]) -> list[str]:
    """The tests under a folder that hold one of these keys."""
    paths = [path for path in workspace.listing.paths if files.is_within(path, folder)] if keys else []
    return [
        path
        for path in paths
        if "RUN:" in (text := workspace.text(path) or "") and any(key in text for key in keys)
    ]
