"""The versions of LLVM's bindings that a project's manifests ask for."""

from __future__ import annotations

import re

_CARGO = r"""\bllvm(\d{1,2})-\d\b|llvm-sys\W{1,30}(?:version\W{1,8})?(\d{1,2})\d\b"""
_PIP = r"llvmlite ?(?:(?:[=~]=?|>=? ?[\w.]+, ?(?=<)|(?=<)))(<?) ?0\.(\d{2})"
_INKWELL = (
    r"""\binkwell(?:\s*=\s*(?:\{[^{}]*?\bversion\s*=\s*)?|\].*(?:\n(?!\[).*)*?\nversion\s*=\s*)"""
    r"""["'][\^~=> ]*(\d+)\.(\d+)"""
)
_PYTHON_FILES = ("requirements.txt", "pyproject.toml", "setup.py", "setup.cfg", "environment.yml")

FILES = {"llvmlite": _PYTHON_FILES, "inkwell": ("Cargo.toml",), "llvm-sys": ("Cargo.toml",)}


def _found(pattern: str, manifest: str) -> list[tuple[str, str]]:
    return re.findall(pattern, re.sub(r"#.*", "", manifest))


def llvmlite_minors(manifest: str) -> set[int]:
    return {int(minor) - bool(below) for below, minor in _found(_PIP, manifest)}


def crate_releases(manifest: str) -> set[int]:
    return {int(feature or crate) for feature, crate in _found(_CARGO, manifest)}


def inkwell_versions(manifest: str) -> list[tuple[int, int]]:
    return [(int(major), int(minor)) for major, minor in _found(_INKWELL, manifest)]
