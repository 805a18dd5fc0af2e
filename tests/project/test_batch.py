import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from pipelint.model import PipelintError
from pipelint.project import batch


def with_process(item):
    return item, os.getpid()


def die_elsewhere(parent, item):
    if os.getpid() != parent:
        os.kill(os.getpid(), signal.SIGKILL)


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setattr(batch, "_ALONE", 0)


@pytest.mark.parametrize(("count", "elsewhere"), [(50, False), (2000, True)])
def test_results_keep_their_order_and_only_a_large_tree_starts_processes(count, elsewhere):
    items, processes = zip(*batch.run(with_process, range(count)), strict=True)
    assert items == tuple(range(count))
    assert (set(processes) != {os.getpid()}) == elsewhere


def test_a_killed_worker_is_an_error_and_no_hang():
    with pytest.raises(PipelintError, match="was killed"):
        list(batch.run(partial(die_elsewhere, os.getpid()), range(2000)))


def test_the_second_of_two_tasks_runs_in_another_process():
    (first, here), (second, there) = batch.both(with_process, "a", "b")
    assert (first, second, here) == ("a", "b", os.getpid())
    assert there != here


def interrupt_or_hang(is_here):
    if is_here:
        raise KeyboardInterrupt
    signal.pause()


def test_an_interruption_does_not_wait_for_the_other_task():
    with pytest.raises(KeyboardInterrupt):
        batch.both(interrupt_or_hang, True, False)


ORPHANING = """
import os, signal
from pipelint.project import batch
batch._ALONE = 0
def job(item): return bytes(100_000)
for result in batch.run(job, range(2000)):
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_worker_that_is_sending_a_result_does_not_outlive_its_parent():
    """The run ends only once every worker has let go of the pipe."""
    done = subprocess.run([sys.executable, "-c", ORPHANING], capture_output=True, timeout=60)
    assert done.returncode == -signal.SIGKILL
