"""The versions of LLVM's bindings that a project's manifests ask for."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

_CARGO = r"""\bllvm(\d{1,2})-\d\b|llvm-sys\W{1,30}(?:version\W{1,8})?(\d{1,2})\d\b"""
_PIP = r"\bllvmlite ?\(?((?:[<>=~!]=?=? ?[\w.*]+(?: ?, ?)?)+)"
_INKWELL = (
    r"""\binkwell(?:\s*=\s*(?:\{[^{}]*?\bversion\s*=\s*)?|\].*(?:\n(?!\[).*)*?\nversion\s*=\s*)"""
    r"""["'][\^~=> ]*(\d+)\.(\d+)"""
)
_PYTHON_FILES = ("requirements.txt", "pyproject.toml", "setup.py", "setup.cfg", "environment.yml")

FILES = {"llvmlite": _PYTHON_FILES, "inkwell": ("Cargo.toml",), "llvm-sys": ("Cargo.toml",)}


def _found(pattern: str, manifest: str) -> list[tuple[str, str]]:
    return re.findall(pattern, re.sub(r"#.*", "", manifest))


def llvmlite_minors(manifest: str, known: Iterable[int]) -> set[int]:
    """For each requirement, the newest of the known minor versions that it allows, or 0 for an older one.

    One with no upper bound names no version.
    """
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    found = set()
    for text in re.findall(_PIP, re.sub(r"#.*", "", manifest)):
        with suppress(InvalidSpecifier):
            allows = SpecifierSet(re.sub(r"^=([0-9.]*[0-9])[.*]*$", r"==\1.*", text)).contains  # conda's `=`
            if not allows("0.999"):
                allowed = (minor for minor in known if any(allows(f"0.{minor}.{n}") for n in range(10)))
                found.add(max(allowed, default=0))
    return found


def crate_releases(manifest: str) -> set[int]:
    return {int(feature or crate) for feature, crate in _found(_CARGO, manifest)}


def inkwell_versions(manifest: str) -> list[tuple[int, int]]:
    return [(int(major), int(minor)) for major, minor in _found(_INKWELL, manifest)]
