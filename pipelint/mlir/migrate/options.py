"""The options of one pass, under the names and with the values that the target knows."""

from __future__ import annotations

from itertools import pairwise

from pipelint.mlir.catalog import history
from pipelint.mlir.catalog.entries import Catalog
from pipelint.mlir.migrate.draft import Draft
from pipelint.mlir.resolve import key_span, scalars
from pipelint.model import Span
from pipelint.pipeline.tree import Element, Option


def migrate_options(draft: Draft, word: int, element: Element, name: str, target: Catalog) -> None:
    """`name` is what the target calls the pass. An option that has no equivalent is left as it is."""
    keys = {option.key for option in element.options}
    dropped = set()
    for option in element.options:
        fate = history.of_option(name, option.key, target) or history.of_values(name, option.key, target)
        if fate is None:
            continue
        value = option.value or ""
        truth = "true" if value in scalars.TRUE else "false" if value in scalars.FALSE else value
        if fate.changes[-1].implied == truth:
            dropped.add(option)
        elif fate.name and (fate.name == option.key or fate.name not in keys):
            spellings = fate.changes[0].values
            if not spellings:
                draft.put(word, key_span(option), fate.name)
            elif (new := spellings.get(value, spellings.get(truth))) is not None:
                draft.put(word, option.span, f"{fate.name}={new}")
            else:
                continue
            draft.follow("mlir-unknown-option", word, key_span(option), option.key, fate)
    if dropped:
        _drop(draft, word, element, dropped)


def _drop(draft: Draft, word: int, element: Element, dropped: set[Option]) -> None:
    """Each goes with the space before it, or after it where it leads; the last one with the braces."""
    options = element.options
    kept = [option for option in options if option not in dropped]
    if not kept:
        draft.put(word, Span(element.span.end, element.end), "")
        return
    draft.put(word, Span(options[0].span.start, kept[0].span.start), "")
    for before, option in pairwise(options):
        if option in dropped and option.span.start > kept[0].span.start:
            draft.put(word, Span(before.span.end, option.span.end), "")
