"""The `pipelint` command."""

from __future__ import annotations

import gc
import sys


def main() -> None:
    # A run builds many small tuples and next to no cycles, so looking for garbage often is wasted work.
    gc.set_threshold(100_000, 20, 100)
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # spares Python a last search through all of them as it exits


def _run() -> None:
    from pipelint.cli import console
    from pipelint.cli.lint import plain_call
    from pipelint.model import PipelintError
    from pipelint.project.batch import exit_on_termination

    exit_on_termination()
    try:
        if call := plain_call(sys.argv[1:]):
            sys.exit(call())
        from pipelint.cli.app import app

        app(prog_name="pipelint")
    except (PipelintError, OSError) as error:
        console.say("error", str(error))
        sys.exit(2)
