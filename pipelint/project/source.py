"""Texts with the sites that are in them. All that is concluded is a pure function of one of these."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from pipelint import judge, languages
from pipelint.judge.lost_names import RULE, LostNames
from pipelint.languages import converter, signs
from pipelint.languages.compiled import registrations
from pipelint.languages.lit_directives import Directive, directives, names_passes
from pipelint.languages.pass_api import NATIVE, api_names, uses_api
from pipelint.languages.passages import IR_ENDINGS, Passages
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.library import Library
from pipelint.model import (
    FILE_SPACE,
    HOLE,
    Change,
    Command,
    Context,
    Edit,
    PipelintError,
    Release,
    Site,
    Span,
    Splice,
    Tool,
    Unknown,
    Unwritable,
    apply_changes,
)
from pipelint.project.settings import Settings, parse_releases
from pipelint.project.workspace import Workspace, lit_configurations
from pipelint.sites import plain_tests

if TYPE_CHECKING:
    from pipelint.project.analysis import Analysis
    from pipelint.project.build_conditions import BuildConditions
    from pipelint.project.plugins import Built
    from pipelint.sites.sequences import PassSequence

PIPELINE = "<pipeline>"
"""The path of a text that is one pipeline and nothing else."""

STDIN = "-"
"""The path of a text that has no name."""


_STACK = 10_000


class Source:
    """One text whose sites are all its own. Its offsets are those of the run."""

    analysis: Analysis | None = None
    sequences: Sequence[PassSequence] = ()
    plugins: Sequence[Built] = ()  # the legacy ones that its files have a part in
    misnaming: Sequence[str] = ()  # the files that may spell what a release lacks of today's pass API
    suspected: Sequence[str] = ()  # the files that may spell a lost name which no site accounts for
    selected: Collection[str] = ()  # of a project: the absolute paths of the files that the user asked for

    def __init__(
        self, path: str, text: str, settings: Settings, sites: Sequence[Site], clean: int = 0
    ) -> None:
        self.path, self.text, self.settings, self.sites = path, text, settings, sites
        self.clean = (
            clean  # sites that were left out, since they are whole and there is nothing to say of them
        )

    def file_at(self, offset: int) -> tuple[str, str]:
        """Its path as the user would write it, and its text."""
        return self.path, self.text

    def text_of(self, path: str) -> str:
        return self.text

    def is_selected(self, offset: int) -> bool:
        """Whether the user asked for the file, which only then may be written."""
        return True

    def concerns(self, site: Site, span: Span) -> bool:
        return self.is_selected(span.start) or any(self.is_selected(call.start) for call in site.route)

    def retyped(self, text: str) -> Source:
        """With another text for its own file."""
        return scan(self.path, text, self.settings)


class Sources(Source):
    """The selected files of a project, with all that they lead to. `path` and `text` are of the first."""

    analysis: Analysis

    def __init__(
        self, analysis: Analysis, settings: Settings, shown: Mapping[str, str], callers: Sequence[str]
    ) -> None:
        self.analysis, self.settings, self.shown, self.clean = analysis, settings, shown, 0
        self.workspace, self.selected = analysis.workspace, shown
        if callers:
            from pipelint.project.sequences import sequences

            self.sequences = sequences(analysis, self.conditions, callers)
        self.path, self.text = self.file_at(0) if self.workspace.paths else ("", "")

    @cached_property
    def conditions(self) -> BuildConditions:
        from pipelint.project.build_conditions import BuildConditions

        return BuildConditions(self.analysis)

    @cached_property
    def sites(self) -> Sequence[Site]:  # type: ignore[override]
        from pipelint.sites.converted import converted
        from pipelint.sites.variants import spelled

        own = (
            site
            for site in self.analysis.sites
            if any(self.is_selected(span.start) for span in site.route)
            or any(self.is_selected(span.start) for span in spelled(site))
        )
        found = cache(lambda pattern, number: re.findall(pattern, self.file_at(number * FILE_SPACE)[1]))

        def is_chosen(site: Site) -> bool:
            pattern = signs.CHOOSES.get(site.command.tool)
            spans = (site.route[-1], *spelled(site)) if pattern else ()
            return any(found(pattern, span.start // FILE_SPACE) for span in spans)

        def with_compiler(site: Site) -> Site:
            """Flags that no command is seen to take are for the releases of clang that their file names."""
            tool, words, context = site.command
            is_list = tool is Tool.CLANG and not words[0].strip(HOLE)
            majors = found(signs.NUMBERED_CLANG, site.route[-1].start // FILE_SPACE) if is_list else ()
            if named := tuple(sorted({Release(int(major)) for major in majors})):
                context = context._replace(release=named[-1], named=named if named[1:] else ())
            return site._replace(command=Command(tool, words, context)) if named else site

        own = (with_compiler(site) for site in own if not is_chosen(site))
        table = cache(lambda number: converter.entries(self.file_at(number * FILE_SPACE)[1]))
        return [
            converted(site, table(site.converter.start // FILE_SPACE)) if site.converter else site
            for site in own
        ]

    def file_at(self, offset: int) -> tuple[str, str]:
        path = self.workspace.paths[offset // FILE_SPACE]
        return self.shown.get(path) or os.path.relpath(path), self.workspace.text(path) or ""

    def text_of(self, path: str) -> str:
        return self.workspace.text(os.path.abspath(path)) or self.text

    def is_selected(self, offset: int) -> bool:
        path = self.workspace.paths[offset // FILE_SPACE]
        return path in self.shown or path in self.settings.also_given

    def retyped(self, text: str) -> Source:
        return scan(self.path, text, self.settings, self.workspace)


class Waiting(NamedTuple):
    """Why a text is to be evaluated with the rest of its project."""

    is_seed: bool = False
    is_test: bool = False
    calls_api: bool = False
    registers: bool = False
    misnames: bool = False  # with none of the five, it only spells a lost name


def may_matter(path: str, data: bytes) -> bool:
    """False for IR with no directive, of which a tree may have a great deal."""
    return not path.endswith(IR_ENDINGS) or any(sign in data for sign in (b"RUN:", b"pass", b"pipeli"))


def alone(
    path: str, absolute: str, text: str, settings: Settings, root: str, for_findings: bool = False
) -> Source | Waiting:
    """The sites of a text, if it needs no evaluator.

    `for_findings` lets it leave out sites of which the rules have nothing to say.
    """
    if path == PIPELINE:
        from pipelint.project import pasted

        return Source(path, text, settings, [pasted.flags(text) or Site(_pipeline(text), _Whole(text))])
    language = languages.language_of(path, text)
    listed = directives(text, path)
    misnames = language == NATIVE and _misnames(text, settings)
    if language and (misnames or signs.may_hold_sites(text, settings.wrappers)):
        waiting = Waiting(
            _is_seed(language, text, settings),
            bool(listed),
            _calls_api(language, text, settings),
            language == NATIVE and registrations.is_legacy(text),
            misnames,
        )
        if any(waiting._replace(is_test=False)) or "registerModuleAnalyses" in text:
            return waiting
    if names_passes(text, path):
        return Waiting(is_test=True)
    # Whether some other file's site accounts for a word can be told only with the project around it.
    if not path.endswith(IR_ENDINGS) and _spells_lost_name(Passages(path, text, language), settings):
        return Waiting(is_test=bool(listed))
    if not listed:
        return Source(path, text, settings, [])
    if root and _needs_project(listed, absolute, root):
        return Waiting(is_test=True)
    unusual = "\n".join([each.text for each in listed if not plain_tests.is_plain(each.text)])
    is_suspect = bool(unusual) and _spells_lost_name(Passages(path, text, language), settings, unusual)
    is_clean = partial(judge.is_clean, settings.releases, settings.library)
    found = plain_tests.sites(
        text, listed, settings.wrappers, is_clean if for_findings and not is_suspect else None
    )
    if found is None:
        return Waiting(is_test=True)
    source = Source(path, text, settings, *found)
    source.suspected = [path] * is_suspect
    return source


def _spells_lost_name(file: Passages, settings: Settings, searched: str | None = None) -> bool:
    names = LostNames(file, settings.releases, settings.library, lambda offset: False)
    return settings.reports(RULE) and any(names.findings(searched))


def _is_seed(language: str, text: str, settings: Settings) -> bool:
    """Whether a comment is in use can be told only with the project around its file."""
    has_comments = settings.reports("unused-suppression") and "pipelint:" in text
    return (
        has_comments
        or bool(_lost_options(text, settings))
        or signs.is_seed(language, text, settings.wrappers)
    )


def _lost_options(text: str, settings: Settings) -> set[str]:
    """Those that a text hands to LLVM through `-mllvm`."""
    names = re.findall(signs.MLLVM, text) if "-mllvm" in text else ()
    return {
        name
        for name in names
        if settings.releases[-1] not in (timeline.with_option(name) or settings.releases)
    }


def _calls_api(language: str, text: str, settings: Settings) -> bool:
    """Whether a file may hold a call of the legacy pass API, or a header of it that a release lacks."""
    if (names := api_names(language, text)) is None:
        return language != NATIVE and uses_api(language, text)
    from pipelint.llvm.catalog import api

    for name in names:
        if having := api.header(name):
            if not all(api.has(having, release) for release in settings.releases):
                return True
        elif not name.startswith(("create", "initialize", "llvm/")) or api.function(name.strip("( \t\r\n")):
            return True
    return False


def _misnames(text: str, settings: Settings) -> bool:
    from pipelint.ports.declared import mismatches

    return any(mismatches(text, settings.releases))


def _needs_project(listed: Sequence[Directive], absolute: str, root: str) -> bool:
    return signs.needs_configuration(listed, partial(_substitution_keys, os.path.dirname(absolute), root))


@lru_cache(maxsize=256)
def _substitution_keys(folder: str, root: str) -> signs.Substitutions | None:
    paths = lit_configurations(folder, root, _looked_up(root))
    return signs.substitutions([Workspace(root).text(path) or "" for path in paths])


@cache
def _looked_up(root: str) -> dict[tuple[str, ...], str | None]:
    return {}


def forget_configurations() -> None:
    """For a process that outlives a change to a lit configuration."""
    _looked_up.cache_clear()
    _substitution_keys.cache_clear()


def of_project(
    workspace: Workspace,
    settings: Settings,
    shown: Mapping[str, str],
    waiting: Mapping[str, Waiting],
    is_whole: bool,
) -> Sources:
    """`shown` has the selected files, each with its path as the user would write it."""
    from pipelint.project.analysis import analyse

    seeds = dict.fromkeys(path for path, waits in waiting.items() if waits.is_seed)
    tests = [path for path, waits in waiting.items() if waits.is_test]
    # A value that is built in many steps is worked out, located and written through as many frames.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _STACK))
    # Like the name of a wrapper, that of a lost option marks the commands that are worth evaluating.
    lost = {name for path in seeds for name in _lost_options(workspace.text(path) or "", settings)}
    analysis = analyse(workspace, (*settings.wrappers, *sorted(lost)), shown, seeds, tests, is_whole)
    found = Sources(analysis, settings, shown, [path for path, waits in waiting.items() if waits.calls_api])
    found.suspected = list(waiting)
    found.misnaming = [path for path, waits in waiting.items() if waits.misnames]
    if registering := [path for path, waits in waiting.items() if waits.registers]:
        from pipelint.project import plugins

        found.plugins = plugins.legacy_plugins(workspace, settings, registering)
        found.sequences = plugins.unmended(found.sequences, found.plugins, workspace, settings)
    return found


def scan(path: str, text: str, settings: Settings, workspace: Workspace | None = None) -> Source:
    """The sites that one text has a part in. Raises `PipelintError` if it may hold some and does not parse.

    Its file is the first of the workspace, so that an offset into its text is one of the run.
    """
    name = path
    if path == PIPELINE:
        from pipelint.project import pasted

        if (as_file := pasted.file_name(text)) and (
            command := _scanned(as_file, path, text, settings, None)
        ).sites:
            return command
    if path == STDIN and not text.startswith(("#!", "\ufeff#!")):
        name = languages.name_for(text)
    return _scanned(name, path, text, settings, workspace)


def _scanned(name: str, path: str, text: str, settings: Settings, workspace: Workspace | None) -> Source:
    """`name` tells its language, and `path` is what it is called."""
    absolute = os.path.abspath(name)
    found = alone(name, absolute, text, settings, workspace.root if workspace else "")
    if isinstance(found, Source):
        if found.sites or not (workspace and workspace.root and languages.language_of(name, text)):
            found.path = path
            return found
        found = Waiting()
    workspace = (workspace or Workspace("")).changed({absolute: text})
    workspace.base(absolute)
    source = of_project(workspace, settings, {absolute: path}, {absolute: found}, False)
    if absolute in workspace.troubles and any(found):
        raise PipelintError(workspace.troubles[absolute])
    return source


def of_pipeline(text: str, llvm: int | str | None) -> Source:
    """One pipeline under the default settings."""
    return Source(PIPELINE, text, _defaults(llvm), [Site(_pipeline(text), _Whole(text))])


@cache
def _defaults(llvm: int | str | None) -> Settings:
    return (
        Settings(Library()) if llvm is None else _defaults(None)._replace(releases=parse_releases(str(llvm)))
    )


def _pipeline(text: str) -> Command:
    from pipelint.mlir.syntax import looks_like_mlir

    if looks_like_mlir(text):  # as mlir-opt would run it: on the top module
        return Command(Tool.MLIR_PIPELINE, (text,), Context(level="module"))
    return Command(Tool.PIPELINE, (text,))


class _Whole:
    """The place of a pipeline that stands alone, where nothing needs quoting."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.extent = Span(0, len(text))

    def locate(self, word: int, span: Span | None = None) -> Span:
        return span or self.extent

    def unknown(self, word: int, offset: int) -> Unknown:
        return Unknown("it is a NUL character", Span(offset, offset + 1))

    def dashes(self, word: int) -> None:
        return None

    def write(self, changes: Sequence[Change]) -> list[Edit]:
        splices = [Edit(change.span, change.text) for change in changes if isinstance(change, Splice)]
        if len(splices) == len(changes):
            return splices
        words = apply_changes([self._text], changes)
        if len(words) != 1:
            raise Unwritable("it takes more flags than a pipeline alone can hold")
        return [Edit(self.extent, words[0])]
