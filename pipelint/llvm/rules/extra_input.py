import re
from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Reading
from pipelint.model import HOLE
from pipelint.sites.tools import program

# Not `[options]`, `...` or a glob, which a page of usage writes in the place of other words.
_FILE = re.compile(rf"-|(?!.*\.\.\.)[\w./,][\w./+,()<>;{HOLE}-]*")


@rule(
    "extra-input",
    "error",
    """The command has two words that are no option, and opt reads only one file.

    Most often a space has cut a value off its option. A word is not counted where it may be the value of an
    option that pipelint cannot see or does not know.
    """,
    Example("22", "opt -passes= dce in.ll", "opt -passes=dce in.ll"),
    Example("22", "opt -passes=sroa dce in.ll", "opt -passes=sroa,dce in.ll"),
)
def extra_input(reading: Reading) -> Iterator[Report]:
    words = reading.command.words
    if len(reading.arguments.operands) < 2 or not reading.runs_passes or not program(words[0]):
        return
    inputs = [index for index in reading.arguments.operands if _is_input(index, reading)]
    if len(inputs) < 2:
        return
    message = f"opt reads one file, and is given both `{words[inputs[0]]}` and `{words[inputs[1]]}`"
    for index in inputs:
        if words[index - 1].startswith("-") and words[index - 1].endswith("="):
            yield Report(index, None, message, f"remove the space after `{words[index - 1]}`")
            return
    yield Report(inputs[1], None, message, "join passes with commas, and name the output with -o")


def _is_input(index: int, reading: Reading) -> bool:
    words, before = reading.command.words, index - 1
    unlisted = [*reading.strangers, *(f for f in reading.legacy if f.name not in reading.catalog.flags)]
    may_be_value = (
        before in reading.arguments.unknown
        or (before and HOLE in (words[before][:1], words[before][-1:]))
        or any(flag.word == before and flag.value is None for flag in unlisted)
    )
    return bool(_FILE.fullmatch(words[index])) and not may_be_value
