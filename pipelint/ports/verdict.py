"""What a release lacks of a sequence, and how much of the sequence is known."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipelint.languages.pass_api import Role
from pipelint.llvm.catalog import api, timeline
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.rules.wording import listed
from pipelint.model import HOLE, Finding, Release, Span, Unknown
from pipelint.ports.contents import (
    adding,
    contents,
    function_of,
    is_legacy,
    releases_with,
    taking_arguments,
)
from pipelint.sites.sequences import PassSequence, Step

REMOVED, DEPRECATED = "removed-pass-api", "legacy-pass-manager"
FIRST_RUNNING_TEXT = Release(13)
"""From here on, every API can run a pipeline that is given as text."""


class Lacking(NamedTuple):
    step: Step
    release: Release  # the last of those that lack it
    absence: str


def reaches(step: Step, release: Release) -> bool:
    return min(release, Release(36)) in step.when.releases


def is_lone(sequence: PassSequence) -> bool:
    return sequence.steps[0].call.role in (Role.NAME, Role.HEADER)


def lacking(sequence: PassSequence, releases: Sequence[Release]) -> list[Lacking]:
    found = []
    for step in sequence.every_step:
        having = releases_with(step, sequence)
        without = [r for r in releases if having and reaches(step, r) and not api.has(having, r)]
        if having and without and not step.when.doubt:
            found.append(Lacking(step, without[-1], _absence(step, having, without[-1])))
    return found


def _absence(step: Step, having: Sequence[Release], release: Release) -> str:
    if step.lacks_header and (function := function_of(step)):
        back = f"it is back in {function.back_in[0]}, in `{function.headers[-1]}`"
        return f"{timeline.absence(having, release)} ({back})"
    if step.call.api != "llvmlite":
        return timeline.absence(having, release)
    minor = min(minor for minor, held in api.LLVMLITE.items() if held > having[-1])
    return f"removed in llvmlite 0.{minor}, which holds LLVM {api.LLVMLITE[minor]}"


def is_site(sequence: PassSequence, releases: Sequence[Release]) -> bool:
    """Code generation still needs the legacy manager, and a name that exists is no sequence."""
    steps = sequence.every_step
    if not is_legacy(sequence) or not any(reaches(step, r) for step in steps for r in releases):
        return False
    if is_lone(sequence) or steps[0].call.role is Role.SETUP:
        known = ((step, having) for step in steps if (having := releases_with(step, sequence)))
        return any(reaches(step, r) and not api.has(having, r) for step, having in known for r in releases)
    return all(step.call.role is not Role.EMIT for step in steps) or bool(lacking(sequence, releases))


def unknowns(sequence: PassSequence, release: Release, library: Library) -> list[Unknown]:
    found = [step.when.doubt for step in sequence.every_step if step.when.doubt]
    for step in adding(step for step in sequence.steps if reaches(step, release)):
        inside = contents([step], release, library)
        if any(node.name.startswith("[") for node in inside.nodes):
            reason = f"`{step.call.name}` is not one of LLVM's passes"
            found.append(Unknown(reason, step.call.span, cause="manager"))
        elif any(HOLE in node.name for node in inside.nodes):
            found.append(Unknown("the builder's level is not known", step.call.span))
    return [*found, *sequence.gaps]


def one_way(sequence: PassSequence, release: Release) -> list[Step]:
    """Steps that can all be made in one run: of arms that exclude each other, the first is taken."""
    return [step for step in sequence.steps if reaches(step, release) and not step.is_alternative]


def pipeline(sequence: PassSequence, release: Release, library: Library) -> str:
    """A name on its own gives its pass."""
    steps = one_way(sequence, release)
    if is_lone(sequence) and (function := function_of(sequence.steps[0])) and function.flag:
        steps = [step._replace(call=step.call._replace(role=Role.ADD)) for step in steps]
    elif steps and steps[0].call.role is Role.BUILDER:
        call = steps[-1].call._replace(role=Role.POPULATE, span=Span(1 << 62, 1 << 62), on_functions=False)
        steps = [Step(call._replace(name=""), builder=tuple(steps))]
    return contents(steps, release, library).text(release, library)


def notes(sequence: PassSequence, release: Release, library: Library) -> Iterator[str]:
    steps = adding(step for step in sequence.steps if reaches(step, release))
    inside = contents(steps, release, library)
    if text := pipeline(sequence, release, library).replace(HOLE, "..."):
        whole = "what is known of the sequence" if sequence.gaps else "the sequence"
        yield f"{'it' if is_lone(sequence) else whole} amounts to `{text}`"
    if names := dict.fromkeys(step.call.name for step in steps if step.conditional):
        yield f"a condition decides on {listed(names, most=6)}"
    shown = {step.call.span for step in steps if not step.is_alternative}  # a case may be fallen into
    if names := dict.fromkeys(step.call.name for step in steps if step.call.span not in shown):
        yield f"left out, since they stand in another arm: {listed(names, most=6)}"
    if names := dict.fromkeys(node.name[1:-1] for node in inside.nodes if node.name.startswith("[")):
        yield f"not LLVM's, and to be ported to the new pass manager: {listed(names, most=6)}"
    if inside.lost:
        yield f"no pass takes the place of {listed(inside.lost, 'or')}"


def removed(
    sequence: PassSequence, releases: Sequence[Release], library: Library, claimed: set[Span]
) -> Iterator[Finding]:
    """One for each function that the sequence runs through. `claimed` are the calls reported already."""
    by_function: dict[Span, list[Lacking]] = {}
    for found in lacking(sequence, releases):
        if found.step.call.span not in claimed:
            by_function.setdefault(found.step.call.around.function, []).append(found)
    for group in by_function.values():
        first, *rest = sorted(group, key=lambda found: found.step.call.span)
        claimed.update(found.step.call.span for found in (first, *rest))
        call = first.step.call
        name = "run` with no `PassBuilder" if call.role is Role.RUN else call.name
        message = f"{'the header ' * (call.role is Role.HEADER)}`{name}` was {first.absence}"
        if _has_lost_parameters(first):
            count = len(call.arguments)
            message = f"the form of `{name}` with {count} argument{'s' * (count > 1)} was {first.absence}"
        others: dict[str, dict[str, None]] = {}
        for found in rest:
            if found.step.call.name != call.name:
                absence = found.absence + ", with these arguments" * _has_lost_parameters(found)
                others.setdefault(absence, {})[found.step.call.name] = None
        more = [f"also {absence}: {listed(names, most=8)}" for absence, names in others.items()]
        yield Finding(REMOVED, "error", call.span, message, (*more, *notes(sequence, first.release, library)))


def _has_lost_parameters(found: Lacking) -> bool:
    function, taking = function_of(found.step), taking_arguments(found.step)
    if not (function and taking):
        return False
    return api.has(function.releases, found.release) and not api.has(taking, found.release)


def deprecated(sequence: PassSequence, releases: Sequence[Release], library: Library) -> Iterator[Finding]:
    release = releases[-1]
    steps = [step for step in sequence.steps if reaches(step, release) and not step.when.doubt]
    if release >= FIRST_RUNNING_TEXT and any(map(function_of, adding(steps))):
        message = (
            "LLVM keeps the legacy pass manager only for code generation, and is removing its other passes"
        )
        remarks = tuple(notes(sequence, release, library))
        yield Finding(DEPRECATED, "warning", steps[0].call.span, message, remarks)
