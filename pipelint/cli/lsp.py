"""`pipelint lsp`."""

from __future__ import annotations

import signal


def lsp() -> None:
    """Run the language server on standard input and output."""
    from pipelint.lsp.server import server

    # An exception would wait for the thread that reads standard input, and the server has nothing to save.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    server.start_io()
