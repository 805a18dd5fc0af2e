from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog import timeline
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.rules.wording import what_became


@rule(
    "unavailable-option",
    "error",
    """The command has an option that other releases take and this one does not.

    The message names the release that removed or added it. An option that no catalog has is never reported:
    debug builds, forks and plugins have more.
    """,
    Example("22", "opt -enable-new-pm=0 -passes=gvn in.ll", "opt -passes=gvn in.ll"),
    Example("17", "opt -analyze -loops in.ll", "opt -disable-output -passes='print<loops>' in.ll"),
    Example(
        "13", "opt -print-pipeline-passes -passes=gvn in.ll", "opt -debug-pass-manager -passes=gvn in.ll"
    ),
)
def unavailable_option(reading: Reading) -> Iterator[Report]:
    release = reading.catalog.release
    loads = reading.strangers and reading.named("load", "load-pass-plugin")
    for flag in reading.strangers:
        having = timeline.with_option(flag.name)
        if flag.name == "p":
            kind = "value" if flag.value else "flag"
            having = tuple(other for other, its in timeline.option_kinds("p").items() if its == kind)
            if flag.value:
                message = f"`-p` is short for `-passes` only from LLVM {having[0]} on"
                yield Report(flag.word, None, message, "write `-passes`")
                continue
        # A plugin's own option may have a name that LLVM took up later.
        plugins = loads and all(other > release for other in having)
        if plugins or timeline.is_gap(having, release):
            continue
        if told := what_became("options", flag.name, having, release, form="-{}"):
            yield Report(flag.word, None, f"`-{flag.name}` {told[0]}", told[1])
