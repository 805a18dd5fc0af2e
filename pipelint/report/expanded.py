"""An outline with each alias replaced by what it runs, and what that takes for granted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pipelint.llvm import expansion
from pipelint.llvm.catalog.release import Catalog
from pipelint.report.outline import Step, paths

OPTIONS = "opt's defaults, with no profile, plugin or `-passes-ep-*` flag"


def aliases(steps: Sequence[Step]) -> list[str]:
    names = (step.name for *_, step in paths(steps, expansions=False))
    return list(dict.fromkeys(filter(expansion.is_alias, names)))


def expanded(steps: Sequence[Step], catalog: Catalog) -> list[Step]:
    """With a step for each extension point."""
    found: list[Step] = []
    for step in steps:
        if step.inner is not None:
            found.append(step._replace(inner=tuple(expanded(step.inner, catalog))))
        elif expansion.is_alias(step.name):
            expansion.required(step.name, catalog)
            inside = [inner._replace(sampled=step.sampled) for inner in step.expansion or ()]
            found += _with_points(inside, expansion.points(step.name, catalog)[::-1], [0], 0)
        else:
            found.append(step)
    return found


def _with_points(
    steps: Sequence[Step], pending: list[expansion.Point], passed: list[int], depth: int
) -> Iterator[Step]:
    """`pending` has the next point last, and `passed` counts the steps so far."""
    for step in [*steps, None]:
        while pending and (pending[-1].position, pending[-1].depth) == (passed[0], depth):
            yield Step(f"-{expansion.POINT_PREFIX}{pending.pop().name}", None, is_point=True)
        if step:
            passed[0] += 1
            inner = step.inner and tuple(_with_points(step.inner, pending, passed, depth + 1))
            yield step._replace(inner=inner)


def point_records(steps: Sequence[Step], above: tuple[int, ...] = ()) -> Iterator[dict[str, object]]:
    """`path` indexes the pipeline and then `children`, up to the index at which the passes would stand."""
    index = 0
    for step in steps:
        if step.is_point:
            yield {"flag": step.name, "path": [*above, index]}
        else:
            yield from point_records(step.inner or (), (*above, index))
            index += 1


def assumptions(names: Sequence[str], catalog: Catalog) -> dict[str, object]:
    return {
        "options": OPTIONS,
        "target": None,
        "targets_that_differ": list(catalog.expansion_targets),
        "sampled": _is_sampled(names, catalog),
    }


def notes(names: Sequence[str], catalog: Catalog) -> list[str]:
    """The same in words."""
    target = "Target: none, as for a module with no triple."
    if catalog.expansion_targets:
        target += f" These change `{expansion.TYPICAL}`: {', '.join(catalog.expansion_targets)}."
    sampled = f"LLVM {catalog.release} cannot print an alias: these classes ran on a sample with one loop."
    return [f"Options: {OPTIONS}.", target, *[sampled] * _is_sampled(names, catalog)]


def _is_sampled(names: Sequence[str], catalog: Catalog) -> bool:
    return any(isinstance(expansion.recorded(name, catalog), list) for name in names)
