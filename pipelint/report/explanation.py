"""An outline as a tree, as a list with counts, or as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from pipelint.report.outline import Step, paths
from pipelint.report.terminal import counted, visible

_USES = {"memoryssa": "MemorySSA", "block-freq": "block frequencies", "branch-prob": "branch probabilities"}
_WIDEST = 40  # a longer name pushes its own remarks aside, and no others


def tree(steps: Sequence[Step]) -> str:
    return columns(list(_rows(steps, "", set())))


def _rows(steps: Sequence[Step], indent: str, said: set[str]) -> Iterator[tuple[str, str]]:
    for step in steps:
        name = f"[{step.name}]" if step.is_point else step.name
        yield indent + name, "; ".join(remarks(step, step.inferred in said))
        yield from _rows(step.inner or step.expansion or (), indent + "  ", {step.inferred})


def remarks(step: Step, explained: bool = False) -> list[str]:
    """`explained` says that the adaptor around it was inferred for the same reason."""
    found = []
    if step.inferred:
        found.append("inferred" if explained else f"inferred: {step.inferred}")
    if step.uses:
        found.append(f"uses {' and '.join(_USES[name] for name in step.uses)}")
    if step.is_point:
        found.append("extension point")
    elif step.sampled and step.expansion is not None:
        found.append("this release cannot print an alias: these classes ran on a sample with one loop")
    elif step.expansion is not None:
        number = len(_passes(step.expansion))
        found.append(f"{'holds' if '{' in step.name else 'expands to'} {counted(number, 'pass')}")
    return found


def _passes(steps: Sequence[Step]) -> list[Step]:
    """An alias counts as what it expands to. A pass with a pipeline in an option runs as well as that."""
    every = (path[-1] for path in paths(steps) if not path[-1].is_point)
    return [step for step in every if step.inner is None and (step.expansion is None or "{" in step.name)]


def listing(steps: Sequence[Step]) -> str:
    counts = Counter((step.level or "", step.name) for step in _passes(steps))
    digits = len(str(max(counts.values(), default=0)))
    rows = [(f"{count:{digits}}", level, name) for (level, name), count in counts.most_common()]
    total = f"{counted(counts.total(), 'place')}, {len(counts)} distinct"
    sampled = any(path[-1].sampled and path[-1].expansion is not None for path in paths(steps))
    return columns(rows) + total + "; an alias counts as the classes that ran on a sample" * sampled + "\n"


def records(steps: Sequence[Step]) -> list[dict[str, object]]:
    return [
        {
            "name": step.name,
            "level": step.level,
            "inferred": step.inferred or None,
            "uses": list(step.uses),
            "children": None if step.inner is None else records(step.inner),
            "expansion": None if step.expansion is None else records(step.expansion),
            "sampled": step.sampled,
        }
        for step in steps
        if not step.is_point
    ]


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Cells in columns. Only a cell that has another after it sets the width of its column."""
    cells = [[visible(cell) for cell in row] for row in rows]
    widths = [
        max((len(row[i]) for row in cells if any(row[i + 1 :]) and len(row[i]) <= _WIDEST), default=0)
        for i in range(len(cells[0]) if cells else 0)
    ]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in cells)
