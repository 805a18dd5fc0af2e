"""What each alias runs, where its extension points are, and which back ends change it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from pipelint.binaries.binary import Opt, each, sample, those
from pipelint.binaries.passes import NESTS, shortest
from pipelint.dialect.storage import Document
from pipelint.llvm.catalog.targets import TARGETS
from pipelint.llvm.expansion import POINT_PREFIX, TYPICAL, Point, write_points
from pipelint.llvm.syntax import parse
from pipelint.pipeline.tree import Element

_ALIAS = re.compile(r"default|(thin|fat)?lto(-pre-link)?")
_CONTAINER = re.compile("Adaptor|PassManager|Repeated|Wrapper")
# Up to LLVM 11, a pass that is alone in its adaptor is logged only as the adaptor's template argument.
_RUNNING = re.compile(r"Running pass: (?:(?:llvm::)?\w+Adaptor<)*(?:llvm::)?(\w+)")


def sections(opt: Opt, catalog: Document) -> Document:
    """`catalog` holds the passes, the extension points and the targets."""
    expansions = each(lambda alias: _expansion(opt, alias), _aliases(catalog["passes"]))
    points = catalog["extension_points"]
    places = each(lambda alias: write_points(_points(opt, alias, expansions[alias], points)), expansions)
    traced = {name for found in expansions.values() if isinstance(found, list) for name in found}

    def changes(target: str) -> bool:
        found, plain = _expansion(opt, TYPICAL, f"-mtriple={TARGETS[target].triple}"), expansions[TYPICAL]
        # How often a pass runs in a trace also turns on what the target makes of the sample.
        return found != plain if isinstance(found, str) else {*found} != {*plain}

    return {
        "expansions": expansions,
        "extension_places": {alias: text for alias, text in places.items() if text},
        "expansion_targets": those(changes, catalog["targets"]) if expansions else [],
        "pass_classes": passes_of_classes(opt, traced, catalog["passes"]) if traced else {},
    }


def are_as_in(opt: Opt, catalog: Document) -> bool:
    """Whether each alias of the catalog runs here what it ran there."""
    stored: Document = catalog["expansions"]
    same_aliases = {*_aliases(catalog["passes"])} == stored.keys()
    return same_aliases and each(lambda alias: _expansion(opt, alias), stored) == stored


def _aliases(passes: Document) -> Iterator[str]:
    for name in filter(_ALIAS.fullmatch, passes):
        parameters = sorted(passes[name].get("parameters", ()))
        levels = [word for word in parameters if word.startswith("O")]
        others = [word for word in parameters if word not in levels]
        for count in range(len(others) + 1):
            for chosen in combinations(others, count):
                yield from (f"{name}<{';'.join([level, *chosen])}>" for level in levels)


def _expansion(opt: Opt, alias: str, *words: str) -> str | list[str]:
    """An alias as a pipeline. Releases that cannot print one give the classes that ran on a sample."""
    printed = opt.pipeline(alias, "-print-pipeline-passes", "-disable-verify", *words).out
    return printed.decode(errors="replace").strip() or trace(opt, alias, *words)


def trace(opt: Opt, text: str, *words: str) -> list[str]:
    log = opt.pipeline(text, "-debug-pass-manager", "-disable-verify", *words, module=sample("lasting")).log
    return [name for name in _RUNNING.findall(log) if not _CONTAINER.search(name)]


def passes_of_classes(opt: Opt, classes: set[str], passes: Document) -> dict[str, str]:
    """A pipeline that runs just that class. Where several passes are of one, the shortest name is taken."""
    # A pass that holds others would be taken for the last of them.
    names = [n for n in passes if "targets" not in passes[n] and not (_ALIAS.fullmatch(n) or "inliner" in n)]
    texts = [
        NESTS[level].format(shortest(name, passes[name]))
        for name in sorted(names, key=lambda name: (len(name), name), reverse=True)
        for level in passes[name]["levels"]
    ]
    traces = each(lambda text: trace(opt, text), texts)
    return {ran[-1]: text for text, ran in traces.items() if ran and ran[-1] in classes}


def _points(opt: Opt, alias: str, plain: str | list[str], levels: Mapping[str, str]) -> list[Point]:
    """All are filled in one run: the nth with n passes that do nothing, and then one that ends the count."""
    names = sorted(levels)
    flags = [
        f"-{name}={f'no-op-{levels[name]},' * number}invalidate<no-op-{levels[name]}>"
        for number, name in enumerate(names, 1)
    ]
    marked = _expansion(opt, alias, *flags)
    names = [name.removeprefix(POINT_PREFIX) for name in names]
    if isinstance(marked, list):
        return list(_in_trace(marked, plain, names))
    return list(_in_tree(parse(marked).elements, names))


def _in_trace(marked: Sequence[str], plain: Sequence[str], names: Sequence[str]) -> Iterator[Point]:
    position = count = 0
    for name in marked:
        if name.startswith("NoOp"):
            count += 1
        elif count:
            yield Point(names[count - 1], position, 0)
            count = 0
        elif position < len(plain) and name == plain[position]:  # a new loop adaptor brings passes of its own
            position += 1


def _in_tree(elements: Sequence[Element], names: Sequence[str]) -> Iterator[Point]:
    position = count = 0
    for name, depth in lines(elements):
        if name.startswith("no-op-"):
            count += 1
        elif count:
            yield Point(names[count - 1], position, depth)
            count = 0
        else:
            position += 1


def lines(elements: Sequence[Element], depth: int = 0) -> Iterator[tuple[str, int]]:
    """Each name with its depth, without the adaptors that are there only to hold the markers."""
    for element in elements:
        if element.inner is not None and _is_marker(element):
            yield from lines(element.inner, depth)
        else:
            yield element.name, depth
            yield from lines(element.inner or (), depth + 1)


def _is_marker(element: Element) -> bool:
    return all(map(_is_marker, element.inner)) if element.inner else "no-op-" in element.name
