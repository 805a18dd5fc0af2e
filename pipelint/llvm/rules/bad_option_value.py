from collections.abc import Iterator

from pipelint.dialect.flags import Flag
from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog import timeline
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.rules.wording import listed

_TRUTH_VALUES = ("0", "1", "true", "false", "True", "False", "TRUE", "FALSE")


@rule(
    "bad-option-value",
    "error",
    """An option is set in a way that other releases take and this one does not.

    Some switches became choices, and some choices were renamed. A value that no release takes is not
    reported, since a plugin or a back end may add it.
    """,
    Example(
        "22",
        "opt -passes=dce -asan-use-after-return=0 in.ll",
        "opt -passes=dce -asan-use-after-return=never in.ll",
    ),
)
def bad_option_value(reading: Reading) -> Iterator[Report]:
    catalog = reading.catalog
    for flag in reading.arguments.flags:
        choices = catalog.options.get(flag.name)
        if isinstance(choices, list) and not (flag.value and {*flag.value.text.split(",")} <= {*choices}):
            taking = [
                release for release, kind in timeline.option_kinds(flag.name).items() if _takes(kind, flag)
            ]
            if taking:
                message = (
                    f"`-{flag.name}` is set as LLVM {timeline.ranges(taking)} has it, not {catalog.release}"
                )
                yield Report(flag.word, None, message, f"give it one of {listed(choices, 'or')}")


def _takes(kind: str | list[str], flag: Flag) -> bool:
    if isinstance(kind, list):
        return flag.value is not None and flag.value.text in kind
    if kind != "flag" or flag.value is None:
        return kind == "flag"
    # A switch takes no next word, and where that word is no flag, it may be a value that cannot be seen.
    return (
        flag.value.text in _TRUTH_VALUES if flag.value.word == flag.word else flag.value.text.startswith("-")
    )
