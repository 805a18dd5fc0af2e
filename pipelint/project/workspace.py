"""The files of one project as an evaluator asks for them: found, read and lowered once, on demand."""

from __future__ import annotations

import copy
import os
import re
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from pipelint import languages
from pipelint.index.facts import Facts
from pipelint.index.tree import Index
from pipelint.languages import definitions, linking, writes
from pipelint.languages.passages import Passages
from pipelint.model import FILE_SPACE, HOLE, PipelintError, Span
from pipelint.project import files
from pipelint.project.gitignore import upwards
from pipelint.project.walk import Listing, listing
from pipelint.sites import tools
from pipelint.text.searching import occurrences
from pipelint.text.views import Document

if TYPE_CHECKING:
    from pipelint.flow.ir import Module

Result = TypeVar("Result")

_MOST_KEPT = 32 * 2**20  # characters of the files that were only searched
_LARGEST_SEARCHED = 4 * 2**20


class Workspace:
    """With no root, there are only the texts that it is given. Paths are absolute.

    `tree` is the folder, at or around the root, in which other code may use what the project defines.
    """

    def __init__(self, root: str, tree: str = "") -> None:
        self.root, self.index = root, Index(root and (tree or root))
        self.paths: list[str] = []  # by their number in the offsets of the run
        self.troubles: dict[str, str] = {}
        self.given: dict[str, str] = {}  # which win over the files on disk
        self.runs: dict[Hashable, Any] | None = None  # of its last analysis, where an editor keeps them
        self.is_trial = False
        self.searched: set[str] = set()  # the words that were looked for in all files
        self._numbers: dict[str, int] = {}
        self._texts: dict[str, str | None] = {}
        self._kept = 0
        self._passages: dict[str, Passages] = {}
        self._facts: dict[str, Facts] = {}
        self._derived: dict[str, dict[Hashable, Any]] = {}
        self._modules: dict[tuple[str, str], Module | None] = {}
        self._found: dict[tuple[str, ...], str | None] = {}
        self._defining: dict[tuple[str, str], str | None] = {}
        self._with_method: dict[str, list[str]] = {}
        self._changes: dict[
            tuple[str, str | None], dict[str, list[tuple[str, Span]]]
        ] = {}  # by their channel
        self._included: dict[str, list[str]] = {}
        self._listed: list[Listing] = []  # at most one, shared with its copies
        self._languages: dict[str, str | None] = {}  # of the files whose start had to tell
        self._by_name: dict[str, list[str]] = {}
        self._by_language: dict[str | None, list[str]] = {}

    def changed(self, texts: Mapping[str, str], is_trial: bool = False) -> Workspace:
        """The same files with these texts. Each keeps its place in the offsets.

        A trial keeps the old modules, and only shows whether an analysis of it would run anything new.
        """
        other = copy.copy(self)
        different = {path for path, text in texts.items() if self.given.get(path) != text}
        other.given, other.troubles, other.searched = {**self.given, **texts}, {}, set()
        other.is_trial |= is_trial
        other._with_method, other._included, other._changes, other._defining = {}, {}, {}, {}
        other._passages = {path: known for path, known in self._passages.items() if path not in different}
        other._facts = {path: known for path, known in self._facts.items() if path not in different}
        other._derived = {path: known for path, known in self._derived.items() if path not in different}
        other._modules = {
            key: module
            for key, module in self._modules.items()
            if module and (is_trial or key[0] not in different)
        }
        return other

    def text(self, path: str) -> str | None:
        if path in self.given:
            return self.given[path]
        if path in self._texts:
            return self._texts[path]
        text = None
        with suppress(PipelintError):
            text = files.read(path, lambda data: True) if self.root else None
        self._kept += len(text or "")
        if self._kept < _MOST_KEPT or path in self._numbers:
            self._texts[path] = text
        return text

    def holding(self, word: str) -> list[str]:
        """The files of the whole tree that have these characters."""
        self.searched.add(word)
        given = [path for path, text in self.given.items() if word in text]
        return [*given, *(path for path in self.index.holding(word) if path not in self.given)]

    def passages(self, path: str) -> Passages:
        if path not in self._passages:
            text = self.index.text(path) if (text := self.text(path)) is None else text
            self._passages[path] = Passages(path, text, self.language(path))
        return self._passages[path]

    def facts(self, path: str) -> Facts:
        if path not in self._facts:
            self._facts[path] = Facts(self.passages(path))
        return self._facts[path]

    def derived(self, path: str, key: Hashable, search: Callable[[], Result]) -> Result:
        """What a search of one file finds, which holds until the file is edited."""
        known: dict[Hashable, Result] = self._derived.setdefault(path, {})
        if key not in known:
            known[key] = search()
        return known[key]

    def base(self, path: str) -> int:
        if path not in self._numbers:
            self._numbers[path] = len(self.paths)
            self.paths.append(path)
        return self._numbers[path] * FILE_SPACE

    def path_at(self, offset: int) -> str:
        return self.paths[offset // FILE_SPACE]

    def text_at(self, span: Span) -> str:
        return (self.text(self.path_at(span.start)) or "")[span.start % FILE_SPACE : span.end % FILE_SPACE]

    def language(self, path: str) -> str | None:
        found = languages.language_of(path)
        if found or "." in os.path.basename(path).removesuffix(".in") or path in self.given:
            return found or (languages.language_of(path, self.given[path]) if path in self.given else None)
        if path not in self._languages:
            self._languages[path] = languages.language_of(path, files.head(path, languages.HEAD))
        return self._languages[path]

    def module(self, path: str, language: str) -> Module | None:
        if (path, language) not in self._modules:
            base, text = self.base(path), self.text(path)
            self._modules[path, language] = None
            try:
                if text is not None:
                    configurations = self.configurations(path) if language == languages.TESTS else ()
                    self._modules[path, language] = languages.lower(
                        language, Document(text, base), path, configurations
                    )
            except PipelintError as error:
                self.troubles[path] = str(error)
            except RecursionError:
                self.troubles[path] = "it is nested too deep"
        return self._modules[path, language]

    def lowered(self, path: str) -> list[str]:
        """The languages in which a file has been read."""
        return [language for known, language in self._modules if known == path]

    def configurations(self, test: str) -> list[str]:
        return lit_configurations(os.path.dirname(test), self.root, self._found) if self.root else []

    @property
    def listing(self) -> Listing:
        if not self._listed:
            self._listed.append(listing(self.root))
            for path in dict.fromkeys([*self._listed[0].paths, *self.given]):
                self._by_name.setdefault(os.path.basename(path).removesuffix(".in"), []).append(path)
        return self._listed[0]

    @property
    def every_path(self) -> Collection[str]:
        return dict.fromkeys([*self.listing.paths, *self.given])

    def named(self, name: str) -> Sequence[str]:
        """The files of this name in any folder, and the templates for them."""
        return self._by_name.get(name, ()) if self.listing else ()

    def files(self, *wanted: str) -> Iterator[tuple[str, str]]:
        """Those in these languages, each with its text."""
        if self.listing and not self._by_language:
            for path in self.every_path:
                self._by_language.setdefault(self.language(path), []).append(path)
        for path in (path for language in wanted for path in self._by_language.get(language, ())):
            if (text := self.text(path)) and len(text) < _LARGEST_SEARCHED:
                yield path, text

    def _top(self, folder: str) -> str:
        """How far a folder's code is followed. Code outside the project is run only to see what it uses."""
        return self.root if files.is_within(folder, self.root) else self.index.top

    def _exists(self, path: str, top: str) -> bool:
        if path in self.given:
            return True
        return (
            bool(top)
            and os.path.isfile(path)
            and files.is_within(os.path.realpath(path), os.path.realpath(top))
        )

    def find(self, name: str, origin: str, anywhere: bool = True) -> str | None:
        """Only the end of a name need be known: `$ROOT/tools/x.sh` is the nearest file whose path ends so."""
        key = name, os.path.dirname(origin), str(anywhere)
        if key not in self._found:
            self._found[key] = self._search(name, os.path.dirname(origin), anywhere)
        return self._found[key]

    def _search(self, name: str, folder: str, anywhere: bool) -> str | None:
        head, hole, tail = name.rpartition(HOLE)
        if (
            not tail.strip("/")
            or (hole and not tail.startswith("/") and head)
            or len(tail) > 300
            or "\n" in tail
        ):
            return None
        tail = tail.lstrip("/") if hole else tail
        for parent in upwards(folder):
            for path in (os.path.normpath(os.path.join(parent, tail + suffix)) for suffix in ("", ".in")):
                if self._exists(path, self._top(folder)):
                    return path
            if not files.is_within(os.path.dirname(parent), self._top(folder) or folder) or (
                tail.startswith("./") and not hole
            ):
                break
        if not anywhere or os.path.isabs(tail):
            return None
        ending = os.sep + os.path.normpath(re.sub(r"^(?:\.\.?/)+", "", tail))
        named = self.named(os.path.basename(ending))
        found = [path for path in named if path.removesuffix(".in").endswith(ending)]
        shared = sorted(((len(os.path.commonpath([path, folder])), path) for path in found), reverse=True)
        return shared[0][1] if shared and (len(shared) == 1 or shared[0][0] > shared[1][0]) else None

    def included(self, name: str, origin: Span, language: str) -> Module | None:
        path = self.find(name, self.path_at(origin.start), anywhere=not linking.is_in_any_folder(name))
        return self.module(path, language) if path else None

    def program(self, word: str, origin: Span) -> Module | None:
        start = self.path_at(origin.start)
        may_be_moved = (word.count("/") > 1 or HOLE in word) and not tools.program(word)
        path = self.find(word, start) or (self.find(os.path.basename(word), start) if may_be_moved else None)
        language = self.language(path) if path and path != start and self._takes_arguments(path) else None
        return self.module(path, language) if path and language else None

    def _takes_arguments(self, path: str) -> bool:
        sign = languages.record(self.language(path)).takes_arguments
        return sign is not None and sign in (self.text(path) or "")

    def may_be_started(self, path: str) -> bool:
        """Whether a command that names it can hand it any words."""
        return self._takes_arguments(path) or bool(languages.record(self.language(path)).set_by_command)

    def imported(self, path: str, origin: Span) -> Module | None:
        start, is_relative = self.path_at(origin.start), path.startswith(".")
        language = self.language(start) or ""
        record = languages.record(language)
        if not is_relative and path.partition("/")[0] in record.library:
            return None
        for name in (form.format(path) for form in record.module_files):
            beside = os.path.normpath(os.path.join(os.path.dirname(start), name))
            found = beside if is_relative else self.find(name, start)
            if found and found != start and self._exists(found, self._top(start)):
                return self.module(found, language)
        return None

    def defining(self, name: str, origin: Span) -> Module | None:
        start = self.path_at(origin.start)
        language = self.language(start) or ""
        if language not in definitions.LANGUAGES or not re.fullmatch(r"\w+", name):
            return None
        if (key := (name, start)) not in self._defining:
            near = [(p, self.text(p) or "") for p in self._headers(start)]
            found = definitions.defining(language, name, near)
            is_open = definitions.needs_no_header(language, name, self.text(start) or "")
            if not found and (is_open or any(any(occurrences(name, text)) for _, text in near)):
                found = [p for p in definitions.defining(language, name, self.files(language)) if p != start]
            beside = [path for path in found if os.path.dirname(path) == os.path.dirname(start)]
            self._defining[key] = next((paths[0] for paths in (found, beside) if len(paths) == 1), None)
        path = self._defining[key]
        return self.module(path, language) if path else None

    def _headers(self, start: str) -> list[str]:
        if start not in self._included:
            found = [start]
            for path in found:
                for name in (
                    definitions.own_headers(self.language(start), self.text(path) or "")
                    if len(found) < 200
                    else ()
                ):
                    if (header := self.find(name, path)) and header not in found:
                        found.append(header)
            self._included[start] = found[1:]
        return self._included[start]

    def is_open_to_changes(self, origin: Span) -> bool:
        home = self.path_at(origin.start)
        return writes.channel(home, self.language(home)) is not None

    def change(self, name: str, origin: Span) -> Span | None:
        own = self.language(home := self.path_at(origin.start))
        channel = writes.channel(home, own) or ""
        if (channel, own) not in self._changes:
            found = self._changes[channel, own] = {}
            for path, text in self.files(*languages.STARTERS):
                if writes.may_change(channel, own, text, language := self.language(path)):
                    for changed, span in writes.changes(
                        channel, own, self.facts(path).code, language
                    ).items():
                        found.setdefault(changed, []).append((path, span))
        places = (place for place in self._changes[channel, own].get(name, ()) if place[0] != home)
        return next(
            (Span(self.base(path) + start, self.base(path) + end) for path, (start, end) in places), None
        )

    def with_method(self, name: str, origin: Span, most: int) -> list[Module]:
        language = self.language(self.path_at(origin.start)) or ""
        common = languages.record(language).methods
        if common is None or name in common:
            return []
        if name not in self._with_method:
            holding = (path for path, text in self.files(language) if name in text)
            self._with_method[name] = [path for path in holding if name in self.facts(path).methods]
        return list(islice(filter(None, (self.module(p, language) for p in self._with_method[name])), most))


def lit_configurations(folder: str, root: str, known: dict[tuple[str, ...], str | None]) -> list[str]:
    """Those that hold in a folder, the outermost first. `known` remembers what each folder has."""
    found: list[str] = []
    for parent in upwards(folder):
        if ("lit", parent) not in known:
            paths = (os.path.join(parent, name) for name in languages.LIT_CONFIGURATIONS)
            known["lit", parent] = next(filter(os.path.isfile, paths), None)
        found += filter(None, [known["lit", parent]])
        if parent == root or not files.is_within(parent, root):
            break
    return found[::-1]
