"""Migrating a pipeline that is already text."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import RELEASES
from pipelint.llvm.catalog.release import Catalog, split_name
from pipelint.llvm.command.reading import Pipeline, Reading
from pipelint.llvm.migrate.draft import Draft, Stuck
from pipelint.llvm.migrate.names import Renaming
from pipelint.llvm.migrate.nesting import Nesting
from pipelint.llvm.migrate.successors import successor
from pipelint.llvm.resolve.nodes import Fault, Node, Resolution, descend, leaves
from pipelint.llvm.resolve.resolver import resolve, wrap
from pipelint.model import Edit, Level, Release, Tool, apply_edits
from pipelint.pipeline.printer import edits, show
from pipelint.pipeline.tree import MAX_MALFORMED, Element


def migrate_pipeline(draft: Draft, pipeline: Pipeline, appended: Sequence[Node] = ()) -> None:
    """`appended` are module passes that flags beside the pipeline ran after it."""
    text = pipeline.value.text
    if draft.reading.command.tool is Tool.RUSTC and _lists_flags(draft.reading, pipeline):
        draft.rename_items(pipeline.value, lambda flag: _pass_for(draft, flag))
        return
    source, resolution = _as_meant(draft, pipeline)
    if not resolution.nodes:
        if appended:
            raise Stuck
        return
    nodes = [*Renaming(draft, source.release).tree(_raised(pipeline, source, resolution.nodes)), *appended]
    if appended and resolution.nodes[0].level is None:
        draft.risk("the pipeline's level is not known, and only a module pipeline can hold `default<...>`")
    if not nodes:
        raise Stuck(pipeline.value.word, "no pass of this pipeline is left", "remove the command")
    nesting = Nesting(draft.target)
    opaque = any(node.level is None for node, _ in descend(nodes))
    if not opaque:
        nodes = nesting.arrange(nodes, pipeline.level or "module")
    nodes = nesting.with_memoryssa(nodes)
    written = draft.written(nodes, pipeline.level, lambda node: bool(node.inferred))
    if opaque and not appended and _names(nodes) == _names(resolution.nodes) and not resolution.errors:
        return
    if show(written) != text:
        _write(draft, pipeline, written)
        for risk in nesting.risks:
            draft.risk(risk)
        if any(fault.kind == "level" for fault in resolution.faults):
            draft.risk("no release runs the pipeline as it is written, so its nesting is a guess")
    _mention_defaults(draft, pipeline, source, nodes)


def _lists_flags(reading: Reading, pipeline: Pipeline) -> bool:
    """Under the legacy manager, rustc's `-C passes=` took the names of opt's flags, such as `sancov`."""
    names = pipeline.value.text.split(",")
    return all(map(timeline.with_flag, names)) and any(
        not timeline.with_pass(name) and not reading.may_provide(name) for name in names
    )


def _pass_for(draft: Draft, flag: str) -> str | None:
    """None where the name stays."""
    found = successor(flag, draft.target)
    if found is None or found.analysis or "," in found.text or flag in history().required_transforms:
        raise Stuck
    draft.risk(found.risk)
    name = Renaming(draft, RELEASES[0]).name(found.text)
    return None if name == flag else name


def _raised(pipeline: Pipeline, source: Catalog, nodes: Sequence[Node]) -> Sequence[Node]:
    """Where an extension point has moved up a level, its passes still share one walk."""
    was = _level(pipeline, source)
    if was is None or pipeline.level is None or nodes[0].name == was:
        return nodes
    return wrap(nodes, was, pipeline.level, "first pass")


def _names(nodes: Sequence[Node]) -> list[str]:
    return [node.name for node, _ in descend(nodes)]


def _write(draft: Draft, pipeline: Pipeline, written: Sequence[Element]) -> None:
    changes = edits(pipeline.value.text, written)
    carrier = pipeline.carrier
    if carrier and carrier.through_driver and "," in show(written):
        message = "the new pipeline has a comma, at which `-Wl,` would cut it"
        raise Stuck(pipeline.value.word, message, f"pass it with -Xlinker: {show(written)}")
    draft.edit(pipeline.value, changes)


def _as_meant(draft: Draft, pipeline: Pipeline) -> tuple[Catalog, Resolution]:
    """The release whose reading of the text is to be kept, and that reading."""
    reading, target = draft.reading, draft.target
    text = pipeline.value.text
    errors = pipeline.resolution.errors
    repairs = [Edit(error.span, error.repair) for error in errors if error.repair is not None]
    repairable = len(repairs) == len(errors) and bool(apply_edits(text, repairs))

    def read_by(catalog: Catalog) -> Resolution:
        # Not memoized: the readings of a long pipeline by every release would fill the memory.
        return resolve.__wrapped__(text, catalog, _level(pipeline, catalog), reading.triple)

    def sound(resolution: Resolution, excused: Sequence[str] = (), stated: bool = False) -> bool:
        harmless = all(f.kind in excused or _provided(reading, f, stated) for f in resolution.faults)
        return harmless and (not resolution.errors or (repairable and resolution.errors == errors))

    if draft.source and sound(resolution := read_by(draft.source), stated=True):
        return draft.source, resolution
    if sound(pipeline.resolution):
        return target, pipeline.resolution
    if errors and len(text) > MAX_MALFORMED:  # only its first fault is known
        raise Stuck
    faults = [fault for fault in pipeline.resolution.faults if not _provided(reading, fault)]
    if reading.extensible and (lost := next((f.node.name for f in faults if f.kind == "unknown"), None)):
        draft.risk(f"`{lost}` is taken for LLVM's old pass of that name, though a plugin may provide it")
    only_nesting = all(fault.kind == "level" for fault in faults)
    # Where no release takes it, the names still tell which release it was written for.
    for excused in ((), ("memoryssa", "level")):
        for release in _candidates(
            faults, target.release, later=only_nesting and not excused, excused=excused
        ):
            catalog = reading.library.catalog(release)
            if sound(resolution := read_by(catalog), excused):
                return catalog, resolution
    raise Stuck


def _candidates(
    faults: Sequence[Fault], target: Release, later: bool, excused: Sequence[str]
) -> list[Release]:
    """Newest first, without the releases that plainly share a fault: each catalog takes a while to load."""
    releases = {target, *(release for release in RELEASES if later or release < target)}
    for kind, name in {(fault.kind, fault.node.name) for fault in faults if fault.kind not in excused}:
        if kind == "unknown":
            releases &= {*timeline.with_pass(name)}
        elif kind == "memoryssa":
            releases -= {*timeline.with_need(split_name(name)[0], "memoryssa")}
        if not releases:
            break
    return sorted(releases, reverse=True)


def _provided(reading: Reading, fault: Fault, stated: bool = False) -> bool:
    """Whether an unknown name is a plugin's. One that LLVM has had is only if a stated source lacks it."""
    name = fault.node.name
    if fault.kind != "unknown" or not reading.may_provide(name):
        return False
    return stated or not timeline.with_pass(name) or reading.library.is_own(split_name(name)[0])


def _level(pipeline: Pipeline, catalog: Catalog) -> Level | None:
    """An extension point may have had another level."""
    return (
        catalog.extension_points.get(pipeline.flag.name, pipeline.level) if pipeline.flag else pipeline.level
    )


def _mention_defaults(draft: Draft, pipeline: Pipeline, source: Catalog, nodes: Sequence[Node]) -> None:
    for name in dict.fromkeys(leaf.name for leaf in leaves(nodes) if leaf.entry and leaf.entry.defaults):
        old, new = source.find(name), draft.target.find(name)
        if old and new and old.defaults:
            before, written = _settings(old.defaults), _settings((split_name(name)[1] or "").split(";"))
            for key, now in _settings(new.defaults).items():
                if before.get(key, now) != now and key not in written:
                    message = (
                        f"`{new.name}` now defaults to `{now}`; LLVM {source.release} used `{before[key]}`"
                    )
                    draft.remark(
                        pipeline.value.word, message, f"to keep that, write `{new.name}<{before[key]}>`"
                    )


def _settings(parameters: Sequence[str]) -> dict[str, str]:
    return {parameter.removeprefix("no-").partition("=")[0]: parameter for parameter in parameters}


def migrate_alias_pipeline(draft: Draft) -> None:
    def renamed(name: str) -> str | None:
        fate = history().fate("analyses", name, RELEASES[0], draft.target.release)
        return fate.name if fate.renamed and name not in draft.target.alias_analyses else None

    for value in draft.reading.alias_pipelines:
        draft.rename_items(value, renamed)
