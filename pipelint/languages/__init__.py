"""One lowering into the intermediate form for each language. Each is imported only when a file needs it."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Sequence
from functools import lru_cache
from importlib import import_module
from io import IOBase
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pipelint.flow.ir import Body, Module
    from pipelint.text.views import Document, View


class Language(NamedTuple):
    """All that the parts above need to know of a language."""

    suffixes: str
    is_script: bool = False  # scripts include and start each other; each other language keeps to itself
    is_compiled: bool = False  # no file in another language leads to a site in it
    programs: str = "(?!)"  # a pattern for the names of those that run it
    takes_arguments: str | None = None  # the sign of a file that a command can start, and give words to
    module_files: Sequence[str] = ()  # formats for the file of a module that is imported
    library: Collection[str] = ()  # the modules that are never the project's
    methods: Collection[str] | None = None  # of the library's objects; None if calls are resolved by type
    set_by_command: str = ""  # the format of a variable's name, where a command line wins over the file
    runs_includes: bool = False  # an outer file runs all of an inner one, which then need not run alone


# An object of unknown class with one of these methods is more likely a string, a file or a process.
_PYTHON_METHODS = frozenset(
    [
        *dir(str),
        *dir(bytes),
        *dir(list),
        *dir(dict),
        *dir(set),
        *dir(IOBase),
        *dir(re.Pattern),
        *dir(re.Match),
    ]
) | {"read", "write", "open", "run", "call", "start", "execute", "wait"}

LANGUAGES = {
    "shell": Language(
        "sh bash zsh ksh dash bats command sbatch slurm ebuild bashrc zshrc profile envrc",
        is_script=True,
        programs="(?:ba|da|z|k|a)?sh",
        takes_arguments="",
    ),
    "make": Language("mk mak make am", is_script=True, programs="g?make", set_by_command="{}#make"),
    "cmake": Language("cmake", is_script=True, runs_includes=True),
    "dockerfile": Language("dockerfile containerfile", is_script=True),
    "yaml": Language("yml yaml", is_script=True),
    "markdown": Language("md markdown mdx", is_script=True),
    "toml": Language("toml", is_script=True),
    "python": Language(
        "py pyw",
        programs="python[0-9.]*",
        takes_arguments=".argv",
        module_files=("{}.py", "{}/__init__.py"),
        library=sys.stdlib_module_names,
        methods=_PYTHON_METHODS,
    ),
    "cpp": Language("c cc cpp cxx c++ h hh hpp hxx inc cu m mm", is_compiled=True),
    "rust": Language("rs", is_compiled=True),
    "go": Language("go", is_compiled=True),
}
SCRIPTS = tuple(name for name, language in LANGUAGES.items() if language.is_script)
PROGRAMS = tuple(name for name in LANGUAGES if name not in SCRIPTS)
COMPILED = tuple(name for name, language in LANGUAGES.items() if language.is_compiled)
STARTERS = tuple(name for name in LANGUAGES if name not in COMPILED)
"""The languages whose commands are searched for what they hand to a script."""
PLAIN = "shell"
"""The language of a file that is run, and whose name and first line show none."""
HEAD = 4096
"""So many characters tell the language of a file whose name does not."""
TESTS = "lit"
"""Its directives may stand in a file of any language."""
LIT_CONFIGURATIONS = ("lit.cfg.py", "lit.cfg", "lit.local.cfg.py", "lit.local.cfg")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[[^\]\s]*\]\+?|\+)?=")
"""A word that sets a variable for a command."""

_NONE = Language("")
_BY_SUFFIX = {suffix: name for name, language in LANGUAGES.items() for suffix in language.suffixes.split()}
_BY_NAME = {
    "cmakelists.txt": "cmake",
    "lit.cfg": "python",
    "lit.local.cfg": "python",
    "lit.site.cfg": "python",
    "sconstruct": "python",
    "sconscript": "python",
    "pkgbuild": "shell",
}
_BY_STEM = {
    "makefile": "make",
    "gnumakefile": "make",
    "dockerfile": "dockerfile",
    "containerfile": "dockerfile",
}
CHANGELOG = (
    r"(?:\b(?:CHANGES|CHANGELOG|ChangeLog|NEWS|HISTORY)|(?i:\b(?:changes|news|history|releases"
    r"|(?:change[-_]?logs?|release[-_]?notes)(?:[-_.][\w.-]+)?(?:[/\\][^/\\]+)?)\.(?:md|markdown|rst|txt)))\Z"
)
"""The end of the path of a changelog, or of a page in a folder of that name. Its examples are history."""
_PROGRAMS = "|".join(f"(?P<{name}>{language.programs})" for name, language in LANGUAGES.items())
_SHEBANG = re.compile(rf"\ufeff?#![^\n]{{0,200}}?\b(?:{_PROGRAMS})\b")
_SHELL_BLOCK = re.compile(r"\n(?:fi|done|esac)[ \t\r]*(?:\n|\Z)")  # other formats indent their shell code
_SENTENCE = re.compile(r"(?m)^\ufeff?[A-Z][a-z]+ [a-z]+ [a-z]")
_MODULES = {"cpp": "compiled.cpp", "rust": "compiled.rust", "go": "compiled.go"}
# What CMake or autoconf fills in, in a template. Not `$@`, and not the pattern of `sed s@a@b@`.
_FILLED_IN = re.compile(r"@(?<!\$@)(?<!\bs@)[A-Za-z_]\w*@")


def record(language: str | None) -> Language:
    return LANGUAGES.get(language or "", _NONE)


def language_of(path: str, text: str = "") -> str | None:
    """By the name of a file, or else by its start."""
    path = path.replace("\\", "/")
    if path.endswith(".cargo/config"):
        return "toml"
    name = path.rpartition("/")[2].lower()
    stem, dot, suffix = name.rpartition(".")
    if suffix == "in" and not stem.endswith((".py", ".cfg")):  # a template; Python's would not parse
        name = stem
        stem, dot, suffix = name.rpartition(".")
    if named := _BY_NAME.get(name) or (dot and _BY_SUFFIX.get(suffix)):
        return None if named == "markdown" and re.search(CHANGELOG, path) else named
    if shebang := _SHEBANG.match(text):
        return shebang.lastgroup
    is_bare = not dot and "#!" not in text[:3] and not path.rpartition("/")[2].isupper()
    return _BY_STEM.get(name.partition(".")[0]) or (PLAIN if is_bare and _is_shell(text[:HEAD]) else None)


def _is_shell(head: str) -> bool:
    """The system gives a program with no `#!` to the shell. It shows by a block that only the shell has."""
    return bool(_SHELL_BLOCK.search(head) and not _SENTENCE.search(head))


@lru_cache(maxsize=4096)
def run_by(program: str) -> str | None:
    """The language that the first word of a command is an interpreter of."""
    found = re.fullmatch(_PROGRAMS, program.rpartition("/")[2])
    return found and found.lastgroup


def lower_commands(text: View) -> Body:
    """For what `system()` or `sh -c` is given."""
    body: Body = import_module(f"{__name__}.{PLAIN}").lower(text)
    return body


def name_for(text: str) -> str:
    """A name under which to read commands that come with none."""
    return "stdin.ll" if "RUN:" in text else "stdin.sh"


def lower(language: str, document: Document, path: str, configurations: Sequence[str] = ()) -> Module:
    """Raises `PipelintError` for a file that cannot be read. `configurations` are those of a lit test."""
    from pipelint.flow.ir import Module
    from pipelint.model import Span
    from pipelint.text.lines import decoded
    from pipelint.text.views import Excerpt

    whole = Span(0, len(document.text))
    lowering = import_module(f"{__name__}.{_MODULES.get(language, language)}")
    body: Body
    if language == TESTS:
        # A test may be a script too, and each of the two is a module of its own.
        return Module(lowering.lower(document, path, configurations), document.locate(Span(0, whole.end + 1)))
    if language in ("shell", "make") and _FILLED_IN.search(document.text):
        body = lowering.lower(Excerpt(decoded(document, whole, _FILLED_IN)))
    else:
        body = lowering.lower(document)
    return Module(body, document.locate(whole), language in SCRIPTS)
