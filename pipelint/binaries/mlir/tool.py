"""Running a real `mlir-opt`, or a downstream tool that is built on its driver."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence
from functools import cached_property

from pipelint.binaries.binary import Run, execute
from pipelint.model import PipelintError

NOWHERE = "no.where"
"""An anchor that no input holds: what stands under it is parsed and never run."""


class MlirOpt:
    def __init__(self, path: str, plugins: Sequence[str] = ()) -> None:
        found = shutil.which(path)
        if found is None:
            raise PipelintError(f"{path} is not a program that can be run: name an `mlir-opt` binary")
        self.path = os.path.abspath(found)
        self.plugins = [os.path.abspath(plugin) for plugin in plugins]

    def run(self, *words: str, module: str = "") -> Run:
        plugins = [f"--load-pass-plugin={plugin}" for plugin in self.plugins]
        return execute(self.path, [*plugins, *words], module.encode())

    @cached_property
    def top(self) -> str:
        """The operation that an input is wrapped in."""
        done = self.run("--mlir-print-op-generic")
        match = re.match(r'\s*"([\w.]+)"\(', done.log)
        if match is None or b"Failed to load" in done.err:
            raise PipelintError(f"{self.path} does not read an empty module: {done.log.strip()[:300]}")
        return match[1]

    @cached_property
    def wrapped(self) -> bool:
        return "wrapped with the anchor" in self.run("--pass-pipeline=no-such-pass").log

    def pipeline(self, text: str, module: str = "") -> Run:
        """Run the text inside the top module."""
        whole = f"{self.top}({text})" if self.wrapped else text
        return self.run(f"--pass-pipeline={whole}", module=module)

    def accepts(self, text: str) -> bool:
        return self.pipeline(text).code == 0

    def refusals(self, elements: Sequence[tuple[str, str]]) -> dict[str, str]:
        """Of these (anchor, pass with its options), the passes that cannot be added, each with the message.

        A run names the first that fails, so it takes one run a failure rather than one a pass.
        """
        found, rest = {}, list(elements)
        while rest:
            texts = [f"{anchor}({text})" for anchor, text in rest]
            log = self.pipeline(f"{NOWHERE}({','.join(texts)})").log
            match = re.search(r"failed to add `(.*?)` with options `(.*)`", log)
            if match is None:
                break
            failed = f"{match[1]}{{{match[2]}}}" if match[2] else match[1]
            found[failed] = log
            rest = rest[[text for _, text in rest].index(failed) + 1 :]
        return found
