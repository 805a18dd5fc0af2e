"""Whether code may start something of the project's that comes to a tool. A text search tells."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from pipelint.project import files, links
from pipelint.project.workspace import Workspace
from pipelint.sites import search


class Leads:
    """Any shell script may. Python is slow to evaluate, so a program is searched with all that it imports."""

    def __init__(self, workspace: Workspace, wrappers: tuple[str, ...]) -> None:
        self._workspace, self._wrappers = workspace, wrappers
        self._programs: dict[str, bool] = {}
        self._words: dict[str, bool] = {}
        self._scripts: dict[str, bool] = {}
        self._idle_modules: set[str] = set()

    def from_text(self, script: str) -> bool:
        return any(map(self._from_word, links.file_words(script))) or "make" in script or "MAKE" in script

    def _from_word(self, word: str) -> bool:
        if word not in self._words:
            programs = (p for p in self._workspace.named(word) if self._workspace.language(p) == "python")
            self._words[word] = self._names_script(word) or any(map(self.from_program, programs))
        return self._words[word] or word == "Makefile"

    def _names_script(self, word: str) -> bool:
        if word not in self._scripts:
            self._scripts[word] = "shell" in map(self._workspace.language, self._workspace.named(word))
        return self._scripts[word]

    def from_program(self, path: str) -> bool:
        if path not in self._programs:
            self._programs[path] = self._search(path)
        return self._programs[path]

    def _search(self, start: str) -> bool:
        found, modules = [start], set[str]()
        for path in found:
            text = self._workspace.text(path) or ""
            if self._programs.get(path) or search.is_seed("python", text, self._wrappers):
                self._programs[path] = True
                return True
            words = links.file_words(text)
            if "Makefile" in words or any(map(self._names_script, words)):
                return True
            started = {word.removesuffix(".py") for word in words if word.endswith(".py")}
            for name in (links.imported_words(text) | started) - modules - self._idle_modules:
                modules.add(name)
                found += self._modules(name)
        self._idle_modules |= modules
        return False

    def _modules(self, name: str) -> Sequence[str]:
        return [*self._workspace.named(f"{name}.py"), *self._packages.get(name, ())]

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._workspace.named("__init__.py"):
            found.setdefault(files.stem(path), []).append(path)
        return found
