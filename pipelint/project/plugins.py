"""The plugins of a project: the passes that each has and lacks, and its port."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pipelint.languages import builds
from pipelint.languages.compiled import registrations, unported
from pipelint.languages.compiled.registrations import ENTRY, HOOK, Source
from pipelint.languages.linking import LISTFILE, stem
from pipelint.llvm.catalog.library import NEWEST, Library
from pipelint.llvm.catalog.plugins import FIRST_PORT, Loadable, Offer, Plugins
from pipelint.model import Edit, Release, Span, Unwritable, in_file, starts_within
from pipelint.project.libraries import Builds
from pipelint.project.settings import Settings
from pipelint.project.workspace import Workspace
from pipelint.text.searching import occurrences, united
from pipelint.text.statements import Page

if TYPE_CHECKING:
    from pipelint.languages.cmake.targets import Kind
    from pipelint.languages.compiled.classes import Unit
    from pipelint.ports.plugins.library import PluginPort, Registered
    from pipelint.sites.sequences import PassSequence


class Built:
    """One library. `optional` are those of its files that the build may leave out, or put elsewhere."""

    def __init__(self, project: OwnPlugins, name: str, folder: str, kind: Kind) -> None:
        self.name, self.folder, self._project, self._kind = name, folder, project, kind
        self.sources: dict[str, Source] = {}  # the files that register something
        self.optional: set[str] = set()
        self._ports: dict[Sequence[Release], PluginPort | str] = {}

    def has(self, word: str) -> bool:
        return any(word in source.text and word in source.code for source in self.sources.values())

    @cached_property
    def passes(self) -> list[Registered]:
        """Those that the new manager has in no form."""
        from pipelint.ports.plugins.library import Registered

        found, named = [], unported.counterparts(self.sources.values())
        for name, (path, line, of_class, _) in unported.passes(self.sources).items():
            unit = self._project.unit(path)
            word = registrations.registering_word(unit.text, line)
            is_ported = named.get(name) or self._project.library.is_declared(name)
            if word and not (is_ported or unit.tests_release(word.start)):
                found.append(Registered(name, of_class.rpartition("::")[2].strip(), unit, word))
        return found

    @cached_property
    def hooks(self) -> list[tuple[str, Span]]:
        units = (self._project.unit(path) for path, source in self.sources.items() if HOOK in source.text)
        found = [
            (unit.path, Span(node.start_byte, node.end_byte)) for unit in units for node in unit.named(HOOK)
        ]
        return (
            [] if any(self._project.unit(path).tests_release(span.start) for path, span in found) else found
        )

    @cached_property
    def is_legacy(self) -> bool:
        """Whether it is a plugin, with passes that opt or clang can get only through the legacy manager.

        A compiler may register passes that only its own code runs.
        """
        if self.hooks or not self.passes or self._kind != "shared":
            return bool(self.hooks or (self.passes and self._kind == "module"))
        names = [each.name for each in self.passes]
        return any(builds.loads(text, self.name, names) for text in self._project.loading)

    @property
    def is_guessed(self) -> bool:
        return self.optional == self.sources.keys()

    def port(self, releases: Sequence[Release]) -> PluginPort | str:
        """Or why there is none."""
        from pipelint.ports.plugins.library import Plugin, port

        if releases not in self._ports:
            project = self._project

            def rank(path: str) -> tuple[object, ...]:
                """The first file gets the entry point."""
                return (
                    path in self.optional,
                    stem(path).lower() != self.name.lower(),
                    path.count(os.sep),
                    path,
                )

            paths = sorted(self.sources, key=rank)
            plugin = Plugin(
                self.name,
                list(map(project.unit, paths)),
                frozenset(self.optional - {paths[0]}),
                self.passes,
                project.users,
            )
            try:
                found = port(plugin, releases, project.library)
                self._ports[releases] = found._replace(edits={**found.edits, **dict(self._exporting())})
            except Unwritable as error:
                self._ports[releases] = str(error)
        return self._ports[releases]

    def _exporting(self) -> Iterator[tuple[str, list[Edit]]]:
        """LLVM's own example of a plugin has an empty list of exported symbols, and many have copied it."""
        workspace = self._project.workspace
        for name in builds.export_lists(workspace.text(os.path.join(self.folder, LISTFILE)) or ""):
            text = workspace.text(path := os.path.join(self.folder, name))
            if text is not None and ENTRY not in text:
                yield path, [Edit(Span(0, 0), ENTRY + Page(text).newline)]

    def offer(self, name: str) -> Offer | None:
        new = (
            self._project.library.renames.get(name)
            or unported.counterparts(self.sources.values()).get(name)
            or name
        )
        levels = {
            level for source in self.sources.values() for found, level in source.new_levels if found == new
        }
        if levels:
            is_adapted = any(f'legacyPass("{name}")' in source.text for source in self.sources.values())
            printer = next((each for each in [f"print<{new}>"] if self.has(f'"{each}"')), "")
            level = levels.pop() if len(levels) == 1 else None
            is_dual = not is_adapted and any(
                name in dict(each.legacy_passes) for each in self.sources.values()
            )
            return Offer(new, self.name, level, printer, is_adapted=is_adapted, is_dual=is_dual)
        port = self.port((NEWEST,)) if self.is_legacy else ""
        return None if isinstance(port, str) else port.offers.get(name)

    def loadable(self) -> Loadable | None:
        """None where it has legacy passes and no port."""
        if self.is_legacy and isinstance(self.port((NEWEST,)), str):
            return None
        if not (self.is_legacy or self.has(ENTRY) or self.has("Callback")):
            return None
        return Loadable(True, self.has(HOOK) or self.has("EPCallback"), not self.is_legacy)


class OwnPlugins(Plugins):
    def __init__(self, workspace: Workspace, library: Library) -> None:
        self.workspace, self.library = workspace, library
        self._builds = Builds(workspace)
        self._units: dict[str, Unit] = {}
        self._offers: dict[str, list[Offer]] = {}

    def unit(self, path: str) -> Unit:
        from pipelint.languages.compiled.classes import Unit

        if path not in self._units:
            self._units[path] = Unit(path, self.workspace.text(path) or "")
        return self._units[path]

    def users(self, name: str, unit: Unit) -> Sequence[Unit]:
        """No other file can name a class that a source file defines."""
        if unit.definition(name):
            return [unit]
        naming = [path for path, text in self._texts.items() if any(occurrences(name, text))]
        # A project may keep copies of a plugin. The nearest definition tells which files are this one's.
        homes = [path for path in naming if self.unit(path).definition(name)]
        shared = sorted((os.path.commonpath([path, unit.path]) for path in homes), key=len)
        folder = os.path.join(shared[-1], "") if shared[1:] else ""
        return [self.unit(path) for path in naming if path.startswith(folder)]

    @cached_property
    def _texts(self) -> dict[str, str]:
        paths = self.workspace.every_path if self.workspace.root else self.workspace.given
        return {
            path: self.workspace.text(path) or "" for path in paths if path.endswith(registrations.SUFFIXES)
        }

    @cached_property
    def loading(self) -> list[str]:
        """The texts that may load a plugin."""
        return list(map(self.workspace.index.text, self.workspace.holding("-load")))

    @cached_property
    def libraries(self) -> list[Built]:
        found: dict[tuple[str, str], Built] = {}
        sources = {
            path: text
            for path, text in self._texts.items()
            if builds.is_listed(path) and registrations.makes_plugin(text)
        }
        for path in sorted(sources):
            name, folder, kind, is_sure = self._builds.library_of(path, sources)
            built = found.setdefault((name, folder), Built(self, name, folder, kind))
            built.sources[path] = Source(sources[path])
            built.optional.update([] if is_sure else [path])
        return list(found.values())

    def offers(self, name: str) -> Sequence[Offer]:
        if name not in self._offers:
            having = (
                built
                for built in self.libraries
                if any(name in each.passes() for each in built.sources.values())
            )
            self._offers[name] = list(filter(None, (built.offer(name) for built in having)))
        return self._offers[name]

    def loadable(self, name: str) -> Loadable | None:
        named = [each for each in self.libraries if name in ("", each.name.removeprefix("lib"))]
        if len(found := {each.loadable() for each in named}) == 1 and (name or not self._builds.targets[1:]):
            return found.pop()
        # A target with no pass supports a plugin, unless it takes its passes from a library that it links.
        is_support = any(target.name == name and target.kind != "module" for target in self._builds.targets)
        return Loadable(False, False, True) if is_support else None

    def hooking(self) -> Loadable | None:
        hooking = (found for each in self.libraries if (found := each.loadable()) and found.has_hooks)
        # Beside a plugin for the new manager, `-fplugin` is there for the project's plugin of the front end.
        return next((found for found in hooking if not (found.is_made and self._has_front_end)), None)

    @cached_property
    def _has_front_end(self) -> bool:
        return any("FrontendPluginRegistry" in text for text in self._texts.values())

    @cached_property
    def _options(self) -> set[str]:
        return {name for text in self._texts.values() if "cl::" in text for name in Source(text).options()}

    def is_option(self, name: str) -> bool:
        return name in self._options or any(
            name.endswith(each[1:]) for each in self._options if each[0] == "*"
        )


def legacy_plugins(workspace: Workspace, settings: Settings, paths: Collection[str]) -> list[Built]:
    """Those that have one of these files."""
    libraries = (
        OwnPlugins(workspace, settings.library).libraries if settings.releases[-1] >= FIRST_PORT else ()
    )
    return [built for built in libraries if not built.sources.keys().isdisjoint(paths) and built.is_legacy]


def unmended(
    sequences: Sequence[PassSequence], plugins: Sequence[Built], workspace: Workspace, settings: Settings
) -> list[PassSequence]:
    """With the calls and names that the ports of these plugins take away marked as no longer LLVM's."""
    ports = (built.port(settings.releases) for built in plugins if built.hooks)
    files = (each for port in ports if not isinstance(port, str) for each in port.mended.items())
    mended = united(in_file(span, workspace.base(path)) for path, spans in files for span in spans)
    return [
        each._replace(steps=tuple(step._replace(is_own=True) for step in each.steps))
        if starts_within(each.steps[0].call.span, mended)
        else each
        for each in sequences
    ]
