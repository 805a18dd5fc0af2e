"""One job over many files, in several processes where there are enough files to pay for them."""

from __future__ import annotations

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from pipelint.model import PipelintError
from pipelint.project import files

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")

_ALONE = 0.05  # seconds, and about what it takes to start and end a pool
_MAX_PROCESSES = 8
_CHUNK = 64
_AHEAD = 16  # chunks for each process, whose results may wait for an earlier one
_GRACE = 5  # seconds for a worker whose parent is gone to take its scratch file away

_assignment: tuple[Callable[[Any], Any], Sequence[Any]]


def exit_on_termination() -> None:
    """Turn the signals that end a process into exceptions, so that a write in progress is undone."""

    def leave(number: int, _: object) -> NoReturn:
        signal.signal(number, signal.SIG_IGN)
        raise SystemExit(128 + number)

    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), leave)


def run(job: Callable[[Item], Result], items: Sequence[Item]) -> Generator[Result, None, None]:
    """The results in order. The job and the items must pickle, for platforms that do not fork.

    This process starts alone, and so learns how long the rest will take. What it imports and remembers on
    the way serves its workers too.
    """
    begun = time.process_time()
    for done, item in enumerate(items):
        spent, left = time.process_time() - begun, len(items) - done
        if spent >= _ALONE and left > 2 * _CHUNK and spent * left >= 2 * _ALONE * done:
            yield from _shared(job, items[done:], min(_cores(), _MAX_PROCESSES, left // _CHUNK) - 1)
            return
        yield job(item)


def _shared(job: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    with _pool(workers, job, items) as pool:
        if pool is None:
            yield from map(job, items)
            return
        from concurrent.futures import Future

        # Only a few chunks are handed out ahead, so that memory stays flat and Ctrl-C has little to wait for.
        pending: deque[Future[list[Result]]] = deque()
        for start in range(0, len(items), _CHUNK):
            if sum(not future.done() for future in pending) < 3 * workers:
                pending.append(pool.submit(_work, start))
            else:
                pending.append(Future())
                pending[-1].set_result([job(item) for item in items[start : start + _CHUNK]])
            while pending and (pending[0].done() or len(pending) > _AHEAD * (workers + 1)):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def both(job: Callable[[Item], Result], here: Item, elsewhere: Item) -> list[Result]:
    """Two long tasks, side by side where there is a second core. The job must write nothing."""
    with _pool(min(_cores() - 1, 1), job, [elsewhere]) as pool:
        if pool is None:
            return [job(here), job(elsewhere)]
        import multiprocessing

        other = pool.submit(_work, 0)
        try:
            return [job(here), *other.result()]
        except BaseException:  # or Ctrl-C would wait for the worker to finish
            for worker in multiprocessing.active_children():
                worker.kill()
            raise


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _pool(workers: int, job: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Executor | None]:
    """None where this process has to do it all."""
    if workers < 1 or files.stand_ins:
        yield None
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    try:
        pool = ProcessPoolExecutor(workers, initializer=_enlist, initargs=(job, items))
    except (OSError, NotImplementedError):  # a sandbox without semaphores
        yield None
        return
    with pool:
        try:
            yield pool
        except BrokenExecutor:
            raise PipelintError("a worker process was killed, perhaps for want of memory") from None


def _enlist(job: Callable[[Any], Any], items: Sequence[Any]) -> None:
    import multiprocessing
    import threading

    global _assignment
    _assignment = job, items
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    exit_on_termination()

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)
            # While it sends a result, the pool catches the exit and waits on a pipe that nobody reads.
            time.sleep(_GRACE)
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _work(start: int) -> list[Any]:
    job, items = _assignment
    try:
        return [job(item) for item in items[start : start + _CHUNK]]
    except SystemExit:  # the pool would pass it on as a result, and wait for more work
        os._exit(1)
