"""Whether a script may come to a tool by itself. A text search tells, long before evaluation would."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from pipelint import languages
from pipelint.project import links
from pipelint.project.workspace import Workspace
from pipelint.sites import search

_RUNS = languages.SCRIPTS - {"markdown", "yaml", "toml", "dockerfile"} | {"python"}


class Leads:
    def __init__(self, workspace: Workspace, wrappers: tuple[str, ...]) -> None:
        self._workspace, self._wrappers = workspace, wrappers
        self._known: dict[str, bool] = {}
        self._words: dict[str, bool] = {}

    def from_text(self, script: str) -> bool:
        """Whether it names a file that leads to a tool."""
        return any(map(self._from_word, links.file_words(script)))

    def _from_word(self, word: str) -> bool:
        if word not in self._words:
            self._words[word] = any(map(self.from_file, self._named(word)))
        return self._words[word]

    def from_file(self, start: str) -> bool:
        """Whether it names a tool, or a file that does, and so on."""
        if start in self._known:
            return self._known[start]
        found, seen = [start], {start}
        for path in found:
            text, language = self._workspace.text(path) or "", self._workspace.language(path) or "shell"
            if self._known.get(path) or search.is_seed(language, text, self._wrappers):
                self._known[start] = self._known[path] = True
                return True
            named = [other for word in links.file_words(text) for other in self._named(word)]
            for other in (*named, *(self._imported(text) if language == "python" else ())):
                if other not in seen and self._known.get(other) is not False:
                    seen.add(other)
                    found.append(other)
        self._known |= dict.fromkeys(found, False)
        return False

    def _named(self, word: str) -> list[str]:
        return [path for path in self._workspace.named(word) if self._workspace.language(path) in _RUNS]

    def _imported(self, text: str) -> Iterator[str]:
        for word in links.imported_words(text):
            yield from self._workspace.named(f"{word}.py")
            yield from self._packages.get(word, ())

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._workspace.named("__init__.py"):
            found.setdefault(links.stem(path), []).append(path)
        return found
