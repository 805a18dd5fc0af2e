"""The code that may get at a definition without spelling its name, so that no search can find the use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from pipelint.flow import names
from pipelint.flow.ir import COMMAND
from pipelint.flow.scopes import Scope
from pipelint.languages import linking, reflection
from pipelint.languages.passages import Passage, line_at
from pipelint.languages.reflection import Nameless
from pipelint.model import Span, local
from pipelint.project.analysis import Unit
from pipelint.project.workspace import Workspace
from pipelint.text.searching import occurrences

Place = tuple[int, str]  # an offset of the run, and how the code there is called in a message


class NamelessUses:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # Many definitions share a file, a file's name or a language.
        self._signs, self._includers = cache(self._signs_in), cache(self._including_any)
        self._importers, self.of_file = cache(self._importing), cache(self._reading)

    def of_local(self, function: Span) -> Iterator[Place]:
        return self._places("", self._workspace.path_at(function.start), local(function))

    def of_member(self, name: str, home: str) -> Iterator[Place]:
        """For what a module or a class of a program holds."""
        for path in (home, *self._importers(linking.stem(home), self._workspace.language(home))):
            yield from self._places(name, path)

    def of_enum(self, name: str, home: str) -> Iterator[Place]:
        workspace = self._workspace
        is_enum = reflection.is_enum(name, workspace.passages(home).code)
        for path in workspace.holding(name) if is_enum else ():
            for offset in reflection.lookups(name, workspace.passages(path).code):
                yield workspace.base(path) + offset, f"the lookup in `{name}`"

    def of_script(self, name: str, scope: Scope, home: str, unit: Unit) -> Iterator[Place]:
        workspace, uses = self._workspace, unit.evaluator.uses
        paths = [workspace.paths[number] for number in sorted(unit.numbers)]
        is_function = COMMAND + name in scope.outermost.slots
        for path in dict.fromkeys([*paths, *self._includers(workspace.language(home) or "shell")]):
            if found := dict(self._places(name, path, None, is_function)):
                # A function that nothing calls reads nothing.
                idle = uses.functions.keys() - uses.entered
                offsets = names.outside(sorted(found), [*uses.names.read[names.ANY], *idle])
                yield from ((offset, found[offset]) for offset in offsets)

    def _places(
        self, name: str, path: str, function: Span | None = None, calls: bool = False
    ) -> Iterator[Place]:
        text, base = self._workspace.passages(path).text, self._workspace.base(path)
        for sign in (sign for sign in self._signs(path, function, calls) if sign.may_mean(name)):
            spelled = text[sign.span.start : sign.span.end].strip().removesuffix("(")
            yield base + sign.span.end - 1, "the computed name" if "$" in spelled else f"`{spelled}`"

    def _signs_in(self, path: str, function: Span | None, calls: bool) -> list[Nameless]:
        file = self._workspace.passages(path)
        found = [*reflection.nameless_reads(file.language, file.code, function)]
        found += reflection.nameless_calls(file.language, file.code) if calls else ()
        # A script expands the variables in its strings, and YAML's strings are scripts.
        return [
            sign
            for sign in found
            if file.at(sign.span.start) is Passage.CODE
            or (not file.is_document and (file.language == "yaml" or "$" in file.text[slice(*sign.span)]))
        ]

    def _including_any(self, language: str) -> list[str]:
        texts = self._workspace.files(language)
        return [path for path, text in texts if reflection.INCLUDES_ANY.search(text)]

    def _importing(self, module: str, language: str | None) -> Sequence[str]:
        """Those with a sign. Only Python can look into another file's variables."""
        workspace = self._workspace
        holding = workspace.holding(module) if language == "python" else ()
        paths = (
            path
            for path in holding
            if workspace.language(path) == language and self._signs(path, None, False)
        )
        return [path for path in paths if any(occurrences(module, workspace.passages(path).code))]

    def _reading(self, name: str) -> Place | None:
        """Where the text of a file of this name is read, as `sed` does, and not run."""
        for path in self._workspace.holding(name):
            file = self._workspace.passages(path)
            for start, _ in occurrences(name, file.text) if not file.is_document else ():
                sign = reflection.READS_FILE.search(file.text, *line_at(file.text, start))
                if sign and file.at(start) is not Passage.COMMENT:
                    return self._workspace.base(path) + start, f"`{sign[0].strip(' (')}` of {name}"
        return None
