"""Work that may search a project, kept off the event loop."""

from __future__ import annotations

import asyncio
import gc
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")

_GROWTH = 1.1  # of the memory in use, at which garbage is looked for


class Worker:
    """One job at a time. Unlike an executor's thread, this one does not keep the process from ending."""

    def __init__(self, collects: bool = False) -> None:
        self._collects = collects
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    def run(self, job: Callable[[], Result]) -> asyncio.Future[Result]:
        """A job that is cancelled before its turn never starts."""
        future: Future[Result] = Future()
        self._jobs.put((job, future))
        return asyncio.wrap_future(future)

    def _serve(self) -> None:
        in_use = 0
        while True:
            job, future = self._jobs.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
            del job, future
            # An evaluation is full of cycles, and lives long enough that Python seldom looks at it again.
            if self._collects and sys.getallocatedblocks() > _GROWTH * in_use:
                gc.collect()
                in_use = sys.getallocatedblocks()
