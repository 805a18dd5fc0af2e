"""Pipelines that a release takes, and that do nothing or crash for a reason which the project shows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from pipelint.languages.unoptimized import Unoptimized, reads, unoptimized
from pipelint.llvm.catalog.history import history
from pipelint.llvm.command.reading import read
from pipelint.model import FILE_SPACE, Finding, Site, Tool, in_file, local
from pipelint.project.source import Source

OPTNONE, MANAGERS = "optnone-input", "analysis-managers"


def of_inputs(source: Source) -> Iterator[tuple[Finding, Site]]:
    @cache
    def written(base: int) -> list[Unoptimized]:
        return list(unoptimized(source.file_at(base)[1]))

    for site in source.sites if source.analysis and source.settings.reports(OPTNONE) else ():
        extent = site.place.extent
        base = extent.start - extent.start % FILE_SPACE
        if site.command.tool is not Tool.OPT or not written(base) or site.command.context.guarded:
            continue
        text, (start, end) = source.file_at(base)[1], local(extent)
        for _, after, output in (each for each in reversed(written(base)) if each.end <= start):
            is_read = reads(text[start:end], output) if output else not text[after:start].strip(" \t\r\n\\")
            # Anything between the two that names the file may have changed it.
            if is_read and not (output and output in text[after:start]) and (name := _skipped(source, site)):
                line = text.count("\n", 0, after) + 1
                message = f"`{name}` does nothing here: clang marks each function `optnone` at -O0"
                notes, advice = (f"line {line} writes the input",), "give clang -Xclang -disable-O0-optnone"
                yield Finding(OPTNONE, "warning", extent, message, notes, advice), site
            if is_read:
                break


def _skipped(source: Source, site: Site) -> str:
    """The first of LLVM's passes in the command that is known to leave such functions alone."""
    library, release = source.settings.library, site.command.context.release or source.settings.releases[-1]
    reading = read(site.command, library.catalog(release), library)
    names = [leaf.name.partition("<")[0] for each in reading.pipelines for leaf in each.resolution.passes]
    names += [flag.name for flag in reading.legacy if reading.manager != "legacy" or flag.name == "mem2reg"]
    if release < history().optnone_from or "forceattrs" in names:
        return ""
    known = ((name, reading.catalog.find(name)) for name in names if not history().sees_optnone(name))
    return next((name for name, entry in known if entry and entry.levels[0] in ("function", "loop")), "")


def of_managers(source: Source) -> Iterator[Finding]:
    for path in source.suspected if source.analysis and source.settings.reports(MANAGERS) else ():
        assert source.analysis
        workspace = source.analysis.workspace
        if (
            "registerModuleAnalyses" in (text := workspace.text(path) or "")
            and workspace.language(path) == "cpp"
        ):
            yield from _of_file(path, text, workspace.base(path))


def _of_file(path: str, text: str, base: int) -> Iterator[Finding]:
    from pipelint.languages.compiled.classes import Unit
    from pipelint.languages.compiled.managers import lacks_proxies, outlives_inner, scopes

    unit = Unit(path, text)
    for managers in scopes(unit):
        if early := outlives_inner(unit, managers):
            message = f"`{early.name}` is destroyed after the managers that it points to, which crashes"
            advice = "declare the analysis managers in the order loop, function, CGSCC, module"
            yield Finding(MANAGERS, "error", in_file(early.span, base), message, (), advice)
        elif lone := lacks_proxies(unit, managers):
            message = f"`{lone.name}` has no proxy to the other analysis managers, so its pipeline crashes"
            advice = "call `crossRegisterProxies` of the `PassBuilder` with all four"
            yield Finding(MANAGERS, "error", in_file(lone.span, base), message, (), advice)
