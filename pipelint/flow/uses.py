"""Who uses a value: all that an edit of a literal would reach, besides the sites."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from pipelint.flow.cover import outcomes
from pipelint.flow.ir import Effect
from pipelint.flow.limits import FEWEST_PARTS, Work
from pipelint.flow.names import Names, any_within, plain_words
from pipelint.flow.nodes import Applied, Deferred, Mapped, Node, Use, UseKind, may_name_passes, peeked
from pipelint.flow.scopes import Binding, Closure, Kind, Scope
from pipelint.flow.values import Item, Value, spans_of, texts_in
from pipelint.model import Edit, Span, Unknown

Entry = TypeVar("Entry")
_BUCKET = 256


class SpanIndex(Generic[Entry]):
    def __init__(self) -> None:
        self._buckets: dict[int, list[tuple[Span, Entry]]] = {}

    def add(self, span: Span, entry: Entry) -> None:
        for bucket in range(span.start // _BUCKET, span.end // _BUCKET + 1):
            self._buckets.setdefault(bucket, []).append((span, entry))

    def touching(self, span: Span) -> Iterator[tuple[Span, Entry]]:
        for bucket in range(span.start // _BUCKET, span.end // _BUCKET + 1):
            yield from (found for found in self._buckets.get(bucket, ()) if touch(found[0], span))


def touch(one: Span, other: Span) -> bool:
    return one.start <= other.end and other.start <= one.end


class Reach(NamedTuple):
    uses: list[tuple[Use, Span]]  # each with the text that it reads
    bindings: list[Binding]


class UseIndex:
    """What one evaluator has seen. It only records until a fix is planned: most runs plan none."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self.closed = False  # no more sites are taken
        self.leaves: list[tuple[Node, Value]] = []
        self.deferred: dict[str, list[Node]] = {}  # by the name that they will look up
        self.names = Names()
        self.is_sealed = True  # no code that was not followed can set or read its variables
        self.members: list[tuple[str, Node]] = []  # the data that was read of known objects and classes
        self._members: SpanIndex[str] = SpanIndex()
        self._varying: set[str] = set()
        self.missing: list[tuple[Scope, dict[str, Node], Unknown]] = []  # with the variables set by then
        self.postponed: list[
            tuple[Span, Node]
        ] = []  # code with no site, which runs once its node is worked out
        self.looped: list[Value] = []
        self.mapped: dict[Span, list[Mapped]] = {}  # the lists that are made of others
        self.files: set[Span] = set()
        self.functions: dict[Span, Closure] = {}
        self.entered: set[Span] = set()
        self.searched: set[str] = set()  # the texts that were looked for in functions, to tell what they do
        self.escaped: set[Span] = set()  # functions that were handed to something unknown
        self._words: set[str] = set()
        self._worded = 0  # how many of the leaves
        self._noted: list[tuple[Item, Use]] = []
        self._leaves: SpanIndex[Node] = SpanIndex()
        self._uses: SpanIndex[Use] = SpanIndex()
        self._read: dict[Node, list[Span] | None] = {}

    def note(self, value: Item, use: Use) -> None:
        self._noted.append((value, use))

    def words(self) -> set[str]:
        """The plain words of all literals so far."""
        new, self._worded = self.leaves[self._worded :], len(self.leaves)
        self._words |= plain_words(text.text for _, value in new for text in texts_in(value))
        return self._words

    def members_in(self, spans: Iterable[Span]) -> frozenset[str]:
        """The attributes that gave any of this text, and that other code may yet change."""
        for name, node in dict.fromkeys(self.members):
            spelled = spans_of(peeked(node))
            if not spelled and may_name_passes(node):  # it is an empty list, or differs from way to way
                self._varying.add(name)
            for span in spelled:
                self._members.add(span, name)
        self.members.clear()
        return frozenset(name for span in spans for _, name in self._members.touching(span)) | self._varying

    def reach(self, edit: Edit) -> Reach:
        self.close()
        uses: list[tuple[Use, Span]] = []
        bindings: list[Binding] = []
        seen: set[Node] = set()
        named: set[str] = set()
        span = _touched(edit)
        visited = -1
        while visited < len(seen):  # looking into a call adds to the graph
            visited = len(seen)
            self._index()
            pending = [node for _, node in self._leaves.touching(span)]
            pending += [user for node in seen for user in node.users if isinstance(user, Node)]
            while pending:
                if (node := pending.pop()) in seen:
                    continue
                seen.add(node)
                if isinstance(node, Binding):
                    bindings.append(node)
                    if node.scope.kind is not Kind.FUNCTION and node.name not in named:
                        named.add(node.name)
                        self._work_out(list(self.deferred.get(node.name, ())))
                elif isinstance(node, Deferred) or (
                    isinstance(node, Applied) and node.operation.effect is Effect.SELECTS
                ):
                    self._work_out([node])
                pending += [user for user in node.users if isinstance(user, Node)]
        for node in seen:
            uses += self._uses_of(node, span)
        self._index()
        uses += [(use, found) for found, use in self._uses.touching(span)]
        return Reach(sorted(uses, key=lambda entry: entry[0].span), bindings)

    def known_uses(self, edit: Edit) -> Iterator[tuple[Use, Span]]:
        """Those of `reach` that show without looking into any call, the nearest first."""
        self.close()
        span = _touched(edit)
        yield from ((use, found) for found, use in self._uses.touching(span))
        pending = list(dict.fromkeys(node for _, node in self._leaves.touching(span)))
        seen = set(pending)
        for node in pending:
            new = dict.fromkeys(user for user in node.users if isinstance(user, Node) and user not in seen)
            seen.update(new)
            pending += new
            yield from self._uses_of(node, span)

    def close(self) -> None:
        """From here on, code is run only to see what it uses."""
        self.closed = True
        self._work.grant(lambda: 30 * FEWEST_PARTS)
        self._index()

    def run_postponed(self, offsets: Sequence[int]) -> bool:
        """Runs the code that was put off and holds one of these offsets. False if there was none."""
        pending = [
            node for span, node in self.postponed if node not in self._read and any_within(offsets, span)
        ]
        self._work_out(pending)
        return bool(pending)

    def _uses_of(self, node: Node, span: Span) -> list[tuple[Use, Span]]:
        if not (own := [user for user in node.users if isinstance(user, Use)]):
            return []
        self._work_out([node])
        read = self._read[node]
        touched = [span] if read is None else [found for found in read if touch(found, span)]
        return [(use, found) for use in own for found in dict.fromkeys(touched)]

    def _work_out(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if node not in self._read:
                found, complete = outcomes(node, None, self._work)
                self._read[node] = [span for o in found for span in spans_of(o.value)] if complete else None

    def _index(self) -> None:
        for node, value in self.leaves:
            for span in spans_of(value):
                self._leaves.add(span, node)
        for item, use in self._noted:
            for span in spans_of(item):
                self._uses.add(span, use)
        self.leaves.clear()
        self._noted.clear()


def _touched(edit: Edit) -> Span:
    """A quote mark is no part of the text of a leaf, and an edit may touch nothing else."""
    return Span(edit.span.start - 1, edit.span.end + 1) if edit.span.start == edit.span.end else edit.span


def notices(use: Use, text: Span, edit: Edit, replaces_words: bool) -> bool:
    """Whether a reader of this text would be given something else by an edit that touches it."""
    if use.kind is UseKind.QUOTES:
        return '"' in edit.text and not (edit.span.start < text.start or edit.span.end > text.end)
    if use.kind is UseKind.REPETITION:
        return replaces_words or "passes=" in edit.text
    if use.kind is UseKind.ORDER:
        inside = text.start - 1 <= edit.span.start and edit.span.end <= text.end + 1
        return not inside or not edit.text.strip() or " " in edit.text
    return max(text.start, edit.span.start) < min(text.end, edit.span.end) or edit.span.start == edit.span.end
