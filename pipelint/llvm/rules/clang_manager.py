from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.clang import lost_switches
from pipelint.llvm.command.reading import Reading


@rule(
    "clang-manager",
    "error",
    """clang or lld no longer takes a switch between the two pass managers.

    Only the new manager is left. It runs the passes of a plugin that `-fpass-plugin` names, and none of one
    that `-Xclang -load` names.
    """,
    Example(
        "22",
        "clang -flegacy-pass-manager -Xclang -load -Xclang ./Greet.so -c app.c",
        "clang -fpass-plugin=./Greet.so -c app.c",
    ),
)
def clang_manager(reading: Reading) -> Iterator[Report]:
    for word, release in lost_switches(reading):
        yield Report(
            word, None, f"`{reading.command.words[word]}` is refused from LLVM {release} on", "remove it"
        )
