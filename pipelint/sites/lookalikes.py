"""What may be a command, anywhere in the value of a program."""

from __future__ import annotations

from collections.abc import Iterator

from pipelint.flow.values import Items, Launch, Runner, Table, Value, as_arguments, element, launch
from pipelint.model import Unknown
from pipelint.text import joins
from pipelint.text.views import Excerpt, hole
from pipelint.text.writer import Argument

PIPELINE_FLAGS = "-passes=", "--passes="


def within(value: Value, program: Unknown) -> Iterator[Launch]:
    """Each list and string with a flag after its first word. `program` is put in front of a pipeline."""
    pending, seen = [value], set()
    while pending:
        if id(value := pending.pop()) in seen:
            continue
        seen.add(id(value))
        words: list[Argument] = []
        if isinstance(value, Table):
            pending += [held for _, held in value.entries]
        elif isinstance(value, Items):
            inner = map(element, value.items)
            pending += [item for item in inner if not isinstance(item, Excerpt) or " " in item.text]
            words = as_arguments(value)
        elif isinstance(value, Excerpt) and "-" in value.text:
            words = list(joins.split(value, None))
        if not words:
            continue
        first = words[0].value
        words = [Argument(hole(program)), *words] if first.text.startswith(PIPELINE_FLAGS) else words
        if any(word.value.text.startswith("-") for word in words[1:]):
            yield launch(words, first.locate(first.whole))._replace(runner=Runner.UNKNOWN, stands_in=True)
