"""The rewrite of sequences for the new pass manager, as edits of their file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from pipelint.languages.pass_api import Api, Role
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.resolve.nodes import elements, leaves
from pipelint.llvm.resolve.resolver import resolve
from pipelint.model import HOLE, Edit, Level, Release, Span, Unwritable, local
from pipelint.pipeline.printer import show
from pipelint.ports.c import CWriter
from pipelint.ports.contents import Contents, bare, contents, number, tuning
from pipelint.ports.cpp import CppWriter
from pipelint.ports.go import GoWriter
from pipelint.ports.layout import Fragment, Target, alias_pipeline, code, layout, require_local, statement
from pipelint.ports.llvmlite import LlvmliteWriter
from pipelint.ports.rust import InkwellWriter, SysWriter
from pipelint.ports.verdict import FIRST_RUNNING_TEXT, lacking, one_way, pipeline, reaches
from pipelint.ports.writer import Passes, Setting, Writer, binding_name
from pipelint.sites.sequences import PassSequence, Step, When
from pipelint.text.statements import INDENT, Page

WRITERS: dict[Api, type[Writer]] = {
    "c": CWriter,
    "cpp": CppWriter,
    "go": GoWriter,
    "inkwell": InkwellWriter,
    "llvm-sys": SysWriter,
    "llvmlite": LlvmliteWriter,
}
_ABOVE = re.compile(r"\n[ \t]*(?://+|/\*+) (?![^\n]*[;)][ \t*/]*\r?\n)")  # but no code that is commented out
_NOT_KEPT = re.compile(r"\s|[\w.]*\binitialize\(\)")  # another port may delete that call


class Port(NamedTuple):
    """Of sequences that share a builder, and so are rewritten together. Offsets are those of the file."""

    writer: type[Writer]
    edits: tuple[Edit, ...]
    imports: tuple[str, ...]
    risk: str


def port(group: Sequence[PassSequence], page: Page, target: Target, taken: set[str]) -> Port:
    """`taken` are the names in use in the function, and gains the new ones. Raises `Unwritable`."""
    first = group[0].steps[0]
    if first.call.role is Role.SETUP:
        return _deletion(group[0], page, target)
    releases = [release for release in target.releases if reaches(first, release)] or target.releases
    require_local(group, page, releases[-1])
    if releases[0] < FIRST_RUNNING_TEXT:
        raise Unwritable(f"the new code needs LLVM {FIRST_RUNNING_TEXT} or later")
    if first.call.api == "c" and page.text[statement(first).end - 1] != ";":
        raise Unwritable("it calls the C API from another language")
    ports = [_Porting(sequence, page, target._replace(releases=releases), taken).port() for sequence in group]
    edits = {edit.span: edit for each in ports for edit in each.edits}
    if first.call.api == "go":
        _require_same_variables([step for sequence in group for step in sequence.every_step], edits.values())
    risks = [risk for each in ports for risk in each.risk.split("; ") if risk]
    risks += [risk for sequence in group for risk in sequence.risks]
    if Release(FIRST_RUNNING_TEXT.major - 1) in first.when.releases and first.when != When():
        risks.append(
            f"its release test also lets LLVM {FIRST_RUNNING_TEXT.major - 1} through, where this fails"
        )
    imports = tuple(name for each in ports for name in each.imports)
    return Port(ports[0].writer, tuple(edits.values()), imports, "; ".join(dict.fromkeys(risks)))


def _require_same_variables(steps: Sequence[Step], edits: Iterable[Edit]) -> None:
    """Go refuses a variable that nothing uses, as one may be once an option or an argument is dropped."""
    new = {*re.findall(r"\w+", " ".join(edit.text for edit in edits)), "true", "false"}
    for step in steps:
        given = "".join(map(bare, step.call.arguments)) if step.call.role in (Role.TUNE, Role.ADD) else ""
        if not new.issuperset(re.findall(r"\b[A-Za-z_]\w*", given)):
            raise Unwritable(f"a pipeline cannot hold what `{step.call.name}` is given")


def _deletion(sequence: PassSequence, page: Page, target: Target) -> Port:
    steps, edits = [found.step for found in lacking(sequence, target.releases)], {}
    own = [f"initialize{name}Pass" for name in re.findall(r"INITIALIZE_PASS(?:_BEGIN)?\(\s*(\w+)", page.text)]
    gone = rf"(?:[\w.:]*[.:])?(?:{'|'.join(step.call.name for step in steps)})\s*\("
    for step in steps:
        at, name = statement(step), step.call.name
        if name.endswith(")"):
            raise Unwritable("remove the argument")
        if name in own:
            raise Unwritable(f"the file defines `{name}`, which it now has to declare too")
        if not re.match(gone, code(page, at)) and not _holds_registry(step, page, gone):
            raise Unwritable(f"the result of `{name}` is used")
        edits[at] = page.replace(at, [], step.call.around.block is None, name)
    api = sequence.steps[0].call.api
    risk = "the legacy manager no longer knows these passes by name" * (api != "llvmlite")
    return Port(WRITERS[api], _filled(steps, edits, page), (), risk)


def _holds_registry(step: Step, page: Page, gone: str) -> bool:
    """Whether it declares a variable that is only handed to calls which go with it."""
    named = re.fullmatch(r"\w+ (\w+)(?:: \w+)? = [\w:]+\(\);", code(page, statement(step)))
    rest = re.sub(rf"{gone}\w+\)", "", code(page, local(step.call.around.function)))
    return named is not None and len(re.findall(rf"\b{named[1]}\b", rest)) == 1


def _filled(steps: Sequence[Step], edits: Mapping[Span, Edit], page: Page) -> tuple[Edit, ...]:
    """A block of Python that loses all of its statements gets `pass`."""

    def size(span: Span) -> int:
        return len(_NOT_KEPT.sub("", code(page, span)))

    blocks: dict[Span, list[Span]] = {}
    for step in steps if not page.braces else ():
        if step.call.around.block:
            blocks.setdefault(local(step.call.around.block), []).append(statement(step))
    filled = dict(edits)
    for block, spans in blocks.items():
        is_emptied = not any(re.sub("#.*", "", edits[span].text).strip() for span in spans)
        if is_emptied and sum(map(size, set(spans))) == size(block):
            filled[spans[0]] = Edit(spans[0], "pass")
    return tuple(filled.values())


def walked(page: Page, run: Step, kind: type[Writer]) -> str:
    """The module, if a loop does nothing but run the manager on each of its functions."""
    loop, at = local(run.call.around.loop or Span(0, 0)), statement(run)
    if not (kind.EVERY_FUNCTION and run.call.around.loop) or loop.end - loop.start > 1000:
        return ""
    text = f"{page.text[loop.start : at.start]}@{page.text[at.end : loop.end]}"
    match = re.fullmatch(kind.EVERY_FUNCTION, " ".join(text.split()))
    variable = "".join(re.findall(r"\w+", "".join(run.call.arguments)))
    return match["module"] if match and re.match(rf"for ?\(?(?:\w+ )?{variable}\b", text) else ""


def loop_replaced(page: Page, run: Step, lines: Sequence[str]) -> Edit:
    loop = local(run.call.around.loop or Span(0, 0))
    is_bare = page.text[max(loop.start - 200, 0) : loop.start].rstrip().endswith((")", "else"))
    return page.replace(loop, lines, is_bare and run.call.api == "c")


def passes_of(inside: Contents, target: Target, on_functions: bool, is_alone: bool = False) -> Passes:
    """The text for a manager of functions or of modules, which every release of the target takes."""
    releases, library, nodes = target.releases, target.library, inside.nodes
    if on_functions:
        _require_function_passes(inside)
        text = show(elements([inner for node in nodes for inner in node.inner or [node]]))
    else:
        text = inside.text(releases[0], library) if is_alone else inside.part()
    for release in releases if text else ():
        level: Level | None = "function" if on_functions else None
        if resolve(text.replace(HOLE, "2"), library.catalog(release), level).refused:
            raise Unwritable(f"LLVM {release} does not take `{text.replace(HOLE, '...')}`")
    return Passes(text, nodes)


def _require_function_passes(inside: Contents) -> None:
    if not all(n.name == "function" or (n.entry and "function" in n.entry.levels) for n in inside.nodes):
        raise Unwritable("its function pass manager is given a module pass")


def _setting(sequence: PassSequence, page: Page, releases: Sequence[Release]) -> Setting:
    """What a sequence says of itself, whether or not it can be rewritten."""
    steps = sequence.steps
    call = next((step.call for step in steps if step.call.role is Role.MANAGER), steps[0].call)
    machines = (step.call.arguments for step in steps if step.call.role is Role.TARGET)
    before = page.text[max(local(call.span).start - 80, 0) : local(call.span).start]
    is_maker = call.role in (Role.MANAGER, Role.BUILDER)
    return Setting(
        name=call.holder,
        release=releases[0],
        newest=releases[-1],
        on_functions=call.on_functions,
        machine="".join(next(machines, ())[:1]),
        options={name: _value(name, each) for step in steps for name, each in tuning(step).items()},
        namespace=(call.namespace or "".join(re.findall(r"(\w+)\.$", before))) if is_maker else "",
        inkwell=sequence.inkwell,
    )


class _Porting:
    def __init__(self, sequence: PassSequence, page: Page, target: Target, taken: set[str]) -> None:
        self.sequence, self.page, self.target = sequence, page, target
        call = sequence.steps[0].call
        kind = WRITERS[call.api]
        self.layout = layout(sequence, page, target, kind.JOINS)
        self.walks = {run.call.span: walked(page, run, kind) for run in self.layout.runs}
        self.on_functions = call.on_functions and not all(self.walks.values())
        setting = _setting(sequence, page, target.releases)._replace(
            on_functions=self.on_functions,
            alias_pipeline=self.layout.alias_pipeline,
            runs_again=len(self.layout.runs) > 1 or self.layout.runs[0].call.around.loop != call.around.loop,
        )
        self.writer = kind(page, setting, taken)
        self.edits: dict[Span, Edit] = {}

    def _passes(self, inside: Contents, is_alone: bool) -> Passes:
        if self.sequence.steps[0].call.on_functions:
            _require_function_passes(inside)
        return passes_of(inside, self.target, self.on_functions, is_alone)

    def _put(self, step: Step, lines: Sequence[str], label: str = "") -> None:
        at = statement(step)
        self.edits[at] = self.page.replace(at, lines, step.call.around.block is None, label)

    def _first(self, fragments: Sequence[Fragment]) -> Fragment | None:
        """The new code can start in the place of a fragment that is added whenever the manager is made."""
        manager, page = self.layout.manager, self.page
        if not fragments or fragments[0].steps[0].call.around.block != manager.call.around.block:
            return None
        start = statement(fragments[0].steps[0]).start
        between = code(page, Span(statement(manager).start, start))
        is_straight = not re.search(r"#|\bgoto\b|(?m:^\s*\w+:\s*$)", between)
        return fragments[0] if is_straight and statement(self.layout.runs[0]).start > start else None

    def _require_at_hand(self, start: Span) -> None:
        """A machine or an option that is set further down is now used where the new code starts."""
        layout = self.layout
        for step in filter(None, [layout.machine, *layout.options.values()]):
            names = set(re.findall(r"[A-Za-z_]\w*", "".join(step.call.arguments)))
            between = code(self.page, Span(start.end, max(statement(step).start, start.end)))
            if names & set(re.findall(r"\w+", between)) or re.search(r"#", between):
                raise Unwritable(f"what `{step.call.name}` is given is not yet known where the passes start")

    def port(self) -> Port:
        writer, layout = self.writer, self.layout
        fragments = [fragment for fragment in layout.fragments if fragment.contents.nodes]
        first = self._first(fragments)
        passes = [self._passes(f.contents, f is first and len(fragments) == 1) for f in fragments]
        for step in self.sequence.every_step:
            self._put(step, [], self._label(step))
        for before, step in (pair for fragment in layout.fragments for pair in pairwise(fragment.steps)):
            # The calls become one statement, so a comment between them has to say which pass it is about.
            if comment := _ABOVE.search(self.page.text, statement(before).end, statement(step).start):
                at = Span(comment.end(), comment.end())
                self.edits[at] = Edit(at, f"{self._label(step)}: ")
        anchor = first.steps[-1] if first else layout.manager
        self._require_at_hand(statement(anchor))
        later = passes[bool(first) :]
        label = self._label(anchor) if writer.JOINS else ""
        self._put(anchor, writer.start(passes[0] if first else None, later), label)
        for fragment, added in zip(fragments[bool(first) :], later, strict=True):
            label = self._label(fragment.steps[-1]) if fragment.steps[1:] else ""
            self._put(fragment.steps[-1], writer.add(added), label)
        for run in layout.runs:
            self._run(run)
        risks = [*layout.risks, *writer.risks]
        edits = _filled(self.sequence.every_step, self.edits, self.page)
        return Port(type(writer), edits, tuple(writer.imports), "; ".join(risks))

    def _run(self, run: Step) -> None:
        is_last = len(self.layout.runs) == 1
        keyword = "$" if self.page.braces else r"\w+=|\*\w+$"
        if len(run.call.arguments) != 1 or re.match(keyword, run.call.arguments[0]):
            raise Unwritable(f"`{run.call.name}` is given more than its input")
        if self.walks[run.call.span] and not self.on_functions:
            lines = self.writer.run(self.walks[run.call.span], is_last)
            self.edits[statement(run)] = loop_replaced(self.page, run, lines)
            return
        target = bare(run.call.arguments[0]) if self.page.braces else run.call.arguments[0]
        if self.on_functions and re.search(r"[(=]|\+\+|--", target):  # it is now written twice
            raise Unwritable(f"what `{run.call.name}` is given may have a side effect")
        self._put(run, self.writer.run(target, is_last))

    def _label(self, step: Step) -> str:
        """The pass that a comment beside the call speaks of."""
        if step.call.role is not Role.ADD:
            return ""
        nodes = contents([step], self.target.releases[-1], self.target.library).nodes
        return next((leaf.name.partition("<")[0] for leaf in reversed(list(leaves(nodes)))), step.call.name)


def _value(option: str, step: Step) -> str:
    text = step.call.arguments[0]
    return number(step, "").replace(HOLE, text) if option in ("level", "size") else text


def example(sequence: PassSequence, page: Page, release: Release, library: Library) -> str:
    """The code to write by hand, for a sequence that cannot be rewritten where it stands."""
    steps, setting = one_way(sequence, release), _setting(sequence, page, [release])
    first = sequence.steps[0].call
    nodes = contents(steps, release, library).nodes
    known = [node for node in nodes if not node.name.startswith("[")]
    text = pipeline(sequence, release, library)
    target = next((a for step in steps if step.call.role is Role.RUN for a in step.call.arguments), "")
    name = "".join(re.findall(r"\w+", setting.name)[-1:]) if first.role is not Role.BUILDER else ""
    # Where the level is not known, the reader has to put it in.
    options = {"level": "level", **setting.options, "size": "0"} if HOLE in text else setting.options
    setting = setting._replace(
        name=name or "pm",
        namespace=setting.namespace or binding_name(page.text),
        alias_pipeline=alias_pipeline(steps, known)[0],
        options=options,
    )
    fits_function = all(node.name == "function" for node in nodes)
    for on_functions in dict.fromkeys([setting.on_functions and fits_function, False]) if text else ():
        writer = WRITERS[first.api](page, setting._replace(on_functions=on_functions), set())
        unit = "function" if on_functions else "module"
        given = target if target and on_functions == setting.on_functions else unit
        with suppress(Unwritable):
            lines = [*writer.start(Passes(text, known), ()), *writer.run(given, True)]
            return "\n".join(line.replace(INDENT, "  ") for line in lines)
    return ""
