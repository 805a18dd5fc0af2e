from collections.abc import Iterator

from pipelint.dialect.flags import Flag
from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.rules.wording import listed
from pipelint.model import HOLE
from pipelint.sites.tools import program

_TRUTH_VALUES = ("0", "1", "true", "false", "True", "False", "TRUE", "FALSE")


@rule(
    "bad-option-value",
    "error",
    """An option lacks its value, or has one that the release does not take.

    A switch takes true or false, and a pass's flag takes nothing. Some switches became choices, and some
    choices were renamed. Where an option needs one of several choices, a value that no release takes is not
    reported, since a plugin or a back end may add it.
    """,
    Example(
        "22",
        "opt -passes=dce -asan-use-after-return=0 in.ll",
        "opt -passes=dce -asan-use-after-return=never in.ll",
    ),
    Example("22", "opt in.ll -passes", "opt in.ll -passes=dce"),
    Example("13", "opt -mem2reg=true in.ll", "opt -mem2reg in.ll"),
    Example(
        "12", "opt -passes=dce -debug-pass-manager=verbose in.ll", "opt -passes=dce -debug-pass-manager in.ll"
    ),
)
def bad_option_value(reading: Reading) -> Iterator[Report]:
    catalog = reading.catalog
    for flag in reading.arguments.flags:
        kind = catalog.options.get(flag.name)
        if flag.value is None and kind in (None, "flag"):
            continue
        if kind is None:
            found = _takes_none(flag) if flag.name in catalog.flags else None
        elif flag.name == "p" and flag in reading.strangers:
            continue  # it is written for the other meaning of `-p`
        elif kind == "flag":
            found = _of_switch(flag, catalog)
        else:
            found = _of_choice(flag, kind, catalog) or _missing(flag, reading)
        if found:
            yield Report(flag.word, None, *found)


def _takes_none(flag: Flag) -> tuple[str, str]:
    return f"`-{flag.name}` takes no value", f"write `-{flag.name}` alone, or leave it out"


def _missing(flag: Flag, reading: Reading) -> tuple[str, str] | None:
    """A wrapper may put words of its own after those that it is given."""
    optional = reading.catalog.optional_values
    needed = flag.name == "passes" if optional is None else flag.name not in optional
    if flag.value is None and needed and program(reading.command.words[0]):
        return f"`-{flag.name}` needs a value, and nothing follows it", f"write `-{flag.name}=` and its value"
    return None


def _of_switch(flag: Flag, catalog: Catalog) -> tuple[str, str] | None:
    if flag.value is None or catalog.optional_values is None:
        return None
    text, choices = flag.value.text, catalog.optional_values.get(flag.name)
    if choices == []:
        return _takes_none(flag)
    if not text or HOLE in text or choices == "value" or {*text.split(",")} <= {*(choices or _TRUTH_VALUES)}:
        return None
    valid = listed(filter(None, choices or ("true", "false")), "or")
    message = f"LLVM {catalog.release} does not take `{text}` for `-{flag.name}`"
    return message, f"write it alone, or give it {valid}"


def _of_choice(flag: Flag, choices: str | list[str], catalog: Catalog) -> tuple[str, str] | None:
    if not isinstance(choices, list) or (flag.value and {*flag.value.text.split(",")} <= {*choices}):
        return None
    if flag.value is None and flag.name in (catalog.optional_values or ()):
        return None
    taking = [release for release, kind in timeline.option_kinds(flag.name).items() if _takes(kind, flag)]
    message = f"`-{flag.name}` is set as LLVM {timeline.ranges(taking)} has it, not {catalog.release}"
    return (message, f"give it one of {listed(choices, 'or')}") if taking else None


def _takes(kind: str | list[str], flag: Flag) -> bool:
    if isinstance(kind, list):
        return flag.value is not None and flag.value.text in kind
    if kind != "flag" or flag.value is None:
        return kind == "flag"
    # A switch takes no next word, and where that word is no flag, it may be a value that cannot be seen.
    return (
        flag.value.text in _TRUTH_VALUES if flag.value.word == flag.word else flag.value.text.startswith("-")
    )
