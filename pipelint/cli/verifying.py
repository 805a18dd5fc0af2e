"""What the flags of `migrate --verify` come to."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial

from pipelint.binaries import lit_tests
from pipelint.binaries.binary import Opt
from pipelint.binaries.verify import Binaries, Verification
from pipelint.cli import console
from pipelint.fixes.revision import Revision, Verdict
from pipelint.model import PipelintError, Release
from pipelint.project.source import Source
from pipelint.report.terminal import visible

_SAID = {
    Verdict.PASSES: "passes",
    Verdict.STALE: "has stale CHECK lines",
    Verdict.FAILS: "fails",
    Verdict.FAILED_BEFORE: "failed before",
    Verdict.UNTRIED: "could not be tried",
}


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
        allow_untried: bool,
    ) -> Callable[[Source], Revision]:
        old = Binaries("--from", self._old, plugin_paths(old_plugins))
        new = Binaries("--to", self._new, plugin_paths(new_plugins))
        if origin and (old_plugins or not new_plugins):
            old.require(origin)
        for target in sorted(targets):
            new.require(target)
        return partial(_verified, migrate, Verification(old, new, origin, _progress, allow_untried))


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
    untried: set[str] = set()
    revision = migrate(source, verify=partial(verification.objection, source, untried))
    tests = []
    for test in lit_tests.tried(source, revision, verification, untried):
        _progress(test.path, f"the test {_SAID[test.verdict]}")
        tests.append(test)
    return revision._replace(tests=tuple(tests))


def _progress(path: str, outcome: str) -> None:
    # A worker process cannot know whether the count of files stands on the line.
    erase = "\r\x1b[K" * (console.is_terminal(sys.stderr) and os.environ.get("TERM") != "dumb")
    console.err(f"{erase}verify: {visible(path)}: {outcome}\n")
