"""The tasks that cover a library."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from blaslint import catalog
from blaslint.catalog import lt
from blaslint.catalog.model import Routine
from blaslint.confirm.tasks import Defects, Extents, Key, Task, Types, Values, type_choices

_MOST_IN_A_TASK = 1500
_MOST_VALUES = 17
"""Past this many, they are descriptors' attributes, most of which keep their defaults."""
_CALLS_AN_EXTENT = 100
"""A call whose memory is inspected costs as much as many others."""


def chosen(target: str, patterns: Sequence[str] = ()) -> list[Routine]:
    """A host library has one integer width, to which its calls are fitted, so its 64-bit forms add nothing."""
    routines = [each for each in catalog.routines(target) if not each.name.endswith("64_")]
    routines += lt.routines() if target == "cublas" else ()
    return [each for each in routines if not patterns or any(word.lower() in each.name.lower() for word in patterns)]


def tasks(routines: Sequence[Routine], calls: int, seed: int, deaths: int) -> list[Task]:
    """At least `calls` random calls, shared out by the number of values that a routine takes, and the rest on top."""
    weights = [1 + min(len(routine.values), _MOST_VALUES) ** 2 for routine in routines]
    scale = calls / sum(weights)
    typed = sum(_has_own_types(routine) for routine in routines)
    found: list[Task] = []
    for routine, weight in zip(routines, weights, strict=True):
        key, share = Key.of(routine), math.ceil(weight * scale)
        found += (
            Values(key, f"{seed} {start}", min(_MOST_IN_A_TASK, share - start))
            for start in range(0, share, _MOST_IN_A_TASK)
        )
        found.append(Extents(key, str(seed), math.ceil(share / _CALLS_AN_EXTENT / 4)))
        if _has_own_types(routine):
            found += _types(routine, calls // typed, seed)
    return found + list(_defects(routines, seed, deaths))


def _has_own_types(routine: Routine) -> bool:
    return bool(routine.type_rows) and not routine.name.endswith("_64")


def _types(routine: Routine, most: int, seed: int) -> Iterator[Task]:
    total = math.prod(map(len, type_choices(routine)))
    step = math.ceil(total / max(1, min(most, _MOST_IN_A_TASK)))
    firsts = Random(seed).sample(range(step), min(step, math.ceil(most / _MOST_IN_A_TASK)))
    return (Types(Key.of(routine), first, step) for first in firsts)


def _defects(routines: Sequence[Routine], seed: int, deaths: int) -> Iterator[Task]:
    """The deadly calls go round the families first, and then round their forms."""
    plain = [each for each in routines if not each.name.endswith("_64")]
    Random(seed).shuffle(plain)
    counters: dict[str, Iterator[int]] = defaultdict(itertools.count)
    ranks = {each: next(counters[each.family]) for each in plain}
    for index, routine in enumerate(sorted(plain, key=ranks.__getitem__)):
        yield Defects(Key.of(routine), str(seed), deaths // len(plain) + (index < deaths % len(plain)))
