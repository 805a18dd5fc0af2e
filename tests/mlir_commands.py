"""MLIR commands for tests: written as in a shell, with `$` for a hole, or generated from a catalog."""

import shlex
import subprocess

from hypothesis import strategies as st

from pipelint.llvm.catalog.library import Library
from pipelint.mlir.catalog import shipped
from pipelint.model import HOLE, Command, Context, Release, Tool, apply_changes

LIBRARY = Library()


def command(text, **context):
    """Words that start with a dash are for mlir-opt; anything but a program is a bare pipeline."""
    words = tuple(shlex.split(text.replace("$", HOLE)))
    if words[0].startswith("-"):
        return Command(Tool.MLIR_OPT, ("mlir-opt", *words), Context(**context))
    tool = Tool.MLIR_DOWNSTREAM if words[0].endswith("-opt") else Tool.MLIR_PIPELINE
    return Command(tool, words, Context(**context))


def pipeline(text):
    return Command(Tool.MLIR_OPT, ("mlir-opt", f"--pass-pipeline={text}"))


def rewritten(before, rewrite):
    return before._replace(words=apply_changes(before.words, rewrite.changes)) if rewrite else before


def run(binary, words, module=""):
    return subprocess.run([binary, *words[1:]], input=module, capture_output=True, text=True, timeout=60)


PIECES = [*"(){},= '\"\n", HOLE, "any", "builtin.module", "builtin.func", "func.func", "cse", "canonicalize"]
PIECES += ["inline{op-pipelines=", "top-down", "region-simplify", "convert-scf-to-std", "affine-loop-tile"]
noise = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@st.composite
def valid_commands(draw, release):
    """Commands that the release accepts, over its own passes and their truth-valued options."""
    catalog = shipped(Release(release))
    names = [n for n, entry in catalog.passes.items() if "test" not in n and not entry.pipeline]

    def one_pass():
        name = draw(st.sampled_from(names))
        entry = catalog.passes[name]
        switches = [key for key, kind in entry.options.items() if kind.kind == "bool"]
        keys = draw(st.lists(st.sampled_from(switches), max_size=2, unique=True)) if switches else []
        return name, entry, " ".join(key + draw(st.sampled_from(["", "=0", "=true"])) for key in keys)

    def flag():
        name, entry, options = one_pass()
        return "--cse" if entry.interface else f"--{name}={options}".rstrip("=")

    def element():
        name, entry, options = one_pass()
        text = f"{name}{{{options}}}" if options else name
        anchor = "func.func" if entry.interface else entry.on
        return f"{anchor}({text})" if anchor not in (None, catalog.top) else text

    def whole():
        text = draw(st.sampled_from([",", ", "])).join(element() for _ in range(draw(st.integers(1, 3))))
        return (
            f"--pass-pipeline={catalog.top}({text})" if catalog.habits.wrapped else f"--pass-pipeline={text}"
        )

    shapes = [[whole], [flag, flag]] + (
        [] if catalog.habits.wrapped else [[flag, whole, flag], [whole, whole]]
    )
    return Command(Tool.MLIR_OPT, ("mlir-opt", *(make() for make in draw(st.sampled_from(shapes)))))
