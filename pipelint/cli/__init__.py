"""The `pipelint` command."""

from __future__ import annotations


def main() -> None:
    import gc

    # A run builds many small tuples and next to no cycles, so looking for garbage often is wasted work.
    gc.set_threshold(100_000, 20, 100)

    from pipelint.cli.app import run

    run()
