"""What MLIR builds from the text of a pipeline or from a pass flag, or why it refuses."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from pipelint.mlir import syntax
from pipelint.mlir.catalog.entries import Catalog, OptionKind, Pass
from pipelint.mlir.resolve import names, scalars
from pipelint.mlir.resolve.tree import Fault, Kind, Node, Resolution, Surroundings
from pipelint.mlir.syntax import values
from pipelint.model import HOLE, Span
from pipelint.pipeline.tree import Element, Malformed, Option

IN_MLIR_OPT = Surroundings()
_DEEPEST_OPTION = 16  # below this, pipelines in options are not read: each could nest as deep again


@lru_cache(maxsize=4096)
def resolve(word: str, catalog: Catalog, around: Surroundings = IN_MLIR_OPT, start: int = 0) -> Resolution:
    """The pipeline that `word` holds from `start` on. Spans count from the start of the word."""
    resolver = _Resolver(word, catalog, around)
    span = Span(start, len(word))
    nodes = resolver.anchored(span, 0) if catalog.habits.wrapped else resolver.bare(span, catalog.top, 0)
    return resolver.result(nodes)


def resolve_list(word: str, catalog: Catalog, around: Surroundings, anchor: str | None) -> Resolution:
    """What is added to a pass manager on this anchor."""
    resolver = _Resolver(word, catalog, around)
    return resolver.result(resolver.bare(Span(0, len(word)), anchor, 0))


def resolve_anchored(word: str, catalog: Catalog, around: Surroundings) -> Resolution:
    """A text from which a pass manager is made."""
    resolver = _Resolver(word, catalog, around)
    return resolver.result(resolver.anchored(Span(0, len(word)), 0))


@lru_cache(maxsize=8192)
def resolve_flag(word: str, name: Span, catalog: Catalog, around: Surroundings = IN_MLIR_OPT) -> Resolution:
    """A pass flag, such as `--canonicalize=top-down`. The driver nests it under the anchor that it needs."""
    resolver = _Resolver(word, catalog, around)
    start = min(name.end + 1, len(word))
    options, errors = syntax.parse_options(word[start:], resolver.manner(False), start)
    resolver.malformed(errors)
    element = Element(word[name.start : name.end], name, len(word), None, options)
    node = resolver.one_pass(element, None, 0)
    if node.entry and node.entry.interface and around.on_top:
        message = f"`{element.name}` cannot run on `{catalog.top}`, and as a flag it is given no other anchor"
        help = f"name its anchor, as in --pass-pipeline='{catalog.top}(func.func({element.name}))'"
        resolver.fault("wrong-anchor", name, message, help, element.name)
    anchor = (node.entry and node.entry.on) or catalog.top
    return resolver.result((node._replace(anchor=anchor),))


def fits(entry: Pass, anchor: str, catalog: Catalog) -> bool:
    """Whether a pass may be written under an anchor."""
    if anchor == "any" and catalog.habits.any:
        return True
    if entry.interface and catalog.functions is not None and catalog.has_operation(anchor):
        return anchor in catalog.functions
    return (
        not entry.flag_only and entry.on in (None, anchor) and not (entry.interface and anchor == catalog.top)
    )


class _Resolver:
    def __init__(self, word: str, catalog: Catalog, around: Surroundings) -> None:
        self.word = word
        self.catalog = catalog
        self.around = around
        self.faults: list[Fault] = []
        self.doubts: list[Fault] = []
        self.sound = True  # the brackets match, so what stands under which anchor is known

    def result(self, nodes: tuple[Node, ...]) -> Resolution:
        return Resolution(nodes, tuple(self.faults), tuple(self.doubts))

    def fault(
        self, kind: Kind, span: Span, message: str, help: str = "", name: str = "", key: str = ""
    ) -> None:
        self.faults.append(Fault(kind, span, message, help, name, key))

    def manner(self, wrapped: bool) -> syntax.Manner:
        return syntax.Manner(wrapped, self.catalog.habits.spaces, self.catalog.habits.quotes)

    def malformed(self, errors: Sequence[Malformed]) -> None:
        self.sound = self.sound and all(error.repair is not None for error in errors)
        if HOLE not in self.word:  # a hole may hold the bracket or the comma that seems to be missing
            self.faults += [Fault("syntax", e.span, e.message, e.help, repair=e.repair) for e in errors]
        elif errors:
            self.sound = False

    def _parse(self, span: Span, wrapped: bool) -> tuple[Element, ...]:
        parsed = syntax.parse(self.word[span.start : span.end], self.manner(wrapped), span.start)
        self.malformed(parsed.errors)
        return parsed.elements

    def bare(self, span: Span, anchor: str | None, depth: int) -> tuple[Node, ...]:
        return self._nodes(self._parse(span, False), anchor, depth)

    def anchored(self, span: Span, depth: int) -> tuple[Node, ...]:
        """A text that must be one anchor. At depth 0 it is the whole pipeline, and else an option's value."""
        elements = self._parse(span, True)
        top, on_top = self.catalog.top, self.around.on_top and depth == 0
        if len(elements) != 1 or elements[0].inner is None:
            hidden = elements and HOLE in elements[0].name and HOLE in elements[-1].name
            if self.sound and not hidden:
                anchor = "func.func" if depth else top
                message = "the pipeline must be wrapped in the one operation that it runs on"
                self.fault("outer-anchor", span, message, f"put it inside `{anchor}(...)`")
            return self._nodes(elements, None, depth)
        (outer,) = elements
        if not on_top or HOLE in outer.name:
            return self._nodes(elements, None, depth)
        if outer.name not in (top, "any") and self.sound:
            message = f"the outer anchor is `{outer.name}`, and the pipeline is run on a `{top}`"
            self.fault("outer-anchor", outer.span, message, f"put it inside `{top}(...)`", outer.name)
        children = self._nodes(elements[0].inner, outer.name, 1)
        if outer.name == "any" and self.catalog.habits.checks_any:
            for child in children:
                if child.entry:
                    self._check_anchor(child.element, child.entry, top)
        return (Node(outer, None, None, children),)

    def _nodes(self, elements: Sequence[Element], anchor: str | None, depth: int) -> tuple[Node, ...]:
        nodes = []
        for element in elements:
            if element.inner is None:
                nodes.append(self.one_pass(element, anchor, depth))
                continue
            if self.sound and names.lacks_operation(element.name, self.catalog, self.around):
                message = f"`{element.name}` is no operation with a body in {self.catalog.title}"
                self.fault(
                    "unknown-anchor", element.span, f"{message}, so nothing under it runs", "", element.name
                )
            children = self._nodes(element.inner, None if HOLE in element.name else element.name, depth + 1)
            nodes.append(Node(element, anchor, None, children))
        return tuple(nodes)

    def one_pass(self, element: Element, anchor: str | None, depth: int) -> Node:
        entry = self.catalog.passes.get(element.name)
        if entry is None:
            if element.name and "}" not in element.name:
                self._unknown_pass(element.name, element.span)
            return Node(element, anchor)
        if anchor is not None:
            self._check_anchor(element, entry, anchor)
        return Node(element, anchor, entry, self._options(element, entry, depth))

    def _unknown_pass(self, name: str, span: Span) -> None:
        if names.lacks_pass(name, self.catalog, self.around):
            self.fault("unknown-pass", span, f"{self.catalog.title} has no pass `{name}`", "", name)
        elif self.catalog.passes and HOLE not in name and not self.around.is_declared(name):
            self.doubts.append(Fault("unknown-pass", span, names.doubt(name, self.catalog), name=name))

    def _check_anchor(self, element: Element, entry: Pass, anchor: str) -> None:
        name = element.name
        if not self.sound or fits(entry, anchor, self.catalog):
            return
        if entry.flag_only:
            message, help = f"`{name}` works only as a flag in {self.catalog.title}", f"write --{name}"
        elif entry.on is None:
            message = f"`{name}` cannot run on `{anchor}`"
            help = f"put it under the operation that it works on, as in `func.func({name})`"
        else:
            message = f"`{name}` runs on `{entry.on}`, and stands under `{anchor}`"
            help = (
                f"move it out of `{anchor}(...)`"
                if entry.on == self.catalog.top
                else f"write `{entry.on}({name})`"
            )
        self.fault("wrong-anchor", element.span, message, help, name)

    def _options(self, element: Element, entry: Pass, depth: int) -> tuple[Node, ...]:
        held: list[Node] = []
        seen = set()
        for option in element.options:
            kind = entry.options.get(option.key)
            if kind is None:
                if names.lacks_option(element.name, option.key, self.catalog, self.around):
                    where = "the project's sources" if entry.own else self.catalog.title
                    message = f"`{element.name}` has no option `{option.key}` in {where}"
                    self.fault("unknown-option", key_span(option), message, "", element.name, option.key)
                elif HOLE not in option.key and not (entry.own and option.key in self.catalog.own_options):
                    message = f"`{element.name}` is not known to have an option `{option.key}`"
                    self.doubts.append(Fault("unknown-option", key_span(option), message))
                continue
            once = not (self.catalog.habits.repeats or kind.is_list or entry.pipeline)
            if once and option.key in seen:
                message = f"{self.catalog.title} takes `{option.key}` only once"
                self.fault("option-value", option.span, message, "keep one of them", element.name)
            seen.add(option.key)
            held += self._value(element, option, kind, depth)
        return tuple(held)

    def _value(self, element: Element, option: Option, kind: OptionKind, depth: int) -> list[Node]:
        def refuse(span: Span, message: str) -> None:
            help = f"`{option.key}` takes {scalars.expected(kind)}"
            if not kind.is_list and "," in (option.value or ""):
                help += "; between two options goes a space, and no comma"
            self.fault("option-value", span, message, help, element.name, option.key)

        if option.value is None:
            if kind.kind not in ("bool", "either") and "" not in kind.choices:
                refuse(option.span, f"the option `{option.key}` needs `=` and a value")
            return []
        held: list[Node] = []
        for span in self._items(value_span(option), kind):
            text = self.word[span.start : span.end]
            if kind.kind.endswith("pipeline") and text and depth < _DEEPEST_OPTION:
                anchored, before = kind.kind == "anchored-pipeline", (len(self.faults), self.sound)
                held += self.anchored(span, depth + 1) if anchored else self.bare(span, None, depth + 1)
                if kind.kind == "late-pipeline":
                    self.faults[before[0] :] = [_ignored(fault) for fault in self.faults[before[0] :]]
                    self.sound = before[1]
            elif HOLE not in text and not scalars.takes(kind, text):
                refuse(span if text else option.span, f"`{text}` is no value of the option `{option.key}`")
        return held

    def _items(self, span: Span, kind: OptionKind) -> list[Span]:
        habits = self.catalog.habits
        if habits.unquotes:
            span = values.unquoted(self.word, span)
        elif habits.quotes:
            span = values.trimmed(self.word, span)
        if not kind.is_list:
            return [span]
        if span.start == span.end and habits.empty_lists:
            return []
        items = values.items(self.word, span, habits.nests_lists)
        return [values.unquoted(self.word, item) for item in items] if habits.unquotes else items


def _ignored(fault: Fault) -> Fault:
    """The pass complains of a pipeline that it cannot parse, and goes on."""
    return fault._replace(kind="ignored-pipeline", cause=fault.kind) if fault.refuses else fault


def key_span(option: Option) -> Span:
    return Span(option.span.start, option.span.start + max(len(option.key), 1))


def value_span(option: Option) -> Span:
    return Span(option.span.end - len(option.value or ""), option.span.end)
