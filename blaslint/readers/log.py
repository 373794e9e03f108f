"""The calls in a cuBLAS log, read as a stream. Lines that are no part of the log are passed over."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from blaslint.catalog.model import Routine
from blaslint.engine.call import Call, PointerMode
from blaslint.readers import lt_log
from blaslint.readers.entry import Entry, Problem
from blaslint.readers.log_record import read_address, read_args, read_argument, read_heading, read_number
from blaslint.readers.log_tangle import Tangle

MAX_BLOCK = 100
MAX_TANGLE = 10_000
"""How many records may wait for one that might never be finished."""

_TRAILER = re.compile(r"Process=(\d+); Thread=(\d+);(?: GPU=[^;]*;)? Handle=([^;]*)")
_HELPER = re.compile(r"cublas(?:Set|Get|Create|Destroy|Xerbla|Logger)")

Handle = tuple[str, int]
"""A process, and an address in it."""


class _Record(NamedTuple):
    function: str
    texts: dict[str, str]
    handle: int | None
    routine: Routine | None
    args: dict[str, Any] | None


def read_log(lines: Iterable[str], path: str) -> Iterator[Entry | Problem]:
    log = _Log(path)
    block: list[str] = []
    start = 0
    lt = lt_log.Reader(path)
    for number, line in enumerate(lines, 1):
        if "; val=" in line:
            block.append(line)
            if len(block) > MAX_BLOCK:
                block.clear()
        elif "; Thread=" in line:
            yield from log.end(start, tuple(block), line)
            block.clear()
        elif "cuBLAS (v" in line:
            yield from log.set_aside(start, tuple(block))
            block, start = [line], number
        elif lt_log.MARK in line:
            yield from lt.read(line, number)
    yield from log.set_aside(start, tuple(block))
    yield from log.finish()


@lru_cache(maxsize=1024)
def _read_record(lines: tuple[str, ...]) -> _Record | None:
    """None unless the lines are a heading and each of its arguments."""
    if not (heading := read_heading(lines[0]) if lines else None):
        return None
    texts = dict(map(read_argument, lines[1:]))
    if not heading.arguments == len(texts) == len(lines) - 1:
        return None
    args = read_args(heading.routine, texts) if heading.routine else None
    return _Record(heading.function, texts, read_address(texts.get("handle", "")), heading.routine, args)


@lru_cache(maxsize=1024)
def _read_trailer(line: str) -> tuple[Handle, str]:
    match = _TRAILER.search(line)
    return ((match[1], read_address(match[3]) or 0), match[2]) if match else (("", 0), "")


class _Log:
    def __init__(self, path: str) -> None:
        self.path = path
        self.device_mode: set[Handle] = set()
        self.owners: dict[Handle, str | None] = {}
        """The thread that uses each handle, or None where several do."""
        self.running: str | None = None
        """The thread that ended the last record, if no line was out of place since."""
        self.tangle = Tangle()
        self.skipped = 0
        self.first_skipped: int | None = None

    def end(self, number: int, lines: tuple[str, ...], trailer: str) -> Iterable[Entry]:
        handle, thread = _read_trailer(trailer)
        record = _read_record(lines)
        if self.owners.setdefault(handle, thread) != thread:
            self.owners[handle] = None
        # What looks whole can be one thread's start and another's end. The handle tells, unless they share it.
        spliced = self.owners[handle] is None and thread != self.running
        if record and not (self.tangle.unfinished and (spliced or record.handle != handle[1])):
            entries = self._take(number, record, handle)
        else:
            entries = self.set_aside(number, lines)
            self.tangle.unfinished = max(0, self.tangle.unfinished - 1)
            entries += [] if self.tangle.unfinished else self._untangle()
        self.running = thread if record else None
        return entries

    def set_aside(self, number: int, lines: tuple[str, ...]) -> list[Entry]:
        if not lines:
            return []
        self.running = None
        self.tangle.add(number, lines)
        return self._untangle() if len(self.tangle.records) > MAX_TANGLE else []

    def finish(self) -> Iterator[Entry | Problem]:
        yield from self._untangle()
        if self.skipped:
            cause = "cut off, mixed with another thread's lines, or without the values that blaslint needs"
            more = f" and {self.skipped - 1:,} more were" if self.skipped > 1 else " was"
            yield Problem(self.path, self.first_skipped, f"this record{more} not checked: {cause}", fatal=False)

    def _take(self, number: int, record: _Record, handle: Handle) -> list[Entry]:
        if record.routine:
            return self._entry(number, record.routine, record.args, "device" if handle in self.device_mode else "host")
        if record.function.startswith(("cublasSetPointerMode", "cublasDestroy")):
            to_device = read_number(record.texts.get("mode", "")) == 1
            (self.device_mode.add if to_device else self.device_mode.discard)(handle)
        elif not _HELPER.match(record.function):
            self._skip(number)
        return []

    def _untangle(self) -> list[Entry]:
        return [entry for record in self.tangle.settle() for entry in self._entry(*record, None)]

    def _entry(
        self, number: int, routine: Routine, args: dict[str, Any] | None, mode: PointerMode | None
    ) -> list[Entry]:
        if args is None:
            self._skip(number)
            return []
        return [Entry(Call(routine, args, mode), None, self.path, number, None, True)]

    def _skip(self, number: int) -> None:
        self.skipped += 1
        self.first_skipped = min(number, self.first_skipped or number)
