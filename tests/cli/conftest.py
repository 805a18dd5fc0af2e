import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

COMMAND = [sys.executable, "-m", "pipelint"]


def environment(more):
    return {k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "FORCE_COLOR")} | more


@pytest.fixture
def start(tmp_path):
    """Start the command in an empty folder."""

    def popen(*words, env=None, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [*COMMAND, *words], cwd=tmp_path, env=environment(env or {}), **pipes | options
        )

    return popen


@pytest.fixture
def run(start):
    """Run the command to its end; gives the exit status, standard output and standard error."""

    def finish(*words, stdin="", **options):
        process = start(*words, **options)
        streams = process.communicate(stdin.encode("utf-8", "surrogateescape"), timeout=120)
        out, err = ((data or b"").decode("utf-8", "surrogateescape") for data in streams)
        assert "Traceback" not in err
        return process.returncode, out, err

    return finish


@pytest.fixture
def on_terminal(start):
    """All that the command writes to a terminal."""

    def finish(*words, env=None):
        ours, theirs = pty.openpty()
        screen = b""
        with start(*words, env={"TERM": "xterm", **(env or {})}, stdout=theirs, stderr=theirs):
            os.close(theirs)
            with suppress(OSError):  # how Linux says that the other end is closed
                while block := os.read(ours, 4096):
                    screen += block
        os.close(ours)
        return screen.decode()

    return finish
