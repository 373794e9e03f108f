"""Records whose lines are mixed, as happens when threads log at the same moment.

An argument's line does not say whose it is. So all the records that wait for `lda` at once form a round, and have an
`lda` only if every such line of that round agrees. Nothing is guessed.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from blaslint.catalog.model import Routine
from blaslint.readers.log_record import read_args, read_argument, read_heading

Block = tuple[int, tuple[str, ...]]
"""Lines that follow one another, with the number of the first. Only the first can be a heading."""


@dataclass(slots=True)
class _Round:
    waiting: int = 0
    texts: set[str] = field(default_factory=set)


def untangle(blocks: list[Block]) -> Iterator[tuple[int, Routine, dict[str, Any] | None]]:
    """Each call's line, routine and arguments, which are None where the log does not settle them."""
    rounds: dict[str, _Round] = defaultdict(_Round)
    records = []
    strays = set()
    for number, lines in blocks:
        heading = read_heading(lines[0])
        if heading and heading.routine:
            names = [param.name.lower() for param in heading.routine.params]
            for name in names:
                if not rounds[name].waiting:
                    rounds[name] = _Round()
                rounds[name].waiting += 1
            records.append((number, heading.routine, {name: rounds[name] for name in names}))
        for name, text in map(read_argument, lines[bool(heading) :]):
            if rounds[name].waiting:
                rounds[name].waiting -= 1
                rounds[name].texts.add(text)
            else:
                strays.add(name)
    for number, routine, own in records:
        settled = (name for name, round in own.items() if len(round.texts) == 1 and not round.waiting)
        yield (
            number,
            routine,
            read_args(routine, {name: min(own[name].texts) for name in settled if name not in strays}),
        )
