"""Whether a sequence can be rewritten where it stands, and the parts that the rewrite is made of."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipelint.dialect import storage
from pipelint.languages.compiled.preprocessor import COMMENT, LITERAL, preprocess
from pipelint.languages.pass_api import Role
from pipelint.llvm.catalog import api
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.migrate.aliasing import BASIC, OF_METADATA
from pipelint.llvm.resolve.nodes import Node, leaves
from pipelint.llvm.rules.wording import listed
from pipelint.model import Release, Span, Unwritable, local
from pipelint.ports.contents import Contents, adding, contents, function_of, option_name, tuning
from pipelint.ports.verdict import reaches
from pipelint.sites.sequences import PassSequence, Step
from pipelint.text.searching import blanked, united
from pipelint.text.statements import Page

_NOT_CODE = {
    True: re.compile(rf"{COMMENT}|{LITERAL}", re.DOTALL),
    False: re.compile(r"#[^\n]*"),
}
_MACRO = re.compile(r"(?m)^[ \t]*(?!\w*(?:DEBUG|ASSERT|LOG|CHECK))([A-Z][A-Z0-9_]{2,})[ \t]*[(;]")
_LOOPS = ("loop", "loop-mssa")


class Fragment(NamedTuple):
    """Passes that are added one straight after another."""

    steps: Sequence[Step]
    contents: Contents


class Layout(NamedTuple):
    manager: Step
    fragments: Sequence[Fragment]
    runs: Sequence[Step]
    machine: Step | None
    options: dict[str, Step]
    alias_pipeline: str  # what the legacy manager had; empty where the new one's default does as well
    risks: Sequence[str]


def statement(step: Step) -> Span:
    return local(step.call.around.statement or Span(0, 0))


def holds(outer: Span | None, inner: Span | None) -> bool:
    return bool(outer and inner and outer.start <= inner.start and inner.end <= outer.end)


def code(page: Page, span: Span) -> str:
    """With blanks in the place of comments and strings."""
    return _NOT_CODE[page.braces].sub(lambda match: " " * len(match[0]), page.text[span.start : span.end])


def require_local(group: Sequence[PassSequence], page: Page, release: Release) -> None:
    """Every use of the managers and their builders has to be a statement that the rewrite replaces."""
    steps = [step for sequence in group for step in sequence.every_step]
    function = steps[0].call.around.function
    for sequence in group:
        first = sequence.steps[0].call
        if first.role is not Role.MANAGER or not first.holder or not first.around.block:
            raise Unwritable(
                "its manager is not a local variable that is made here, or its function does not parse"
            )
    for step in steps:
        call = step.call
        if call.around.function != function:
            raise Unwritable("it runs through several functions")
        if call.role is Role.EMIT:
            raise Unwritable("its manager also generates code, for which it has to stay")
        if call.role is Role.POPULATE and not (step.builder and step.builder[0].call.holder):
            raise Unwritable("its builder is not a local variable that is made here")
        if call.around.statement is None:
            raise Unwritable(f"the result of `{call.name}` is used")
        if not reaches(step, release) or step.when != steps[0].when:
            raise Unwritable("a part of it stands under a release test")
        if call.role is Role.TUNE and (option_name(call) is None or len(call.arguments) != 1):
            raise Unwritable(f"the new pass manager has no such option as `{call.name}`")
    for maker in (step for step in steps if step.call.role in (Role.MANAGER, Role.BUILDER)):
        _require_no_other_use(maker, steps, page)


def _require_no_other_use(maker: Step, steps: Sequence[Step], page: Page) -> None:
    name, around = maker.call.holder, maker.call.around
    declared = [step for step in steps if step.call.holder == name and not step.call.name]
    is_scoped = page.braces and not declared
    scope = local(around.block if is_scoped and around.block else around.function)
    own = (statement(step) for step in steps if holds(scope, statement(step)))
    rest = blanked(
        code(page, scope), united(Span(start - scope.start, end - scope.start) for start, end in own)
    )
    # `pm = ...` may set a variable that is declared in an outer block, or that is a parameter.
    is_assigned = page.braces and re.match(rf"{name}\s*=", page.text[slice(*statement(maker))])
    macros = preprocess(page.text).macros if page.braces and "define" in page.text else ()
    used = set(re.findall(r"\w+", rest)) if macros else set()
    rest += "".join(f" {page.text[slice(*body)]}" for macro, body, _ in macros if macro in used)
    if re.search(rf"(?<![\w.]){name}\b", rest) or (is_assigned and not declared):
        raise Unwritable(f"`{name}` has other uses, which are not followed")


class Target(NamedTuple):
    releases: Sequence[Release]
    library: Library
    source: Release | None = None  # that the code was written for


def layout(sequence: PassSequence, page: Page, target: Target, joins: bool) -> Layout:
    """Without `joins`, each call is a fragment."""
    manager, *steps = sequence.steps
    runs = list({step.call.span: step for step in steps if step.call.role is Role.RUN}.values())
    machines = [step for step in steps if step.call.role is Role.TARGET]
    added = adding(steps)
    if not runs:
        raise Unwritable("its manager is not run here")
    if not all(holds(manager.call.around.block, step.call.around.statement) for step in added + runs):
        raise Unwritable("its manager is made in one block and used in another")
    is_repeated = len({step.call.span for step in added}) < len(added)
    if is_repeated or any(step.call.around.loop != manager.call.around.loop for step in added):
        raise Unwritable("a loop adds its passes")
    filling = code(page, Span(statement(manager).end, max(statement(s).start for s in [manager, *added])))
    if page.braces and re.search(r"(?m)^\s*(?!default)\w+:(?!:)", filling):
        raise Unwritable("a `goto` may add its passes again")
    fragments = [
        Fragment(run, contents(run, target.releases[-1], target.library, target.source))
        for run in _runs(added, page, joins)
    ]
    if foreign := [step.call.name for fragment in fragments for step in fragment.contents.foreign]:
        raise Unwritable(f"a pipeline cannot name {listed(dict.fromkeys(foreign), 'or', 4)}")
    if lost := [name for fragment in fragments for name in fragment.contents.lost]:
        raise Unwritable(f"no pass takes the place of {listed(dict.fromkeys(lost), 'or', 4)}")
    for step in added if manager.call.api == "cpp" else ():
        function = function_of(step)
        stays = function and api.has(function.releases, target.releases[-1])
        is_kept_in_place = stays or step.call.name in storage.shipped("api-history")["classes"]
        if (
            is_kept_in_place
            and step.call.arguments
            and contents([step], target.releases[-1], target.library).risks
        ):
            raise Unwritable(f"a pipeline cannot hold what `{step.call.name}` is given")
    options = {name: step for populate in steps for name, step in tuning(populate).items()}
    for step in [*machines, *options.values()]:
        if machines[1:] or not step.call.arguments or not holds(step.call.around.block, runs[-1].call.span):
            raise Unwritable(
                f"`{step.call.name}` is called under a condition, or in a way that is not followed"
            )
    risks = [risk for fragment in fragments for risk in fragment.contents.risks]
    risks += regrouping([fragment.contents.nodes for fragment in fragments])
    if any(re.search(r"//|/\*(?! ?\w+ ?=? ?\*/)|#", page.text[slice(*statement(step))]) for step in steps):
        risks.append("a comment inside one of its statements is lost")
    between = code(page, Span(statement(manager).start, statement(runs[-1]).start))
    if manager.call.api in ("c", "cpp") and (macro := _MACRO.search(between)):
        risks.append(f"`{macro[1]}` may be a macro that adds a pass")
    aliases, left_out = alias_pipeline(steps, [node for part in fragments for node in part.contents.nodes])
    risks += [f"`{name}` is left out, since not every run comes after it" for name in left_out]
    return Layout(manager, fragments, runs, next(iter(machines), None), options, aliases, risks)


def alias_pipeline(steps: Sequence[Step], nodes: Sequence[Node]) -> tuple[str, list[str]]:
    """The legacy manager's alias analyses, and the calls that add one for only some of its runs.

    Unlike the new manager, it trusted the metadata on aliasing only where a call or a builder told it to.
    """
    is_asked = any(leaf.entry and leaf.entry.alias_analysis for leaf in leaves(nodes))
    if not is_asked or any(step.call.role is Role.POPULATE for step in steps):
        return "", []
    named, left_out, has_run = set(), [], False
    for step in steps:
        has_run |= step.call.role is Role.RUN
        if (function := function_of(step)) and function.flag in OF_METADATA:
            if step.conditional or has_run:
                left_out.append(step.call.name)
            else:
                named.add(function.flag)
    return "" if named == {*OF_METADATA} else ",".join([BASIC, *sorted(named)]), left_out


def _runs(steps: Sequence[Step], page: Page, joins: bool) -> list[list[Step]]:
    runs: list[list[Step]] = []
    for step in steps:
        last, block = runs[-1][-1] if runs and joins else None, step.call.around.block
        shares_block = last and block and block == last.call.around.block
        if last and shares_block and not code(page, Span(statement(last).end, statement(step).start)).strip():
            runs[-1].append(step)
        else:
            runs.append([step])
    return runs


def regrouping(fragments: Sequence[Sequence[Node]]) -> Iterator[str]:
    """The legacy manager put a pass into the walk that was open, which a later fragment cannot join."""
    walks: set[str] = set()
    for nodes in filter(None, fragments):
        first, last = nodes[0], nodes[-1]
        if "cgscc" in walks and first.name in ("cgscc", "function"):
            yield "passes that shared one walk of the call graph will now run one after the other"
        elif "loop" in walks and first.name == "function" and first.inner and first.inner[0].name in _LOOPS:
            yield "passes that shared one walk of the loops will now run one after the other"
        is_loop = last.name == "function" and last.inner and last.inner[-1].name in _LOOPS
        walks.add("loop" if is_loop else last.name)
