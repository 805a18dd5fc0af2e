"""What the flags of `migrate --verify` come to."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial

from pipelint.binaries.binary import Opt
from pipelint.binaries.verify import Binaries, Verification
from pipelint.cli import console
from pipelint.model import PipelintError, Release
from pipelint.project.rewriting import Revision
from pipelint.project.source import Source
from pipelint.report.terminal import visible


class Verifying:
    """A binary that is named also names its release, where no flag does."""

    def __init__(self, from_opt: str | None, to_opt: str | None) -> None:
        self._old, self._new = (None if path is None else Opt(path) for path in (from_opt, to_opt))

    def releases(self, origin: str | None, to: str | None) -> tuple[str | None, str | None]:
        return _release(origin, self._old, "--from"), _release(to, self._new, "--to")

    def guarding(
        self,
        migrate: Callable[..., Revision],
        origin: Release | None,
        targets: set[Release],
        old_plugins: Sequence[str],
        new_plugins: Sequence[str],
    ) -> Callable[[Source], Revision]:
        old = Binaries("--from", self._old, plugin_paths(old_plugins))
        new = Binaries("--to", self._new, plugin_paths(new_plugins))
        if origin:
            old.require(origin)
        for target in sorted(targets):
            new.require(target)
        return partial(_verified, migrate, Verification(old, new, origin, _progress))


def _release(stated: str | None, opt: Opt | None, flag: str) -> str | None:
    if opt and stated and Release.parse(stated) != opt.release:
        raise PipelintError(f"{opt.path} is of LLVM {opt.release}, and {flag} says {stated}")
    return str(opt.release) if opt else stated


def plugin_paths(plugins: Sequence[str]) -> list[str]:
    for plugin in plugins:
        if not os.path.isfile(plugin):
            raise PipelintError(f"{plugin}: no such plugin")
    return [os.path.abspath(plugin) for plugin in plugins]


def _verified(migrate: Callable[..., Revision], verification: Verification, source: Source) -> Revision:
    return migrate(source, verify=partial(verification.objection, source))


def _progress(path: str, outcome: str) -> None:
    # A worker process cannot know whether the count of files stands on the line.
    erase = "\r\x1b[K" * (console.is_terminal(sys.stderr) and os.environ.get("TERM") != "dumb")
    console.err(f"{erase}verify: {visible(path)}: {outcome}\n")
