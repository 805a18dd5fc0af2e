"""What is known of one name, for `passes` and for hover."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipelint.report.explanation import columns
from pipelint.report.terminal import visible


class Card(NamedTuple):
    name: str
    kind: str
    facts: tuple[tuple[str, str], ...]  # a label may come more than once

    @classmethod
    def of(cls, name: str, kind: str, **facts: str | Iterable[str]) -> Card:
        """Facts that are empty are left out."""
        lists = {label: [texts] if isinstance(texts, str) else texts for label, texts in facts.items()}
        return cls(name, kind, tuple((label, t) for label, texts in lists.items() for t in texts if t))


def as_text(cards: Sequence[Card]) -> str:
    return "\n".join(map(_text, cards))


def _text(card: Card) -> str:
    labels = [label for label, _ in card.facts]
    rows = [(f"  {label}" * (labels.index(label) == i), text) for i, (label, text) in enumerate(card.facts)]
    return visible(f"{card.name}: {card.kind}") + "\n" + columns(rows)
