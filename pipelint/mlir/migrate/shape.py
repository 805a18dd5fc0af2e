"""Making one wrapped pipeline of what older releases took bare, in several pipelines, or beside flags."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from pipelint.mlir.catalog import history
from pipelint.mlir.command import PIPELINE_FLAG, Part, Reading
from pipelint.mlir.migrate.draft import Draft
from pipelint.mlir.migrate.names import FUNCTION, Renamer, anchor_name
from pipelint.mlir.resolve import fits
from pipelint.mlir.resolve.tree import Node
from pipelint.model import HOLE, Problem, Span, Unwritable


def lone_anchor(part: Part) -> Node | None:
    """The anchor that is all of a pipeline."""
    return part.nodes[0] if part.text and len(part.nodes) == 1 and part.nodes[0].is_anchor else None


def crosses(then: Reading, now: Reading) -> bool:
    """Whether the target wants an outer anchor, and the source did not."""
    return now.catalog.habits.wrapped and not (then.catalog.habits.wrapped or now.command.context.form)


def reshape(renamer: Renamer, now: Reading, trusted: bool) -> None:
    """Rename within each part, and give the whole the shape that the target wants.

    `trusted` says that the user named the release that the command was written for.
    """
    then, top = renamer.then, now.catalog.top
    if form := now.command.context.form:
        anchor = now.command.context.anchor if form == "list" else ""
        renamer.nodes(0, then.parts[0].nodes, anchor or None)
        return
    bare = [_is_bare(renamer, part, crosses(then, now), trusted) for part in then.parts]
    for part, is_bare in zip(then.parts, bare, strict=True):
        if part.text:
            renamer.nodes(part.word, part.nodes, top if is_bare or not now.catalog.habits.wrapped else None)
        else:
            renamer.one_pass(part.word, part.nodes[0])
    if _must_join(renamer, now):
        _weigh_joining(renamer, now)
        _join(renamer, then.parts, bare)
    elif bare == [True]:
        _weigh_strangers(renamer)
        _join(renamer, then.parts, bare)


def _is_bare(renamer: Renamer, part: Part, crossing: bool, trusted: bool) -> bool:
    """Whether the part is a pipeline that lacks its outer anchor."""
    draft, target = renamer.draft, renamer.target
    if not part.text or not (crossing or any(f.kind == "outer-anchor" for f in part.resolution.faults)):
        return False
    outer = lone_anchor(part)
    if outer is None:
        # What comes whole from elsewhere may have its anchor there.
        return not (HOLE in part.text.text and not part.text.text.strip(HOLE))
    name = outer.element.name
    if HOLE in name or anchor_name(name, target) not in (target.top, "any"):
        return HOLE not in name
    before = f"up to MLIR 15, `{name}(...)` ran inside the top module and not on it"
    if crossing and not trusted:
        draft.risks.append(f"{before}; if that is meant, give `--from`")
    elif crossing:
        help = "if the top module was meant, remove the inner of the two anchors"
        draft.remarks.append(
            Problem("mlir-outer-anchor", "warning", part.word, outer.element.span, before, help=help)
        )
    return crossing and trusted


def _must_join(renamer: Renamer, now: Reading) -> bool:
    then = renamer.then
    if crosses(then, now) and len(then.parts) > 1 and any(part.text for part in then.parts):
        return True
    if not (now.on_top and now.catalog.habits.wrapped):
        return False
    entries = (renamer.entry(part.nodes[0]) for part in then.parts if part.text is None)
    refused = {f.word for f in now.faults if f.kind in ("mixed-flags", "unknown-flag")}
    return any(part.word in refused for part in now.parts) or any(e and e.interface for e in entries)


def _weigh_joining(renamer: Renamer, now: Reading) -> None:
    risks = renamer.draft.risks
    if renamer.then.hidden:
        risks.append("a word that is not written out here may hold more passes")
    if not crosses(renamer.then, now) and any(fault.kind == "overridden-pipeline" for fault in now.faults):
        risks.append("a pipeline that a later one replaced would run")
    _weigh_strangers(renamer)


def _weigh_strangers(renamer: Renamer) -> None:
    known = renamer.then.catalog
    for flag in renamer.then.others:
        if known.passes and flag.name not in known.flags and not history.of_flag(flag.name, renamer.target):
            renamer.draft.risks.append(f"if `--{flag.name}` is a pass, it must move into the pipeline too")


def _join(renamer: Renamer, parts: Sequence[Part], bare: Sequence[bool]) -> None:
    """Put all the parts in the first pipeline, or in a new one in the place of the first flag."""
    draft, top = renamer.draft, renamer.target.top
    host = next((index for index, part in enumerate(parts) if part.text), None)
    if host is None:
        word = parts[0].word
        dashes = draft.words[word][: parts[0].nodes[0].element.span.start]
        text = ",".join(_moved(renamer, parts, bare))
        draft.whole[word] = (f"{dashes}{PIPELINE_FLAG}={top}({text})",)
        return
    before = _moved(renamer, parts[:host], bare[:host])
    after = _moved(renamer, parts[host + 1 :], bare[host + 1 :])
    inside = _inside(draft, parts[host], bare[host])
    if inside.start == inside.end:
        opening, closing = ",".join(before + after), ""
    else:
        opening, closing = "".join(f"{text}," for text in before), "".join(f",{text}" for text in after)
    if bare[host]:
        opening, closing = f"{top}({opening}", f"{closing})"
    draft.enclose(parts[host].word, inside, opening, closing)


def _inside(draft: Draft, part: Part, bare: bool) -> Span:
    """The text that runs inside the top module."""
    word, outer = draft.words[part.word], lone_anchor(part)
    if bare:
        return Span(part.text.start if part.text else 0, len(word))
    if outer is None or HOLE in outer.element.name or word[outer.element.end - 1] != ")":
        raise Unwritable("the outer anchor of a pipeline is not written out here")
    return Span(word.index("(", outer.element.span.end) + 1, outer.element.end - 1)


def _moved(renamer: Renamer, parts: Sequence[Part], bare: Sequence[bool]) -> list[str]:
    """Delete these parts, and give their text. The driver too joins neighbours that share an anchor."""
    draft, top = renamer.draft, renamer.target.top
    placed = []
    for part, is_bare in zip(parts, bare, strict=True):
        if part.text:
            placed.append((top, draft.take(part.word, _inside(draft, part, is_bare))))
        else:
            (node,) = part.nodes
            name, _, options = draft.take(
                part.word, Span(node.element.span.start, node.element.end)
            ).partition("=")
            placed.append((_anchor_of_flag(renamer, node), f"{name}{{{options}}}" if options else name))
        draft.whole |= dict.fromkeys(part.flag.words if part.flag else (), ())
    texts = []
    for anchor, run in groupby((item for item in placed if item[1]), lambda item: item[0]):
        text = ",".join(text for _, text in run)
        texts.append(text if anchor == top else f"{anchor}({text})")
    return texts


def _anchor_of_flag(renamer: Renamer, node: Node) -> str:
    """Where the source's driver put the pass, if the target lets it run there."""
    entry, target = renamer.entry(node), renamer.target
    before = anchor_name(node.anchor or target.top, target)
    if entry and not entry.placed:
        renamer.draft.risks.append(f"the sources do not show which anchor `{node.element.name}` needs")
    if entry is None or fits(entry, before, target):
        return before
    if entry.on:
        return entry.on
    renamer.draft.risks.append(
        f"`{node.element.name}` would run on `{FUNCTION}`, and on no other kind of function"
    )
    return FUNCTION
