from collections.abc import Iterator

from pipelint.dialect import storage
from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog import timeline
from pipelint.llvm.command.clang import handed_on, unread_options
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.rules.wording import what_became


@rule(
    "clang-option",
    "error",
    """`-mllvm` hands LLVM an option that it does not have in clang or lld.

    The option was removed, or only opt has it, or it is a plugin's. Up to 21, clang reads `-mllvm` before it
    loads a plugin of `-fpass-plugin`, so `-fplugin` must name that as well.
    """,
    Example("22", "clang -O1 -mllvm -passes=sroa -c app.c", "clang -O1 -mllvm -enable-gvn-hoist -c app.c"),
)
def clang_option(reading: Reading) -> Iterator[Report]:
    catalog, library = reading.catalog, reading.library
    for word, name in unread_options(reading):
        message = f"clang {catalog.release} reads `-{name}` before `-fpass-plugin` loads the plugin"
        yield Report(word, None, message, "name the plugin with -fplugin as well")
    for word, name in handed_on(reading):
        having = timeline.with_option(name)
        is_removed = having and having[0] < catalog.release and not timeline.is_gap(having, catalog.release)
        if name in catalog.options and name in storage.shipped("opt-only")["options"]:
            help = "run opt on the output of -emit-llvm, or add passes with a plugin"
            problem = f"`-{name}` is an option of opt, and not of LLVM's libraries", help
        elif name not in catalog.options and is_removed:
            told, help = what_became("options", name, having, catalog.release, form="-{}") or ("", "")
            problem = f"`-{name}` {told}" * bool(told), help
        else:
            continue
        if problem[0] and not library.plugins.is_option(name):
            yield Report(word, None, *problem)
