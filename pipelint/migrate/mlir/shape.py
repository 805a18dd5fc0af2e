"""Making one wrapped pipeline of what older releases took bare, in several pipelines, or beside flags."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from pipelint.catalog.mlir.entries import Catalog
from pipelint.command.mlir import PIPELINE_FLAG, Part
from pipelint.migrate.mlir.draft import Draft
from pipelint.migrate.mlir.names import FUNCTION, Renamer, anchor_name
from pipelint.model import Replace, Span
from pipelint.resolve.mlir.tree import Node


def lone_anchor(part: Part) -> Node | None:
    """The anchor that is all of a pipeline."""
    return part.nodes[0] if part.text and len(part.nodes) == 1 and part.nodes[0].is_anchor else None


def looks_wrapped(part: Part, target: Catalog) -> bool:
    outer = lone_anchor(part)
    return outer is not None and anchor_name(outer.element.name, target) in (target.top, "any")


def unify(renamer: Renamer, bare: Sequence[bool]) -> None:
    """Rename within each part, and join them all in the first pipeline. `bare` says, for each part, whether
    it is a pipeline that lacks its outer anchor."""
    draft, parts, top = renamer.draft, renamer.then.parts, renamer.target.top
    for part, is_bare in zip(parts, bare, strict=True):
        rename(renamer, part, top if is_bare else None)
    host = next((index for index, part in enumerate(parts) if part.text), None)
    if host is None:
        text = ",".join(_moved(renamer, parts, bare))
        first = parts[0].flag
        draft.whole[0] = Replace(
            parts[0].word, (f"{'-' * first.dashes if first else ''}{PIPELINE_FLAG}={top}({text})",)
        )
        if renamer.then.hidden:
            draft.risks.append(
                f"a word that is not written out here may hold pass flags, which `--{PIPELINE_FLAG}` excludes"
            )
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


def rename(renamer: Renamer, part: Part, anchor: str | None) -> None:
    if part.text:
        renamer.nodes(part.word, part.nodes, anchor)
    else:
        renamer.one_pass(part.word, part.nodes[0])


def _inside(draft: Draft, part: Part, bare: bool) -> Span:
    """The text that runs inside the top module."""
    word, outer = draft.words[part.word], lone_anchor(part)
    if bare or outer is None:
        return Span(part.text.start if part.text else 0, len(word))
    return Span(word.index("(", outer.element.span.end) + 1, outer.element.end - 1)


def _moved(renamer: Renamer, parts: Sequence[Part], bare: Sequence[bool]) -> list[str]:
    """Delete these parts, and give their text. The driver too joins neighbours that share an anchor."""
    draft, top = renamer.draft, renamer.target.top
    placed = []
    for part, is_bare in zip(parts, bare, strict=True):
        if part.text:
            outer = lone_anchor(part)
            if not is_bare and outer:
                draft.edits[part.word] = [
                    e for e in draft.edits.get(part.word, []) if e.span != outer.element.span
                ]
            placed.append((top, draft.take(part.word, _inside(draft, part, is_bare))))
        else:
            start = part.nodes[0].element.span.start
            name, _, options = draft.take(part.word, Span(start, len(draft.words[part.word]))).partition("=")
            placed.append(
                (_anchor_of_flag(renamer, part.nodes[0]), f"{name}{{{options}}}" if options else name)
            )
        draft.whole += [Replace(word, ()) for word in (part.flag.words if part.flag else ())]
    texts = []
    for anchor, run in groupby((item for item in placed if item[1]), lambda item: item[0]):
        text = ",".join(text for _, text in run)
        texts.append(text if anchor == top else f"{anchor}({text})")
    return texts


def _anchor_of_flag(renamer: Renamer, node: Node) -> str:
    entry, target = renamer.entry(node), renamer.target
    if entry is None or not entry.interface:
        return (entry and entry.on) or target.top
    if node.entry and node.entry.on and (anchor := anchor_name(node.entry.on, target)) != target.top:
        return anchor
    renamer.draft.risks.append(
        f"`{node.element.name}` would run on `{FUNCTION}`, and on no other kind of function"
    )
    return FUNCTION
