"""The releases for which a source file is compiled at all: CMake may pick it, or a guarded `#include`."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from pipelint.flow import ir
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.protocols import NoFiles, Observer
from pipelint.flow.releases import EVERY
from pipelint.languages.pass_api import Picked
from pipelint.model import HOLE, Span
from pipelint.project import files
from pipelint.project.analysis import Analysis
from pipelint.project.gitignore import upwards
from pipelint.project.links import stem
from pipelint.project.workspace import Workspace
from pipelint.sites.sequences import When, when

_LISTFILE = "CMakeLists.txt"
_COMPILED = (".c", ".cc", ".cpp", ".cxx")
_MAY_TEST = re.compile(r"(?i)(?:if ?\(|\$<)[^)]{0,200}(?:llvm|clang|pm|manager)")
_SOURCE = re.compile(r"(?<![\w.+-])[\w.+-]+\.c(?:c|pp|xx)?\b")
_OUTLIVES = re.compile(r"PARENT_SCOPE|CACHE|(?i:\b(?:option|macro|find_package|include)\s*\()")
_OF_RELEASE = re.compile(
    r"(?i)(?:llvm|clang|mlir)\w*?(?:ver|major|[0-9]|_(?:[gl][et]|new|old))|_pm\b|newpm|manager"
)
_READS_FILES = re.compile(r"(?i)(?:add_subdirectory|include|find_package)\s*\(")
_MOST_INCLUDERS = 20
_Mention = tuple[str, str, When, bool]  # the folder of the file, the name in it, and whether it takes it out


class _Build(NoFiles):
    """The parts of a CMake build that may decide on some source files. Most of it only describes targets."""

    def __init__(self, workspace: Workspace, sources: Collection[str]) -> None:
        self._workspace, self._sources = workspace, sources
        self._names = {os.path.basename(path) for path in sources}
        self._functions: dict[tuple[str, bool], bool] = {}

    def _may_decide(self, code: str, is_given_release: bool = False) -> bool:
        """Whether it names one of the files, or may leave a test of the release behind for other code."""
        if not self._names.isdisjoint(_SOURCE.findall(code)):
            return True
        return bool(_OUTLIVES.search(code) and (is_given_release or _OF_RELEASE.search(code)))

    def runs(self, function: ir.Function, arguments: str) -> bool:
        key = function.source, _OF_RELEASE.search(arguments) is not None
        if key not in self._functions:
            self._functions[key] = self._may_decide(*key) or _READS_FILES.search(function.source) is not None
        return self._functions[key] or function.scoping is ir.Scoping.MACRO

    def included(self, name: str, origin: Span, language: str) -> ir.Module | None:
        if name.endswith(f"/{_LISTFILE}"):
            path = self._workspace.find(name, self._workspace.path_at(origin.start), anywhere=False)
            if path is None or os.path.dirname(path) not in self._folders:
                return None
        return self._workspace.included(name, origin, language)

    @cached_property
    def _folders(self) -> set[str]:
        deciding = (path for path, text in self._workspace.files("cmake") if self._may_decide(text))
        return {folder for path in (*self._sources, *deciding) for folder in upwards(os.path.dirname(path))}


class _Mentions(Observer):
    def __init__(self, workspace: Workspace, build: _Build) -> None:
        self._workspace, self._build = workspace, build
        self.by_name: dict[str, list[_Mention]] = {}

    def skips(self, function: ir.Function, call: Span) -> bool:
        return not self._build.runs(function, self._workspace.text_at(call))

    def watched(self, evaluator: Evaluator, watched: ir.Watched) -> None:
        if isinstance(picked := watched.subject, Picked):
            folder, reach = (
                os.path.dirname(self._workspace.path_at(picked.span.start)),
                when(evaluator, picked.span),
            )
            for name in picked.names:
                mention = folder, name.rstrip("/"), reach, picked.removes
                self.by_name.setdefault(os.path.basename(mention[1]), []).append(mention)


def _either(whens: list[When]) -> When:
    """With none, there is nothing to keep a release away."""
    if not whens:
        return When()
    sure = frozenset().union(*(each.releases for each in whens if not each.doubt))
    doubts = [each for each in whens if each.doubt and each.releases - sure]
    return When(sure.union(*(each.releases for each in doubts)), doubts[0].doubt if doubts else None)


class Picking:
    def __init__(self, analysis: Analysis, paths: Collection[str]) -> None:
        """`paths` are the files that it will be asked about, apart from those that include them."""
        self._analysis, self._workspace = analysis, analysis.workspace
        self._paths = paths
        self._including: dict[str, list[str]] = {}
        self._whens: dict[str, When] = {}
        self._runs: dict[str, _Mentions] = {}

    def when(self, path: str) -> When:
        if path not in self._whens:
            self._whens[path] = When()  # for files that include each other
            language = self._workspace.language(path)
            if self._workspace.root and language == "cpp" and path.endswith(_COMPILED):
                self._whens[path] = self._by_cmake(path)
            elif self._workspace.root and language in ("cpp", "rust"):
                self._whens[path] = self._by_includers(path, language)
        return self._whens[path]

    @cached_property
    def _build(self) -> _Build:
        found = dict.fromkeys(self._paths)
        pending = list(found)
        for path in pending:
            if not path.endswith(_COMPILED):
                new = [includer for includer in self._includers(path) if includer not in found]
                found |= dict.fromkeys(new)
                pending += new
        return _Build(self._workspace, found)

    def _mentions(self, path: str, language: str) -> dict[str, list[_Mention]]:
        if path not in self._runs:
            self._runs[path] = _Mentions(self._workspace, self._build)
            loader = self._build if language == "cmake" else self._workspace
            self._analysis.run(Evaluator(loader, self._runs[path]), path, language)
        return self._runs[path].by_name

    def _by_cmake(self, path: str) -> When:
        root = self._workspace.root
        folders = [folder for folder in upwards(os.path.dirname(path)) if files.is_within(folder, root)]
        texts = {file: self._workspace.text(file) for file in (os.path.join(f, _LISTFILE) for f in folders)}
        listfiles = [file for file, text in texts.items() if text]
        name = os.path.basename(path)
        naming = [text for text in self._testing if name in text]
        if not listfiles or not (naming or any(_MAY_TEST.search(texts[file] or "") for file in listfiles)):
            return When()
        for listfile in reversed(listfiles):  # the outermost may lead here in a way that is not followed
            mentions = self._mentions(listfile, "cmake")
            if found := [m for m in mentions.get(name, ()) if _names(m, path)]:
                kept = _either([reach for _, _, reach, removes in found if not removes])
                taken = [reach for _, _, reach, removes in found if removes and reach.releases != EVERY]
                return When(kept.releases.difference(*(each.releases for each in taken)), kept.doubt)
        mentions = self._mentions(listfiles[-1], "cmake")
        for folder in folders:  # its files may be globbed
            if found := [m for m in mentions.get(os.path.basename(folder), ()) if _names(m, folder)]:
                return _either([reach for _, _, reach, _ in found])
        return When()

    @cached_property
    def _testing(self) -> list[str]:
        return [text for _, text in self._workspace.files("cmake") if _MAY_TEST.search(text)]

    def _by_includers(self, path: str, language: str) -> When:
        name = os.path.basename(path) if language == "cpp" else stem(path)
        whens = []
        for includer in self._includers(path):
            found = self._mentions(includer, language).get(name, ())
            whens += [reach.within(self.when(includer)) for _, _, reach, _ in found] or [When()]
        return _either(whens)

    def _includers(self, path: str) -> list[str]:
        """None at all for a file that very many include."""
        if path not in self._including:
            language = self._workspace.language(path) or ""
            name = os.path.basename(path) if language == "cpp" else stem(path)
            found = list(self._naming(name, language))
            self._including[path] = found if len(found) <= _MOST_INCLUDERS else []
        return self._including[path]

    def _naming(self, name: str, language: str) -> Iterator[str]:
        pattern = (
            rf'#\s*include\s*["<](?:[^">\n]*/)?{re.escape(name)}[">]'
            if language == "cpp"
            else rf"\bmod {re.escape(name)};"
        )
        return (
            path
            for path, text in self._workspace.files(language)
            if name in text and re.search(pattern, text)
        )


def _names(mention: _Mention, path: str) -> bool:
    """A name may be relative to its file, or to a variable whose value is not known."""
    folder, name, *_ = mention
    _, hole, tail = re.sub(r"\$\{[^{}]*\}", HOLE, name).rpartition(HOLE)
    if hole:
        return path.endswith(os.path.normpath(f"/{tail.lstrip('/')}"))
    return path == os.path.normpath(os.path.join(folder, tail)) or (
        files.is_within(path, folder) and "/" in tail and path.endswith(os.path.normpath(f"/{tail}"))
    )
