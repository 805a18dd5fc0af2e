"""Python: commands that a script runs, lit's substitutions, and pipelines given to bindings."""

from __future__ import annotations

import re

from pipelint.hosts.excerpt import View
from pipelint.model import Site

# libcst takes about a millisecond a line, so these searches must turn away nearly every file.
_BINDINGS = ("PassManager.parse(", "PassManager as ", "RunPasses", "SetAAPipeline")
_CARRIERS = (
    "-pass-pipeline",
    "lto-newpm-passes",
    "lto-aa-pipeline",
    "opt-pipeline",
    "-Cpasses=",
    "-C passes=",
    "rustc",
)
_MENTION = re.compile(r"(?:opt|OPT|Opt|llc|LLC|lto2)(?![iIsS])")
_NAME = r"(?:opt|llc|llvm-lto2|mlir-opt)(?:-[\w.{}%]{0,20})?(?:\.exe)?"
_VARIABLE = r"(?<!\w)(?i:(?:llvm_?|mlir_?)?(?:opt|llc)(?:_?(?:bin|exe|path|tool|cmd|command|prog)\w{0,7})?)\b"
_COMMAND = re.compile(
    rf"""["'/\\}}]{_NAME}(?:["']\)* ?,\s*(?:\#.*\s*)?[fr]?["']-| +-)|[|&;] ?{_NAME} +[-<{{]"""
    rf"""|(?<![\w\])])\[\s*["']{_NAME}["']"""
    rf"""|(?:[\[{{.]|\(\[?)\s*{_VARIABLE}\)?(?:,\s*f?["']|\}} )-[-\w]{{2}}|{_VARIABLE} ?\+ ?f?["'] -[-\w]"""
)
_LEADS = re.compile(rf"(?:(?<![\w\])])\[\s*(?:str\()?|% ?\(?|format\()(?:\w+\.)?{_VARIABLE}|\bOPT\b")
_QUOTED = re.compile(rf"""["'/\\]{_NAME}["' ]|\n[ \t]*{_NAME} +-\w""")
_LLVM = re.compile(r"llvm|mlir|\.ll[\"' ]|\.bc[\"' ]|-passes|-mem2reg|-disable-output")
_STARTS_PROCESS = re.compile(r"subprocess|os\.(?:system|popen|exec)|substitutions")


def _plausible(source: str, wrappers: tuple[str, ...]) -> bool:
    if any(sign in source for sign in (*_BINDINGS, *wrappers)):
        return True
    if "run_passes" in source and re.search("(?i)llvm|pass_?builder", source):
        return True
    if (
        "pass" in source
        and any(sign in source for sign in _CARRIERS)
        and re.search("passes=|-pipeline", source)
    ):
        return True
    mentions = (found.start() for found in _MENTION.finditer(source))
    near = "\n".join(source[max(0, start - 40) : start + 120] for start in mentions)
    if _COMMAND.search(near):
        return True
    quoted, named = _QUOTED.search(near), re.search(_VARIABLE, near)
    if (quoted or named) and _LLVM.search(source.lower()):
        return True
    return bool((quoted or _LEADS.search(near)) and _STARTS_PROCESS.search(source))


def sites(view: View, wrappers: tuple[str, ...] = ()) -> list[Site]:
    """Raises `PipelintError` for a file that seems to hold a site and does not parse."""
    if not _plausible(view.text, wrappers):
        return []
    from pipelint.hosts.code.python_calls import PythonCalls

    return PythonCalls(view, wrappers).sites()
