import os
import resource
import signal

import pytest

from pipelint.cli import console
from pipelint.project import progress
from tests.planting import LEGACY, MIGRATED, plant

BROKEN_PYTHON = "import os\nos.system('opt -mem2reg in.ll'\n"


@pytest.fixture
def odd_tree(tmp_path):
    plant(tmp_path, {"binary.sh": b"\0" + LEGACY.encode(), "broken.py": BROKEN_PYTHON, "z.sh": LEGACY})
    plant(tmp_path, {"logo.png": b"\x89PNG\0opt", "wide.sh": LEGACY.encode("utf-16")})
    os.mkfifo(tmp_path / "fifo.sh")
    (tmp_path / "link.sh").symlink_to("gone")


def test_trouble_with_a_file_is_one_line_and_the_run_goes_on(run, odd_tree, snapshot):
    assert run("migrate", "--fix") == (0, "", snapshot)


@pytest.mark.parametrize(
    ("name", "status"), [("fifo.sh", 2), ("link.sh", 2), ("broken.py", 2), ("binary.sh", 1)]
)
def test_a_named_file_that_is_skipped(run, odd_tree, name, status):
    done, out, err = run("check", name, "z.sh")
    assert (done, "z.sh" in out, f"{name} is skipped" in err) == (status, True, True)


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read anything")
def test_what_cannot_be_read_is_mentioned(run, tmp_path):
    plant(tmp_path, {"a.sh": LEGACY, "d/a.sh": LEGACY})
    for name in ("a.sh", "d"):
        (tmp_path / name).chmod(0)
    err = run("check")[2]
    (tmp_path / "d").chmod(0o700)
    assert err.count("Permission denied") == 2


def test_a_full_disk_leaves_the_file_whole(run, tmp_path):
    large = LEGACY + "# padding\n" * 20_000
    plant(tmp_path, {"a.sh": large, "b.sh": LEGACY})
    limit = 100_000, 100_000
    status, _, err = run(
        "migrate", "--fix", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert (status, "a.sh: not written" in err) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.sh": large, "b.sh": MIGRATED}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_each_file_whole_and_no_process_behind(start, tmp_path, number):
    # The command that is left fills the pipe, so the run cannot end before the signal comes.
    stays = "; RUN: opt -passes=no-such-thing\n"
    old, new = f"; RUN: {LEGACY}{stays}", f"; RUN: {MIGRATED}{stays}"
    plant(tmp_path, {f"{count}.ll": old for count in range(2000)})

    def listen():  # a test run in the background, or under nohup, ignores these
        for inherited in (signal.SIGINT, signal.SIGHUP):
            signal.signal(inherited, signal.SIG_DFL)

    process = start("migrate", "--fix", preexec_fn=listen)
    process.stderr.read(1)
    process.send_signal(number)
    _, err = process.communicate(timeout=60)  # ends only once every worker has let go of the pipe
    assert process.returncode not in (0, 1)
    assert b"Traceback" not in err
    assert {path.read_text() for path in tmp_path.glob("*.ll")} == {old, new}
    assert number == signal.SIGKILL or len(os.listdir(tmp_path)) == 2000


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    "command", ["check", "check --output-format json", "migrate", "sites", "explain nosuch", "diff dce gvn"]
)
def test_a_closed_pipe_changes_neither_the_status_nor_the_summary(run, tmp_path, closed_pipe, command):
    plant(tmp_path, {"a.sh": LEGACY})
    status, _, err = run(*command.split())
    assert run(*command.split(), stdout=closed_pipe) == (status, "", err)
    assert status == (command != "sites")


def test_a_closed_pipe_does_not_stop_a_fix_half_way(start, tmp_path, closed_pipe):
    plant(tmp_path, {f"{count}.ll": f"; RUN: {LEGACY}; RUN: opt -passes=nosuch %s\n" for count in range(5)})
    assert start("migrate", "--fix", stdout=closed_pipe, stderr=closed_pipe).wait() == 1
    assert all(MIGRATED in path.read_text() for path in tmp_path.glob("*.ll"))


def test_colour_is_for_a_terminal_without_no_color(run, on_terminal):
    words = "check", "-p", "simplify-cfg"
    assert "\x1b[" in on_terminal(*words)
    assert "\x1b[" not in on_terminal(*words, env={"NO_COLOR": "1"}) + run(*words)[1]


@pytest.mark.parametrize("command", ["check", "migrate"])
def test_no_control_character_reaches_a_terminal(on_terminal, tmp_path, command):
    plant(tmp_path, {"\x1b[2J.sh": "# \x1b[2J\nopt -mem2reg in.ll # \x1b[2J\n"})
    (tmp_path / "\x1b[2J").symlink_to("gone")
    screen = on_terminal(command)
    assert "\x1b[2J" not in screen
    assert r"in.ll # \x1b[2J" in screen


@pytest.mark.parametrize(
    "words", [("fmt", "--diff", "--style", "explicit"), ("explain", "--as", "text"), ("explain",)]
)
def test_a_pipe_gets_the_bytes_that_a_terminal_is_spared(run, on_terminal, tmp_path, words):
    plant(tmp_path, {"a.sh": "opt -passes=dce in.ll # \x1b[8m\n"})
    if words[0] == "explain":
        words = (*words, "builtin.module(canonicalize{disable-patterns=\x1b[8m})")
    screen = on_terminal(*words)
    assert "\x1b[8m" not in screen
    assert r"\x1b[8m" in screen
    assert words[1] not in ("--diff", "--as") or "\x1b[8m" in run(*words)[1]


@pytest.mark.parametrize(("terminal", "written"), [(True, "1/2 files\r\x1b[K2/2 files\r\x1b[K"), (False, "")])
def test_progress_is_shown_on_a_terminal_and_taken_away(monkeypatch, capfd, terminal, written):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(console, "is_terminal", lambda stream: terminal)
    monkeypatch.setattr(console, "_PATIENCE", 0)
    assert list(console.with_progress("ab", 2)) == ["a", "b"]
    assert capfd.readouterr().err == written


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it takes a timer")
def test_a_long_step_is_named_on_a_terminal(monkeypatch, capfd):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(console, "is_terminal", lambda stream: True)
    monkeypatch.setattr(console, "_TICK", 1000)
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((20, 5)))
    monkeypatch.setattr(console.time, "monotonic", lambda: 0)
    with console.ticking():
        signal.raise_signal(signal.SIGALRM)
        with progress.doing("outer"), progress.doing("evaluating build.sh"):
            signal.raise_signal(signal.SIGALRM)
            console.err("said\n")
            signal.raise_signal(signal.SIGALRM)
    line = "\r\x1b[K0 s: evaluating bui\r\x1b[K"
    assert capfd.readouterr().err == f"{line}said\n{line}"
