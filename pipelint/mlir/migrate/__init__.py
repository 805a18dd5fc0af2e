"""Moving an MLIR command to a later release, and writing its pipeline as canonical text."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal

from pipelint.dialect.outcome import Migration
from pipelint.llvm.catalog.library import Library
from pipelint.mlir.catalog import RELEASES, history
from pipelint.mlir.catalog.entries import Catalog
from pipelint.mlir.command import Part, Reading, read
from pipelint.mlir.migrate import shape
from pipelint.mlir.migrate.advice import advise
from pipelint.mlir.migrate.canonical import deletions
from pipelint.mlir.migrate.draft import Draft
from pipelint.mlir.migrate.names import Renamer
from pipelint.mlir.migrate.stages import Stages
from pipelint.mlir.migrate.successors import Plan, unfinished
from pipelint.mlir.resolve.tree import Fault, walk
from pipelint.model import Command, Problem, Release, Rewrite, Unwritable, apply_changes

_FIRST_WRAPPED = Release(16)


@lru_cache(maxsize=4096)
def migrate(command: Command, source: Release | None, target: Release, library: Library) -> Migration:
    now = read(command, target, library)
    stated = read(command, source, library) if source and source < target else None
    if stated and stated.refusals:
        stated = None  # it was not written for that release, or has been migrated
    if stated and shape.crosses(stated, now) and (part := _wrapped_already(stated, now)):
        if not now.refusals:
            return _with_two_meanings(stated, now, part, library)
        if _idle_anchors(stated):
            stated = None  # it names operations of a later release
    if stated is None and not now.faults:
        return Migration()
    then = stated or _newest_to_accept(now, library)
    if any(fault.kind == "syntax" for fault in then.faults):
        return _left(now, now)
    draft = Draft(command.words)
    renamer = Renamer(draft, then, now.catalog, library)
    try:
        renamer.flags()
        shape.reshape(renamer, now, trusted=stated is not None)
        rewrite = _with_successors(draft, then, now, library)
    except Unwritable as error:
        return _left(now, now, str(error)) if now.refusals else Migration(None, _to_complete(then, target))
    if rewrite is None:
        return _left(now, now) if now.refusals else Migration(None, tuple(draft.remarks))
    result = read(command._replace(words=apply_changes(command.words, rewrite.changes)), target, library)
    return _left(now, result) if result.refusals else Migration(rewrite, tuple(draft.remarks))


def _with_successors(draft: Draft, then: Reading, now: Reading, library: Library) -> Rewrite | None:
    """The draft has the new names and the new shape. What is lost even so may have several successors."""
    rewrite, target = draft.rewrite(), now.catalog.release
    stages = Stages(now.command)
    stages.apply(rewrite.changes if rewrite else ())
    # Where no release takes the whole command, a pass that is lost still shows how old a part of it is.
    lost = (history.of_pass(f.name, now.catalog) for f in now.faults if f.kind == "unknown-pass")
    source = min([then.catalog.release, *(Release(fate.changes[0].gone.major - 1) for fate in lost if fate)])
    plan = Plan(read(stages.command, target, library) if rewrite else now, source)
    if not plan.risks:
        return rewrite
    stages.apply(list(plan.changes()))
    # The successors may need anchors, or a pipeline in the place of flags.
    after = read(stages.command, target, library)
    placing = Draft(after.command.words)
    shape.reshape(Renamer(placing, after, after.catalog, library), after, trusted=False)
    stages.apply(placed.changes if (placed := placing.rewrite()) else ())
    whole = stages.draft({part.word for part in then.parts if part.text})
    whole.risks = [*draft.risks, *plan.risks, *placing.risks]
    return whole.rewrite()


def _to_complete(then: Reading, target: Release) -> tuple[Problem, ...]:
    """For a command to which the missing passes cannot be added."""
    problems = []
    for part, node, change in unfinished(then, then.catalog.release, target):
        help = "add " + " and ".join(f"`{name}`" for name in change.into) + " after it"
        span = node.element.span
        problems.append(Problem("changed-behaviour", "warning", part.word, span, change.risk, help=help))
    return tuple(problems)


def reformat(
    command: Command, release: Release, style: Literal["explicit", "short"], library: Library
) -> Migration:
    """Both styles give the same text: MLIR infers no anchor that could be left out."""
    reading = read(command, release, library)
    broken = [
        fault._replace(word=part.word)
        for part in reading.parts
        for fault in part.resolution.faults
        if fault.kind == "syntax"
    ]
    if broken:
        return Migration(None, tuple(_problem(fault, reading.catalog) for fault in broken))
    splices = tuple(deletions(reading))
    return Migration(Rewrite(splices) if splices else None)


def _wrapped_already(then: Reading, now: Reading) -> Part | None:
    """A pipeline that the target too would read as whole."""
    outer = ((part, shape.lone_anchor(part)) for part in then.parts)
    return next((p for p, node in outer if node and node.element.name in (now.catalog.top, "any")), None)


def _lost_anchors(reading: Reading) -> bool:
    """Whether some anchor is of an earlier release. The history knows that of downstream tools too."""
    nodes = walk(node for part in reading.parts for node in part.nodes)
    return any(n.is_anchor and history.of_operation(n.element.name, reading.catalog) for n in nodes)


def _idle_anchors(reading: Reading) -> bool:
    """Whether some anchor names nothing in this release."""
    return _lost_anchors(reading) or any(fault.kind == "unknown-anchor" for fault in reading.faults)


def _newest_to_accept(now: Reading, library: Library) -> Reading:
    """Of the releases that accept the command, the newest in which all of it runs. With none, the target."""
    if not now.refusals:
        return now
    earlier = (read(now.command, r, library) for r in reversed(RELEASES) if r < now.catalog.release)
    accepting = []
    for reading in earlier:
        if not reading.refusals:
            if not _idle_anchors(reading):
                return reading
            accepting.append(reading)
    return accepting[0] if accepting else now


def _with_two_meanings(then: Reading, now: Reading, part: Part, library: Library) -> Migration:
    """Every migrated pipeline has this shape, so it is an error only where it cannot be one of those."""
    element, old, new = part.nodes[0].element, then.catalog.release, now.catalog.release
    problem = Problem(
        "mlir-outer-anchor",
        "error" if _lost_anchors(now) else "warning",
        part.word,
        element.span,
        f"MLIR {old} and MLIR {new} both take this pipeline, with different meanings",
        (f"{old} runs it on each `{element.name}` in the top module, and {new} on the top module",),
        f"leave it if the top module is meant; to keep what {old} did, wrap it in `{now.catalog.top}(...)`",
    )
    if problem.severity == "error":
        return Migration(None, (problem,))
    # The shape stays, and the passes that it lacks are missing under either meaning.
    rewrite, problems = migrate(now.command, _FIRST_WRAPPED, new, library)
    return Migration(rewrite, (problem, *problems))


def _problem(fault: Fault, catalog: Catalog) -> Problem:
    advice = advise(fault, catalog)
    return Problem(fault.rule, "error", fault.word, fault.span, fault.message, advice.notes, advice.help)


def _left(now: Reading, result: Reading, reason: str = "") -> Migration:
    """The faults that the best rewrite would still have, at their places in the command as written."""
    remaining = {(fault.kind, fault.name, fault.key) for fault in result.refusals}
    faults = [fault for fault in now.refusals if (fault.kind, fault.name, fault.key) in remaining]
    problems = [_problem(fault, now.catalog) for fault in faults]
    # Others show only once the pass has its new name or its anchor.
    shown = {(fault.kind, fault.name, fault.key) for fault in faults}
    word = next((fault.word for fault in now.faults), 0)
    problems += [
        _problem(fault, now.catalog)._replace(word=word, span=None)
        for fault in result.refusals
        if (fault.kind, fault.name, fault.key) not in shown
    ]
    return Migration(None, tuple(p._replace(notes=(*p.notes, reason)) if reason else p for p in problems))
