"""Text searches that turn away the files, and the functions, that hold no site of their own."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from pipelint.languages import COMPILED
from pipelint.languages.lit_directives import Directive
from pipelint.model import Tool
from pipelint.text.searching import lines_with

OPT_ONLY = "load-pass-plugin|enable-new-pm|mem2reg|instcombine"
"""Flags that show a program to be opt, whatever it is called."""
MARKERS = ("opt", "OPT", "Opt", "passes", "lto-aa-pipeline")
"""Text that holds none of these holds no command that `recognize` or `named_by_variable` would take."""
CLANG_MARKERS = ("-pass-manager", "-Xclang", "-fplugin=", "-fpass-plugin=", "-mllvm")
CLANG = (
    r"(?:-f(?:no-)?|-lto-|plugin-opt=)(?:legacy|experimental-new|new)-pass-manager|-f(?:pass-)?plugin="
    r"""|-Xclang["',;\s\\]+-load\b|-mllvm["',;=\s]+--?(?:passes|enable-new-pm)\b"""
)
"""The flags by which clang and lld choose a pass manager, load a plugin, or are handed passes."""
NUMBERED_CLANG = r"\bclang(?:\+\+)?-([4-9]|[12][0-9])\b"
MLLVM = r"""-mllvm["',;=\s]+--?([\w.-]+)"""
"""Most such options are sound, and following them takes long. So only one that is lost leads to a site."""
LLC_MARKERS = ("-stop-", "-start-", "-run-pass")
LLC_PASS = r"""-(?:st(?:op|art)-(?:after|before)|run-pass)["',;=\s]+([\w-]*)"""
"""The flags by which llc names a pass. Other programs have them too."""
CHOOSES = {
    Tool.CLANG: r"(?i)check_\w*(?:compiler?|linker)_flag|cc-option|has_(?:link_)?argument|compiler_version",
    Tool.MLIR_RUNNER: "mlir-runner",
}
"""A file that tries a flag, asks for the version or names both programs runs each only where it is taken."""
MLIR_MARKERS = ("-convert-", "-bufferize", "-buffer-deallocation", "-gpu-to-", "-sparse-compiler")
MLIR_FLAG = (
    r"-(?<![\w-]-)-?(?:convert-[a-z-]{1,40}-to-[a-z]|[a-z-]{1,40}-bufferize\b"
    r"|buffer-deallocation|gpu-to-[a-z]|sparse-compiler)"
)
"""The flags by which a tool of MLIR's shows itself, whatever its name."""

# Besides commands: parsePassPipeline, parseAAPipeline, LLVMRunPasses, PassManager.parse, set_aa_pipeline,
# the `initialize()` of llvmlite, and a comment that may silence nothing.
_MARKERS = (
    *MARKERS,
    *MLIR_MARKERS,
    "pipelint:",
    "initialize()",
    "Pass",
    "ipeline",
    "_pass",
    "Transforms/",
    "_PASS",
    *CLANG_MARKERS,
    *LLC_MARKERS,
)

# These are left for `re` to compile on first use: most runs meet only some languages.
TOOL_WORD = r"(?i:(?:(?<![a-z])|(?<=\\n)|(?<=llvm))opt(?![a-z/]))|passes|PASSES|pass-pipeline|lto-aa-pipeline"
CALL = (
    r"(?:parsePassPipeline|parseAAPipeline|RunPasses\w*|SetAAPipeline|run_passes|set_aa_pipeline"
    r"|PassManager\.parse|mlirParsePassPipeline|mlirOpPassManagerAddPipeline"
    r"|[aA](?:dd|ppend)(?:PassP|_pass_p)ipeline|wrap(?:Module|Function)Pipeline)\s*\("
)
_CALL_ENDINGS = (r"P(?:ipeline|asses\w*|assManager\.parse)\s*\(", r"_p(?:asses|ipeline)\s*\(")
CARRIER = (
    r"lto-newpm-passes|lto-aa-pipeline|opt-pipeline=|(?:-C|--codegen)(?:[ =]?|[\"'][^\"']{1,60}[\"'])passes="
)

_HOLDS = r"(?:_?(?:bin|exe|path|tool|cmd|command|prog)\w{0,7})?"
_IN_SCRIPT = (
    r"(?:(?<![\w.])|(?<=\\n)|(?<=env\.))(?<![-\s]-)(?<!wasm-)(?<!spirv-)"
    rf"(?i:(?:llvm_?|mlir_?)?opt{_HOLDS})(?![\w/]|-[a-z]{{3}})"
    rf"|:-opt\b|-passes|passes=|pass-pipeline|lto-aa-pipeline|-pass-plugin|-(?:{OPT_ONLY})"
    rf"|_MLIR_OPT\b|{MLIR_FLAG}"
)
SIGN = "|".join([r"opt(?!i)|O[Pp][Tt](?![Ii])|pass|lto-aa", *MLIR_MARKERS])
"""Quick to search for, and on nearly every line that names a tool."""
_MAY_BE_IN_SCRIPT = "|".join([SIGN, *(f"-{flag}" for flag in OPT_ONLY.split("|"))])
# The folder, Bazel's mode, clang's flag, and the usual variable of `getopts`.
_NO_TOOL = (
    r"(?<!\S)(?:/opt|-c opt|-disable-llvm-passes)(?!\S)"
    r"""|getopts \S+ (?:opt|OPT)\b|case "?\$\{?(?:opt|OPT)\b"""
)
_MENTIONS = [f"{name}(?![iIsS])" for name in ("opt", "OPT", "Opt", "llc", "LLC", "lto2")]
_NAME = r"(?:(?:\w+-)*opt|llc|llvm-lto2)(?:-[\w.{}%]{0,20})?(?:\.exe)?"
# Its first letter stands apart, since `re` skips ahead only to a set of characters.
_VARIABLE = r"[lmoLMO](?<![a-zA-Z0-9].)(?i:(?:(?<=l)lvm_?|(?<=m)lir_?)(?:opt|llc)|(?<=o)pt|(?<=l)lc)"
_VARIABLE += rf"(?i:{_HOLDS})\b"
_COMMANDS = (
    rf"""["'/\\}}]{_NAME}(?:["']\)* ?,\s*(?:\#.*\s*)?[fr]?["']-| +-)""",
    rf"[|&;] ?{_NAME} +[-<{{]",
    rf"""\[(?<![\w\])]\[)\s*["']{_NAME}["']""",
    rf"""(?:which|find_\w+|join|/) ?\(?(?:[^()\n]*, ?)?["']{_NAME}["']""",
    rf"""[\[{{.(]\s*_?{_VARIABLE}\)?(?:,\s*f?["']|\}} )-[-\w]{{2}}""",
    rf"""{_VARIABLE}(?: ?\+ ?f?["'] -[-\w]| = ["'][^"'\n]*(?<![\w-]){_NAME}["'])""",
)
_LEADS = rf"(?:(?<![\w\])])\[\s*(?:str\()?|% ?\(?|format\()(?:\w+\._?)?{_VARIABLE}|\bOPT\b"
_QUOTED = rf"""["'/\\]{_NAME}["' ]|\n[ \t]*{_NAME} +-\w"""
_HOLDS_TOOL = (
    rf"""(?=[lmoLMO])(?:(?<![a-zA-Z0-9]_)|(?<=get_)|(?<=run_)){_VARIABLE}"""
    r"""(?!["']?(?: ?[<>]| [!=]=|(?:=|: |, )(?:\d|True|False)))"""
)
_DOCSTRING = (
    r"""(\)|-> [^\n]{1,200}|class \w+):[ \t]*\r?\n[\s\ufeff]*"""
    r'[rR]?"""[^"]*(?:"(?!"")[^"]*)*"""(?=[ \t]*\r?\n)'
)
_ONLY_FOR_OPT = rf"""-(?<=["' -]-)(?:passes=[a-z{{%]|{OPT_ONLY})"""
LOOKS_LIKE_TOOL = r"[oO](?i:pt[-_ ]?level)|disable-llvm-\w+|no-opt\b|(?:if|not) opt\b(?![.\[(])"
"""Common in compilers, and no sign of a tool."""
_KEY = r"""(?:\w\[|\.(?:get|pop)\()["']\w+["']|["']\w+["'](?:: | in )"""
_FLAG = r"""["'}] ?--?(?:[a-z]{2}[\w-]|O\d|S\b)|["']-(?:["'] ?\+|[{%])"""
_LLVM = r"llvm|mlir|\.ll[\"' ]|\.bc[\"' ]|-passes|-mem2reg|-disable-output"
_SIGNS_IN_CODE = (*(rf'{name}(?<=["/ -]{name})[-" ]' for name in ("opt", "llc")), "-passes=")
_OWN_NAME = rf"(?<![\w-])(?!wasm-|spirv-){_NAME}"
# A string with a command, or a tool's name in front of a flag or as the first argument of a helper.
_QUOTED_COMMAND = (
    rf""""(?:[^"\n]*[/ ])?{_OWN_NAME}(?: +--?[a-zO]|",\s*(?:[&\[{{]|vec!)*\s*"-)|" ?--?passes="""
    rf'''|(?i:run|exec|call|spawn|command|cmd|tool|invoke|launch)\w*\("{_OWN_NAME}",'''
)
_STARTS_IN_CODE = (
    *(rf"{name}(?<![a-z.>]{name}) ?\(" for name in ("system", "popen")),
    r"exec(?:[lv][pe]* ?\(|\.Command)",
    r"Execute(?:And|No)Wait",
    "posix_spawn",
    "Command::new",
)
_NAMED_IN_CODE = (
    rf'(?<![=!]= )["/]{_OWN_NAME}(?:"(?!, *"[^-])| )|[" ]-(?:mem2reg|instcombine)|{_VARIABLE}[)+<, ]*" ?-'
    rf"|\b(?:LLVM_)?OPT(?i:{_HOLDS})\b"
)
_STARTS_PROCESS = r"subprocess|os\.(?:system|popen|exec)|substitutions"
_ADDS = r"PassManager\(|(?i:pm|manager)\.add\("
_NAMES_TOOL = "|".join([TOOL_WORD, MLIR_FLAG, _ADDS, CLANG, LLC_PASS])
_MAY_NAME_TOOL = rf"{SIGN}|PASSES|PassManager|-Xclang|-fplugin|-mllvm|-stop-|-start-|\.add\("
_OWN_SUBSTITUTION = re.compile(r"%(?![sSpT]\b|t(?:[0-9]+|mp)?\b|t_|[/:%]|basename_t)[\w{}-]*")
_PLAIN_KEY = re.compile(r"""substitutions\.\w+\([\s\d,]*\(\s*r?["'](?:\\b)?(?!FileCheck)([\w-]+)""")
_KEY_FOR_WORD = r"""\(["'](%[\w{}-]+)["'], *["']([A-Za-z][\w+.-]*)["']\)"""
_PERCENT_KEY = re.compile(r"""["'](%[\w{}-]+)["']""")


def may_hold_sites(text: str, wrappers: Collection[str] = ()) -> bool:
    """False for most files, and never for one that names a tool or holds a pipeline."""
    return any(marker in text for marker in (*_MARKERS, *wrappers))


def is_seed(language: str, text: str, wrappers: Collection[str] = ()) -> bool:
    """Whether evaluation starts at a file. Other files are reached from these."""
    if any(name in text for name in wrappers) or _has_carrier(text):
        return True
    if language == "toml":
        return False
    if language == "python":
        return _python_may_hold_sites(text)
    if language in COMPILED:
        return has_call(text) or ('"' in text and _quotes_command(text))  # generated headers have no string
    if language == "markdown" and "```" not in text and "~~~" not in text:
        return False
    lines = (line for line in lines_with(_MAY_BE_IN_SCRIPT, text) if not line.lstrip().startswith("#"))
    return any(re.search(_IN_SCRIPT, re.sub(_NO_TOOL, "", line)) for line in lines)


def _has_carrier(text: str) -> bool:
    if any(marker in text for marker in CLANG_MARKERS) and re.search(CLANG, text):
        return True
    if ("llc" in text or "LLC" in text) and re.search(LLC_PASS, text):
        return True
    return (
        "passes" in text
        and ("passes=" in text or "lto-" in text or "-pipeline=" in text)
        and bool(re.search(CARRIER, text))
    )


def _quotes_command(code: str) -> bool:
    """Whether compiled code spells a command, or starts processes and has a sign of a tool."""

    def has(pattern: str, signs: Iterable[str]) -> bool:
        near = (code[max(sign.start() - 100, 0) : sign.end() + 60] for sign in _matches(signs, code))
        return any(re.search(pattern, text) for text in near)

    return has(_QUOTED_COMMAND, _SIGNS_IN_CODE) or (
        any(_matches(_STARTS_IN_CODE, code)) and has(_NAMED_IN_CODE, [*_MENTIONS, "-mem2reg", "-instcombine"])
    )


def has_call(text: str) -> bool:
    """Whether it hands a pipeline to a library."""
    return any(re.search(CALL, text[max(m.start() - 30, 0) : m.end()]) for m in _matches(_CALL_ENDINGS, text))


def _matches(patterns: Iterable[str], text: str) -> Iterator[re.Match[str]]:
    """`re` is many times quicker with patterns that each start with plain text than with one for them all."""
    return (match for pattern in patterns for match in re.finditer(pattern, text))


def _without_prose(python: str) -> str:
    """Without docstrings and lines of comment. "passes" is a common word there, and so is "LLC"."""
    # With `):` in front, a docstring at the top matches as one under `def` does.
    return re.sub(_DOCSTRING, r"\1:", re.sub(r"\n[ \t\ufeff]*#[^\n]*", "\n", f"):\n{python}"))


def _python_may_hold_sites(source: str) -> bool:
    """`opt` is a common name for options and for optimizers."""
    if any(
        sign in source
        for sign in ("PassManager.parse(", "PassManager as ", "RunPasses", "SetAAPipeline", "-pass-pipeline")
    ):
        return True
    if "PassManager" in source and ".add(" in source and re.search(r"mlir|\.passmanager\b", source):
        return True
    if any(marker in source for marker in MLIR_MARKERS) and re.search(MLIR_FLAG, source):
        return True
    if "run_passes" in source and re.search("(?i)llvm|pass_?builder", source):
        return True
    if not any(_matches(_MENTIONS, source)):
        return False
    source = _without_prose(source)
    if re.search(_ONLY_FOR_OPT, source):
        return True
    mentions = sorted(match.start() for match in _matches(_MENTIONS, source))
    near = "\n".join(source[max(0, start - 60) : start + 120] for start in mentions)
    near = re.sub(LOOKS_LIKE_TOOL, "_", near.replace(" /opt ", " "))
    if not near or any(_matches(_COMMANDS, near)):
        return bool(near)
    quoted, named = re.search(_QUOTED, near), re.search(_HOLDS_TOOL, near)
    if not quoted and not named:
        return False
    starts, leads = re.search(_STARTS_PROCESS, source), re.search(_LEADS, near)
    if starts and (quoted or leads):
        return True
    # A compiler has `opt` for its level of optimization: a variable, or a key in a table of options.
    is_word = re.search(_QUOTED, re.sub(_KEY, "", near)) or (leads and leads[0] != "OPT")
    has_flag = re.search(_FLAG, source)
    return bool(
        (is_word and has_flag) or ((starts or is_word or has_flag) and re.search(_LLVM, source.lower()))
    )


@lru_cache(maxsize=4096)
def names_tool(source: str) -> bool:
    """For the source of a function."""
    lines = lines_with(_MAY_NAME_TOOL, source)
    code = (line for line in lines if not line.lstrip().startswith(("# ", "// ")))
    names = (re.search(_NAMES_TOOL, re.sub(LOOKS_LIKE_TOOL, "_", line)) for line in code)
    return any(names) or has_call(source)


class Substitutions(NamedTuple):
    plain: Collection[str]  # the keys that have no `%`
    inert: Collection[str]  # those that stand for a word which is no tool and no flag


def substitutions(configurations: Sequence[str]) -> Substitutions | None:
    """None where the texts name no tool and no flag."""
    texts = [
        text
        for text in configurations
        if "substitutions" in text and (is_seed("shell", text) or re.search(r"""["' ]-[a-z]""", text))
    ]
    every = "\n".join(configurations)
    words = Counter(key for key, word in re.findall(_KEY_FOR_WORD, every) if not re.search(SIGN, word))
    inert = {key for key, count in Counter(_PERCENT_KEY.findall(every)).items() if words[key] == count}
    plain = [key for text in texts for key in _PLAIN_KEY.findall(text)]
    return Substitutions(plain, inert) if texts else None


def percent_keys(configuration: str) -> set[str]:
    return set(_PERCENT_KEY.findall(configuration)) if is_seed("shell", configuration) else set()


def needs_configuration(listed: Sequence[Directive], defined: Callable[[], Substitutions | None]) -> bool:
    """Whether a test starts a script with passes, or may use a substitution that holds a tool or a flag."""
    lines = "\n".join([directive.text for directive in listed])
    if (".sh " in lines or ".py " in lines) and " -passes" in lines:
        return True
    if not (keys := defined()):
        return False
    own = set(_OWN_SUBSTITUTION.findall(lines))
    may_matter = own and (not own.issubset(keys.inert) or names_tool(lines) or "llc" in lines)
    return bool(may_matter) or any(key in lines for key in keys.plain)
