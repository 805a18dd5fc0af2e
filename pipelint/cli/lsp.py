"""`pipelint lsp`."""

from __future__ import annotations


def lsp() -> None:
    """Run the language server on standard input and output."""
    from pipelint.lsp.server import server

    server.start_io()
