"""Which programs take pipelines, told from the words that start them."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from pipelint.languages.signs import CLANG, MLIR_FLAG, MLLVM
from pipelint.model import HOLE, PipelintError, Release, Span, Tool

_NAMED = {
    "opt": Tool.OPT,
    "llc": Tool.LLC,
    "llvm-lto2": Tool.LTO2,
    "rustc": Tool.RUSTC,
    "mlir-opt": Tool.MLIR_OPT,
    "mlir-cpu-runner": Tool.MLIR_RUNNER,
}
_CLANG = dict.fromkeys(["clang", "clang++", "ld.lld"], Tool.CLANG)
_NUMBER = r"[0-9]{1,2}(?:\.[0-9]{1,2}){0,2}"
_PROGRAM = re.compile(rf"(?P<name>[a-z][a-z0-9_+.-]{{0,40}}?)(?:-(?:mp-)?(?P<release>{_NUMBER}))?(?:\.exe)?")
_FOLDER = re.compile(rf"llvm[-@]?(?P<release>{_NUMBER})[/\\]bin[/\\]$", re.IGNORECASE)
_VARIABLE = re.compile(
    r"(?:llvm_?)?(?P<name>opt|llc|mlir_?opt)(?:_?(?:bin|binary|exe|executable|path|tool|cmd|command|program))?",
    re.IGNORECASE,
)
_LINKER_FLAG = re.compile(r"--?lto-(?:newpm-passes|aa-pipeline)(?:[=,]|$)|plugin-opt=opt-pipeline=")
_RUSTC_FLAG = re.compile(r"(?:-C|--codegen=)passes=")
_PASSES = re.compile(r"--?passes(?:=|$)")
_NOT_MLIR = ("wasm-opt", "spirv-opt")


_MAY_BE_MLIR = re.compile(rf"{MLIR_FLAG}|--?pass-pipeline(?:=|$)")


class Program(NamedTuple):
    tool: Tool
    release: Release | None = None
    release_spans: tuple[Span, ...] = ()  # where the word spells that release


def program(word: str, wrappers: Collection[str] = (), names: Mapping[str, Tool] = _NAMED) -> Program | None:
    """The tool that a first word names: `opt`, `opt-14`, `/usr/lib/llvm-9/bin/opt`, `LLVM::opt`."""
    cut = max(word.rfind("/"), word.rfind("\\"), word.rfind(":") if "::" in word else -1) + 1
    base = word[cut:]
    if base in wrappers or word in wrappers:
        return Program(Tool.OPT)
    if HOLE in base:  # opt-$VERSION, ${BIN}opt
        tool = names.get(base.strip(HOLE).removesuffix("-"))
        return Program(tool) if tool else None
    match = _PROGRAM.fullmatch(word, cut)
    if match is None or match["name"] not in names:
        return None
    tool = names[match["name"]]
    named = [m for m in (match, _FOLDER.search(word, max(0, cut - 24), cut)) if m and m["release"]]
    if not named or tool is Tool.RUSTC:
        return Program(tool)
    try:
        release = Release.parse(named[0]["release"])
    except PipelintError:
        return None  # a release from before pipelines
    return Program(tool, release, tuple(Span(*m.span("release")) for m in named))


def named_by_variable(name: str) -> Program | None:
    """The tool that a variable of unknown value most likely holds: `OPT`, `LLVM_OPT`, `opt_path`."""
    match = _VARIABLE.fullmatch(name.strip("_").removeprefix("get_"))
    if match is None:
        return Program(Tool.MLIR_DOWNSTREAM) if name.lower().endswith("_mlir_opt") else None
    return Program(_NAMED.get(match["name"].lower(), Tool.MLIR_OPT))


def _has_flags(words: Sequence[str]) -> bool:
    return not words[0].startswith("-") and any(word.startswith("-") for word in words)


def recognize(words: Sequence[str], wrappers: Collection[str] = ()) -> Program | None:
    """The tool that these words are for: by the program's name, or by a flag that only that tool has."""
    if not words:
        return None
    found = program(words[0], wrappers)
    if found:
        return found
    if words[0].endswith("-opt") and not words[0].endswith(_NOT_MLIR) and _has_flags(words):
        return Program(Tool.DOWNSTREAM if any(map(_PASSES.match, words)) else Tool.MLIR_DOWNSTREAM)
    for index, word in enumerate(words):
        if word.startswith("-") and _LINKER_FLAG.search(word):
            return Program(Tool.LINKER)
        codegen = word.startswith("passes=") and words[index - 1] in ("-C", "--codegen")
        if codegen or _RUSTC_FLAG.match(word):
            return Program(Tool.RUSTC)
    if re.search(f"{CLANG}|{MLLVM}", " ".join(words)):
        # gcc has a `-fplugin` too, and other compilers hold an LLVM of their own.
        is_unnamed = words[0].endswith(HOLE) or words[0] in ("cc", "c++")
        return program(words[0], names=_CLANG) or (Program(Tool.CLANG) if is_unnamed else None)
    # Whether the project builds such a program is for the dialect to say: that takes a search.
    if _has_flags(words) and (words[0].endswith("_opt") or any(map(_MAY_BE_MLIR.match, words))):
        return Program(Tool.MLIR_DOWNSTREAM)
    return None
