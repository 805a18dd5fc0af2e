"""Finds the sites in a file. One module knows each kind of file, and is imported only when one is met."""

from __future__ import annotations

import re
from collections.abc import Callable
from importlib import import_module

from pipelint.hosts.excerpt import Document
from pipelint.model import Command, Site
from pipelint.sites.tools import MARKERS

_SUFFIXES = {
    "shell": "sh bash zsh ksh dash bats command sbatch slurm ebuild bashrc zshrc profile envrc",
    "make": "mk mak make am",
    "cmake": "cmake",
    "dockerfile": "dockerfile containerfile",
    "yaml": "yml yaml",
    "markdown": "md markdown mdx",
    "python": "py pyw",
    "cpp": "c cc cpp cxx c++ h hh hpp hxx inc cu m mm",
    "rust": "rs",
    "go": "go",
}
_BY_SUFFIX = {suffix: host for host, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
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
# Besides commands: parsePassPipeline, parseAAPipeline, LLVMRunPasses, PassManager.parse, set_aa_pipeline.
_BYTE_MARKERS = tuple(marker.encode() for marker in (*MARKERS, "Pass", "ipeline"))


def may_hold_sites(data: bytes, wrappers: tuple[str, ...] = ()) -> bool:
    """False for most files, and never for one that has a site."""
    return any(marker in data for marker in _BYTE_MARKERS) or any(name.encode() in data for name in wrappers)


def _host(path: str, text: str) -> str | None:
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    stem, dot, suffix = name.rpartition(".")
    if suffix == "in" and not stem.endswith((".py", ".cfg")):  # a template; Python's would not parse
        name = stem
        stem, dot, suffix = name.rpartition(".")
    if named := _BY_NAME.get(name) or (dot and _BY_SUFFIX.get(suffix)):
        return named
    shebang = _SHEBANG.match(text)
    return shebang.lastgroup if shebang else _BY_STEM.get(name.partition(".")[0])


def sites(
    path: str, text: str, wrappers: tuple[str, ...] = (), is_clean: Callable[[Command], bool] | None = None
) -> list[Site]:
    """The sites of a file, in order. Raises `PipelintError` for a file that matters and cannot be read.

    A lit test whose commands are all `is_clean`, whatever their input, is left out: that spares searching
    the rest of it for its triple and its conditions.
    """
    document, found = Document(text), []
    if "RUN:" in text:
        from pipelint.hosts import lit

        found = lit.sites(document, wrappers, path, is_clean)
    if host := _host(path, text):
        own: list[Site] = import_module(f"{__name__}.{host}").sites(document, wrappers)
        return sorted(found + own, key=lambda site: site.place.extent) if found and own else found or own
    return found
