"""The programs that a project builds on the driver of `mlir-opt`, by its CMake and Bazel files."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping

BUILD_FILES = tuple(os.sep + name for name in ("CMakeLists.txt", "BUILD", "BUILD.bazel"))

_CMAKE = re.compile(r'\b\w{0,40}add_\w{0,40}(?:executable|tool)\w{0,20}\s*\(\s*"?([\w.+-]+)([^()]*)', re.I)
_BAZEL = re.compile(r"(?m)^\w{0,40}cc_binary\(((?:[^()]|\([^()]*\))*)")
_TARGET_NAME = re.compile(r'\bname\s*=\s*"([\w.+-]+)"')
_OUTPUT_NAME = re.compile(r'\(\s*([\w.+-]+)\s[^()]{0,400}?\bOUTPUT_NAME\s+"?([\w.+-]+)')


def tools(mains: Collection[str], builds: Mapping[str, str]) -> Iterator[str]:
    """`mains` are the files that call the driver. A tool lists one, or is the only program beside one."""
    names, folders = set(map(os.path.basename, mains)), set(map(os.path.dirname, mains))
    for path, text in builds.items():
        code = re.sub(r"#[^\n]*", "", text)
        targets = _CMAKE.findall(code)
        targets += [(name[1], call) for call in _BAZEL.findall(code) if (name := _TARGET_NAME.search(call))]
        alone = len(targets) == 1 and os.path.dirname(path) in folders
        renamed = dict(_OUTPUT_NAME.findall(code))
        for target, arguments in targets:
            if alone or not names.isdisjoint(re.findall(r"[\w.+-]+", arguments)):
                yield from {target, renamed.get(target, target)}
