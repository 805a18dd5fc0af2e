"""One lowering into the intermediate form for each language. Each is imported only when a file needs it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipelint.flow.ir import Body, Module
    from pipelint.text.views import Document

SCRIPTS = frozenset(["shell", "make", "cmake", "dockerfile", "yaml", "markdown", "toml"])
"""Files in these languages include and start each other. Each other language keeps to itself."""
COMPILED = ("cpp", "rust", "go")
"""No file in another language leads to a site in one of these."""
LIT_CONFIGURATIONS = ("lit.cfg.py", "lit.cfg", "lit.local.cfg.py", "lit.local.cfg")

_SUFFIXES = {
    "shell": "sh bash zsh ksh dash bats command sbatch slurm ebuild bashrc zshrc profile envrc",
    "make": "mk mak make am",
    "cmake": "cmake",
    "dockerfile": "dockerfile containerfile",
    "yaml": "yml yaml",
    "markdown": "md markdown mdx",
    "toml": "toml",
    "python": "py pyw",
    "cpp": "c cc cpp cxx c++ h hh hpp hxx inc cu m mm",
    "rust": "rs",
    "go": "go",
}
_BY_SUFFIX = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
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
_SHEBANG = re.compile(
    r"\ufeff?#![^\n]{0,200}?\b(?:(?P<shell>(?:ba|da|z|k|a)?sh)|(?P<python>python[0-9.]*)|(?P<make>make))\b"
)
_MODULES = {"cpp": "compiled.cpp", "rust": "compiled.rust", "go": "compiled.go"}
# What CMake or autoconf fills in, in a template. Not `$@`, and not the pattern of `sed s@a@b@`.
_FILLED_IN = re.compile(r"@(?<!\$@)(?<!\bs@)[A-Za-z_]\w*@")


def language_of(path: str, text: str = "") -> str | None:
    """By the name of a file, or else by its first line."""
    path = path.replace("\\", "/")
    if path.endswith(".cargo/config"):
        return "toml"
    name = path.rpartition("/")[2].lower()
    stem, dot, suffix = name.rpartition(".")
    if suffix == "in" and not stem.endswith((".py", ".cfg")):  # a template; Python's would not parse
        name = stem
        stem, dot, suffix = name.rpartition(".")
    if named := _BY_NAME.get(name) or (dot and _BY_SUFFIX.get(suffix)):
        return named
    shebang = _SHEBANG.match(text)
    return shebang.lastgroup if shebang else _BY_STEM.get(name.partition(".")[0])


def lower(language: str, document: Document, path: str, configurations: Sequence[str] = ()) -> Module:
    """Raises `PipelintError` for a file that cannot be read. `configurations` are those of a lit test."""
    from pipelint.flow.ir import Module
    from pipelint.model import Span
    from pipelint.text.lines import decoded
    from pipelint.text.views import Excerpt

    whole = Span(0, len(document.text))
    lowering = import_module(f"{__name__}.{_MODULES.get(language, language)}")
    body: Body
    if language == "lit":
        # A test may be a script too, and each of the two is a module of its own.
        return Module(lowering.lower(document, path, configurations), document.locate(Span(0, whole.end + 1)))
    if language in ("shell", "make") and _FILLED_IN.search(document.text):
        body = lowering.lower(Excerpt(decoded(document, whole, _FILLED_IN)))
    else:
        body = lowering.lower(document)
    return Module(body, document.locate(whole), language in SCRIPTS)
