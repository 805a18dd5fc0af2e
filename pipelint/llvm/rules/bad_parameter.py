from collections.abc import Iterator, Mapping
from typing import Any

from pipelint.dialect.rule import Example, Report, rule
from pipelint.dialect.spelling import nearest
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.release import Catalog, Signature, split_name
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.resolve.nodes import Node
from pipelint.llvm.resolve.parameters import Flaw, describe, expected, kind_of
from pipelint.llvm.rules.wording import listed, what_became
from pipelint.model import Span


@rule(
    "bad-parameter",
    "error",
    """A pass or an adaptor is given a parameter that it does not take, or lacks one that it needs.

    The help lists the valid ones for the release. Parameters go between `<` and `>`, separated by `;`.
    """,
    Example("22", "opt -passes='gvn<no-per>' in.ll", "opt -passes='gvn<no-pre>' in.ll"),
    Example("22", "opt -passes='default<O4>' in.ll", "opt -passes='default<O3>' in.ll"),
    Example(
        "22",
        "opt -passes='loop-unroll<full-unroll-max=x>' in.ll",
        "opt -passes='loop-unroll<full-unroll-max=4>' in.ll",
    ),
    Example("13", "opt -passes='sroa<modify-cfg>' in.ll", "opt -passes=sroa in.ll"),
)
def bad_parameter(reading: Reading) -> Iterator[Report]:
    for pipeline, (_, node, flaw) in reading.faults("parameter"):
        if flaw:
            name = split_name(node.name)[0]
            start = node.span.start + len(name) + 1 + flaw.start
            span = Span(start, start + len(flaw.text)) if flaw.text else node.span
            signature = _signature(node, reading.catalog)
            yield pipeline.report(span, *_explain(name, signature, flaw, reading.catalog))


def _signature(node: Node, catalog: Catalog) -> Signature:
    if node.entry:
        return Signature() if node.level in node.entry.plain else node.entry.signature
    by_level = catalog.adaptors[split_name(node.name)[0]]
    return by_level[node.level if node.level in by_level else next(iter(by_level))].signature


def _explain(name: str, signature: Signature, flaw: Flaw, catalog: Catalog) -> tuple[str, str]:
    known: Mapping[str, Any] = signature.parameters or {}
    valid = f"`{name}` takes {listed(describe(known))}" if known else f"write `{name}` alone"
    key = flaw.text.partition(";")[0].partition("=")[0]
    if signature.times:
        return f"`{name}` needs {expected(signature.times)} between `<` and `>`", f"write `{name}<2>(...)`"
    if flaw.kind == "missing":
        return f"`{name}` needs a parameter, as in `{name}<{signature.needs_parameter}>`", valid
    if flaw.kind == "empty":
        return f"`{name}` is given an empty parameter", valid
    if flaw.kind == "too many":
        return f"`{name}` takes only one parameter", f"keep one of {listed(describe(known), 'or')}"
    if flaw.kind == "value":
        kind = kind_of(known, flaw.text)
        return f"`{key}` of `{name}` takes {expected(kind)}", f"write `{describe({key: kind})[0]}`"
    having = timeline.with_parameter(name, key)
    if catalog.release not in having and (
        told := what_became("parameters", f"{name}<{key}>", having, catalog.release)
    ):
        return f"`{name}<{key}>` {told[0]}", told[1] if having[0] < catalog.release else valid
    meant = nearest(key, known)
    where = " at this level" if catalog.release in having else ""
    return f"`{name}` has no parameter `{key}`{where}", f"did you mean `{meant}`? {valid}" if meant else valid
