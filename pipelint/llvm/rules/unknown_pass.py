from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.dialect.spelling import MOST_SEARCHES, nearest
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.release import Catalog, analysis_in, split_name
from pipelint.llvm.command.plugins import is_foreign
from pipelint.llvm.command.reading import Pipeline, Reading
from pipelint.llvm.migrate.successors import successor
from pipelint.llvm.resolve.nodes import Node
from pipelint.llvm.rules.analysis_misuse import is_misuse
from pipelint.llvm.rules.wording import what_became
from pipelint.model import Rewrite, Span, Splice


@rule(
    "unknown-pass",
    "error",
    """The release has no pass, analysis or adaptor of this name.

    The message says when the name was added, renamed or removed, or gives the nearest one. A command that
    has `-load-pass-plugin` gets no such error, and neither does a name that the project registers or
    declares. A plugin given to `-load` adds no name to `-passes`.
    """,
    Example("22", "opt -passes=simplify-cfg in.ll", "opt -passes=simplifycfg in.ll"),
    Example("22", "opt -passes=instcombin in.ll", "opt -passes='instcombine<no-verify-fixpoint>' in.ll"),
    Example("17", "opt -passes=lower-switch in.ll", "opt -passes=lowerswitch in.ll"),
    Example("22", "opt -passes='require<targetir>' in.ll", "opt -passes='require<target-ir>' in.ll"),
    Example(
        "22",
        "opt -load ./Greet.so -passes=greet in.ll",
        "opt -load-pass-plugin ./Greet.so -passes=greet in.ll",
    ),
)
def unknown_pass(reading: Reading) -> Iterator[Report]:
    explained: dict[tuple[str, str | None], tuple[str, str, str | None]] = {}
    for pipeline, (_, node, _) in reading.faults("unknown"):
        if not is_misuse(node.name, reading.catalog):
            key = node.name, node.level
            if key not in explained:
                search = len(explained) < MOST_SEARCHES
                if search and reading.loads_only("load") and is_foreign(node.name, reading.catalog):
                    explained[key] = _unloaded(node, reading.catalog)
                else:
                    explained[key] = explain(node, reading.catalog, search)
            message, help, meant = explained[key]
            yield pipeline.report(node.span, message, help)._replace(rewrite=guess(pipeline, node, meant))


def _unloaded(node: Node, catalog: Catalog) -> tuple[str, str, None]:
    message = f"LLVM {catalog.release} has no `{node.name}`, and a plugin given to `-load` cannot add it"
    modern = "load-pass-plugin" in catalog.options
    return message, "load the plugin with -load-pass-plugin" if modern else "name its pass by a flag", None


def explain(node: Node, catalog: Catalog, search: bool = True) -> tuple[str, str, str | None]:
    """A message, a help, and the name that was probably meant."""
    release, analysis = catalog.release, analysis_in(node.name)
    name = analysis or split_name(node.name)[0]
    having = timeline.with_pass(node.name)
    if told := what_became("analyses" if analysis else "passes", name, having, release, node.level):
        return f"`{name}` {told[0]}", told[1], None
    message = f"LLVM {release} has no {'analysis' if analysis else 'pass'} named `{name}`"
    flag = name.lstrip("-")
    if not analysis and flag != name and (catalog.find(flag) or flag in catalog.flags):
        found = successor(flag, catalog)
        return message, f"a pipeline names passes without the dash: `{found.text if found else flag}`", None
    if not analysis and f"default<{flag}>" in catalog.expansions:
        return message, f"write `default<{flag}>`", f"default<{flag}>"
    if not analysis and timeline.with_flag(name) and (found := successor(name, catalog)):
        return message, f"that is a legacy flag, whose pass is `{found.text}`", None
    names = catalog.analyses if analysis else [*catalog.passes, *catalog.adaptors]
    if meant := search and nearest(name, names):
        return message, f"did you mean `{meant}`?", meant
    return (
        message,
        f"`pipelint passes --llvm {release}` lists the names; a plugin's need -load-pass-plugin",
        None,
    )


def guess(pipeline: Pipeline, node: Node, meant: str | None) -> Rewrite | None:
    analysis = analysis_in(node.name)
    name = analysis or split_name(node.name)[0]
    start = pipeline.value.start + node.span.start + (node.name.index("<") + 1 if analysis else 0)
    splice = Splice(pipeline.value.word, Span(start, start + len(name)), meant or "")
    return Rewrite((splice,), f"`{meant}` is a guess") if meant else None
