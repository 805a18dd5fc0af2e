"""Python: commands that a script runs, lit's substitutions, and pipelines given to bindings."""

from __future__ import annotations

import re

from pipelint.hosts.excerpt import View
from pipelint.model import Site

# libcst takes about a millisecond a line, so these searches must turn away nearly every file.
_BINDING = re.compile(r"PassManager\.parse\(|PassManager as |RunPasses|SetAAPipeline")
_RUNS = re.compile(
    r"subprocess|system|[pP]open|[rR]un|[eE]xec|[cC]all|spawn|sh\(|shell|invoke|launch|cmd|ommand|substitutions"
    r"|output|\.ll\b|\.bc\b|-passes"
)
_FLAG = re.compile(r"""["' ]--?[A-Za-z{]|["']-["'] ?\+""")
_LLVM = re.compile(r"llvm|LLVM|mlir|MLIR|\.ll\b|\.bc\b|-passes|-O[0-3sz]\b|[\"' ]-S\b")
_NAME = r"(?:opt|llc|llvm-lto2|mlir-opt)(?:-[\w.{}%]{0,20})?(?:\.exe)?"
_WRITTEN_OUT = re.compile(
    rf"""["'/\\}}]{_NAME}(?:["']\)* ?,\s*(?:\#.*\s*)?[fr]?["']-| +-| ["'])|\s{_NAME} +(?:-[-\w]|<|\{{)"""
    r"|-pass-pipeline|lto-newpm-passes|lto-aa-pipeline|opt-pipeline|-C ?passes=|[\"']passes="
)
_QUOTED = re.compile(rf"""["'/\\]{_NAME}["' ]""")
_VARIABLE = (
    r"(?i:(?:llvm_?|mlir_?)?(?:opt|llc)(?:_?(?:bin|binary|exe|executable|path|tool|cmd|command|program))?)"
)
_IN_VARIABLE = re.compile(
    rf"""[\[({{. "']{_VARIABLE}\b["')\]]{{0,2}}(?:\}}| ?[,+)\]]|[ \r]*$)""", re.MULTILINE
)
_BEFORE_FLAG = re.compile(
    rf"""[\[({{.]\s{{0,40}}{_VARIABLE}\)?(?:,\s*f?["']|\}} )-[-\w]|\b{_VARIABLE} ?\+ ?f?["'] -"""
)


def _plausible(source: str, wrappers: tuple[str, ...]) -> bool:
    if _BINDING.search(source) or ("run_passes" in source and re.search("(?i)llvm|pass_?builder", source)):
        return True
    if any(wrapper in source for wrapper in wrappers):
        return True
    if not re.search("opt|OPT|Opt|llc|LLC|lto|passes", source) or not _FLAG.search(source):
        return False
    if not _RUNS.search(source):
        return False
    if _WRITTEN_OUT.search(source) or _BEFORE_FLAG.search(source):
        return True
    starts_process = re.search(r"subprocess|os\.system|substitutions", source)
    if _QUOTED.search(source):
        return bool(starts_process or _LLVM.search(source))
    return bool(
        _IN_VARIABLE.search(source) and (_LLVM.search(source) or (starts_process and "OPT" in source))
    )


def sites(view: View, wrappers: tuple[str, ...] = ()) -> list[Site]:
    """Raises `PipelintError` for a file that seems to hold a site and does not parse."""
    if not _plausible(view.text, wrappers):
        return []
    from pipelint.hosts.code.python_calls import PythonCalls

    return PythonCalls(view, wrappers).sites()
