"""Shares the files of a long run among processes."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from multiprocessing.reduction import ForkingPickler
from pathlib import Path
from typing import Generic, TypeVar

from blaslint import catalog
from blaslint.catalog.model import Routine

MAX_PROCESSES = 8
Result = TypeVar("Result")

ForkingPickler.register(Routine, lambda routine: (catalog.find, (routine.name, routine.api, routine.target)))


class Workers(Generic[Result]):
    """Each forked worker takes every nth file, and this process keeps a share. A worker that fails is done without."""

    def __init__(self, job: Callable[[Path], Result], paths: Sequence[Path]) -> None:
        self.job = job
        can_fork = hasattr(os, "sched_getaffinity") and threading.active_count() == 1
        count = min(len(os.sched_getaffinity(0)), MAX_PROCESSES, len(paths)) if can_fork else 1
        self.pipes = [self._start(paths[index::count]) for index in range(1, count)]
        self.waiting = [(path, [None, *self.pipes][index % count]) for index, path in enumerate(paths)][::-1]

    def _start(self, paths: Sequence[Path]) -> Connection | None:
        reader, writer = multiprocessing.Pipe(duplex=False)
        context = multiprocessing.get_context("fork")
        with writer, contextlib.suppress(OSError):
            context.Process(target=_work, args=(self.job, paths, reader, writer), daemon=True).start()
        return reader

    def result(self, path: Path) -> Result:
        """Files are expected in their order. Any other is done here."""
        pipe = self.waiting.pop()[1] if self.waiting and self.waiting[-1][0] == path else None
        with contextlib.suppress(EOFError, OSError):
            result: Result | None = pipe.recv() if pipe else None
            if result is not None:
                return result
        return self.job(path)


def _work(job: Callable[[Path], object], paths: Sequence[Path], reader: Connection, writer: Connection) -> None:
    """Ends when the pipe does. For a file that fails, the parent repeats the job and so meets the error itself."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reader.close()
    with contextlib.suppress(OSError):
        for path in paths:
            result = None
            with contextlib.suppress(Exception):
                result = job(path)
            writer.send(result)
    os._exit(0)  # without flushing the copy of the parent's output buffer
