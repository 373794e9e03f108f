"""One run over source files."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from blaslint.report.item import Item
from blaslint.source import Options
from blaslint.source.analysis import Analyser
from blaslint.source.results import Outcome

if TYPE_CHECKING:
    from blaslint.source.workers import Workers

SECONDS_ALONE = 0.1
"""A run that takes longer starts more processes."""


class Scanner:
    """Keeps the headers that files share. `files` are all those of the run, in order: callers are sought there."""

    def __init__(self, options: Options, files: Sequence[Path] = ()) -> None:
        self.analyser, self.files = Analyser(options, files), files
        self.tally: Counter[str] = Counter()
        self._reported: set[object] = set()
        self._seconds = 0.0
        self._workers: Workers[Outcome] | None = None

    def scan(self, path: Path, data: bytes | None = None) -> list[Item]:
        """An item for each call in the file, and for each call in a header that this file makes go wrong."""
        outcome = self._analyse(path) if data is None else self.analyser.analyse(path, data)
        self.tally.update(outcome.standings)
        self._drop_repeats([*outcome.own, *outcome.in_headers])
        return outcome.own + [item for item in outcome.in_headers if item.verdict.findings]

    def summary(self) -> str:
        total, faulty, proved = self.tally.total(), self.tally["faulty"], self.tally["proved"]
        return (
            f"{total} call site{'s' * (total != 1)} in source: {proved} proved, {faulty} with findings, "
            f"{total - faulty - proved} could not be decided"
        )

    def _analyse(self, path: Path) -> Outcome:
        if self._workers is None and self._seconds > SECONDS_ALONE and path in self.files[:-2]:
            from blaslint.source.workers import Workers

            self._workers = Workers(self.analyser.analyse, self.files[self.files.index(path) :])
        if self._workers:
            return self._workers.result(path)
        start = time.process_time()
        outcome = self.analyser.analyse(path)
        self._seconds += time.process_time() - start
        return outcome

    def _drop_repeats(self, items: list[Item]) -> None:
        """Each file that includes a header can come to the same finding in it."""
        seen: set[object] = set()
        for item in [item for item in items if item.verdict.findings]:
            place = os.path.realpath(str(item.path)), item.line
            keyed = [((place, each.rule, each.param, each.severity), each) for each in item.verdict.findings]
            seen.update(key for key, _ in keyed)
            item.verdict = item.verdict._replace(
                findings=tuple(each for key, each in keyed if key not in self._reported)
            )
        self._reported |= seen
