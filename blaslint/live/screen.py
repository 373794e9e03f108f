"""A quick test, generated for each routine, that lets a sound call on raw addresses through. In doubt, it says no.

It remembers only what follows from a call's sizes and flags. The handle and every pointer are looked at in each call.
"""

import math
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import combinations
from operator import index, sub
from typing import Any

from blaslint.catalog.model import Operand, Routine
from blaslint.engine.plan import plan
from blaslint.engine.screen import reach
from blaslint.engine.verdict import Verdict
from blaslint.live import driver, handles, host, memory
from blaslint.live.handles import Library
from blaslint.live.inspection import MOST_ENTRIES

Screen = Callable[[Sequence[Any]], Verdict | None]
Region = tuple[int, int, bool]
"""A first byte, one past the last, and whether they are written."""

_NUMBERS = frozenset((int, float))
_ANY_SCALAR = 2
"""Neither 0 nor 1, which let a call off."""


def are_numbers(args: Sequence[Any]) -> bool:
    """A screen must not be given arrays: comparing one with an address would run a kernel."""
    return _NUMBERS.issuperset(map(type, args))


def build(routine: Routine, library: Library) -> Screen:
    if routine.api == "lt" or any(param.indirect for param in routine.params):
        return lambda args: None
    heap_start, heap_end = host.heap()
    scope: dict[str, Any] = {
        "extents": _extents(routine),
        "pointer_mode": library.pointer_mode,
        "streams": library.streams,
        "homes": handles.homes,
        "current_device": driver.current_device,
        "room": memory.room,
        "heap_start": heap_start,
        "heap_end": heap_end,
        "is_pageable": driver.is_pageable,
        "entries_fit": _entries_fit,
    }
    exec("\n".join(_source(routine, only_gpu=driver.device_count() == 1)), scope)
    screen: Screen = scope["screen"]
    return screen


def _pointers(routine: Routine) -> list[Operand]:
    return [operand for operand in routine.operands if operand.place != "value"]


@cache
def _extents(routine: Routine) -> Callable[..., tuple[Any, ...] | None]:
    """From the plain values to their verdict, then each pointer's reach and alignment, and for a table its entries'."""
    compiled = plan(routine)
    shapes = [each for operand in _pointers(routine) for each in _with_entry(operand)]
    measure = compiled.compile(f"return ({''.join(f'{high}, {unit}, ' for _, high, unit in map(reach, shapes))})")
    worst = dict.fromkeys(compiled.scalars, _ANY_SCALAR) | {"facts": ("device_mode",)}

    @lru_cache(maxsize=1024)
    def extents(*numbers: Any) -> tuple[Any, ...] | None:
        values = dict(zip(compiled.inputs, map(index, numbers), strict=True), **worst)
        verdict = compiled.clean(values)
        return verdict and (verdict, *measure(values))

    return extents


def _with_entry(operand: Operand) -> list[Operand]:
    return [operand, replace(operand, name=f"{operand.name}_entry", table=False)] if operand.table else [operand]


def _source(routine: Routine, only_gpu: bool) -> Iterator[str]:
    """Anything but integers, and values that leave a doubt, end in the exception handler."""
    pointers = _pointers(routine)
    measures = "".join(f"{each.name}_size, {each.name}_unit, " for operand in pointers for each in _with_entry(operand))
    yield "def screen(args):"
    yield " try:"
    yield f"  {', '.join(param.name for param in routine.params)}, = args"
    yield f"  verdict, {measures}= extents({', '.join(param.name for param in routine.values)})"
    yield "  gpu = 0" if only_gpu or routine.target != "cublas" else "  gpu = current_device()"
    if "handle" in routine.by_name:
        yield "  if homes[handle] not in (None, gpu): return None"
    if any(operand.place == "mode" for operand in pointers):
        yield f"  if pointer_mode(handle): return verdict if {_sound(routine, 'device')} else None"
    yield f"  return verdict if {_sound(routine, 'host')} else None"
    yield " except Exception: return None"


def _sound(routine: Routine, mode: str) -> str:
    tests, arrays = [], []
    for operand in _pointers(routine):
        name, side = operand.name, mode if operand.place == "mode" else operand.place
        if side == "device":
            tests.append(f"room({name}, gpu) >= {name}_size")
        else:
            tests.append(f"(heap_start <= {name} < heap_end.value or is_pageable({name}))")
        tests.append(f"not {name} % {name}_unit")
        if operand.storage != "scalar" or side == "device":
            arrays.append((name, operand.access != "reads" and not operand.table))
    tests += [
        f"({one} + {one}_size <= {other} or {other} + {other}_size <= {one})"
        for (one, writes), (other, also_writes) in combinations(arrays, 2)
        if writes or also_writes
    ]
    if tables := "".join(
        "({0}, {0}_size // 8, {0}_entry_size, {0}_entry_unit, {1}), ".format(each.name, each.access != "reads")
        for each in routine.operands
        if each.table
    ):
        regions = "".join(f"({name}, {name} + {name}_size, {writes}), " for name, writes in arrays)
        tests.append(f"entries_fit(({tables}), [{regions}], streams(handle), gpu)")
    return " and ".join(tests)


def _entries_fit(
    tables: Iterable[tuple[int, int, int, int, bool]], regions: list[Region], streams: Sequence[int], gpu: int | None
) -> bool:
    """Entries that share an allocation are judged together, so that a long batch costs little more than its copy."""
    for address, count, size, unit, writes in tables:
        entries = sorted(driver.read_addresses(index(address), count, streams) or ()) if count <= MOST_ENTRIES else []
        if not entries or math.gcd(*entries) % unit:
            return False
        if writes and min(map(sub, entries[1:], entries), default=size) < size:
            return False
        first = 0
        while first < count:
            room = memory.room(entries[first], gpu)
            if room < max(size, 0):
                return False
            after = bisect(entries, entries[first] + room - max(size, 0))
            regions.append((entries[first], entries[after - 1] + size, writes))
            first = after
    return _are_apart(regions)


def _are_apart(regions: list[Region]) -> bool:
    touched = written = 0
    for low, high, writes in sorted(regions):
        if low < (touched if writes else written):
            return False
        touched, written = max(touched, high), max(written, high * writes)
    return True
