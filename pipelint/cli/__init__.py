"""The `pipelint` command."""

from __future__ import annotations

import gc
import sys
from contextlib import ExitStack


def main() -> None:
    # A run keeps most of what it builds, so garbage is looked for only after about 150 MB of new objects.
    gc.set_threshold(1_500_000, 20, 100)
    # CPython maps and unmaps a block of frames each time that a deep evaluation crosses the end of one,
    # which is a tenth of its time. A frame that claims a large stack gets a block with room for all.
    _run.__code__ = _run.__code__.replace(co_stacksize=2**17)
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # spares Python a last search through all of them as it exits


def _with_flags_as_text(words: list[str]) -> list[str]:
    """`explain -mem2reg -licm` and `passes -licm` are about opt's flags. Their own have two dashes."""
    if words[:1] not in (["explain"], ["passes"]) or "--" in words:
        return words
    flags = [word for word in words if word[:1] == "-" and word != "-h" and (word[1:2] != "-" or " " in word)]
    return [*(word for word in words if word not in flags), "--", " ".join(flags)] if flags else words


def _run() -> None:
    from pipelint.cli import console
    from pipelint.cli.lint import plain_call
    from pipelint.model import PipelintError
    from pipelint.project import walk
    from pipelint.project.batch import exit_on_termination

    exit_on_termination()
    try:
        with ExitStack() as stack:
            if sys.argv[1:2] != ["lsp"]:
                stack.enter_context(console.ticking())
                stack.enter_context(walk.remembering())
            if call := plain_call(sys.argv[1:]):
                sys.exit(call())
            from pipelint.cli.app import app

            app("".join(sys.argv[1:2]))(_with_flags_as_text(sys.argv[1:]), prog_name="pipelint")
    except (PipelintError, OSError) as error:
        console.say("error", str(error))
        sys.exit(2)
