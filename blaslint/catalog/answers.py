"""What cuBLAS does with a call, as an ordered list of steps from a form's `cublas` table."""

import re
from collections.abc import Iterator, Mapping, Sequence

from blaslint.catalog import files
from blaslint.catalog.files import Table
from blaslint.catalog.model import Answer, Constraint, Source
from blaslint.catalog.signatures import Signature

XERBLA = " ** On entry to {name} parameter number {number} had an illegal value"

_KEYS = frozenset(("prints", "writes_info", "first", "rejects", "then", "checks", "reads_unused"))
_STEP_KEYS = frozenset(("when", "status", "outcome", "rejects", "prints", "number"))
_INVALID_VALUE = 7
_LAST_STEPS: list[Table] = [
    {"when": "crashes", "outcome": "crash"},
    {"when": "faults", "outcome": "fault", "status": 0},
    {"when": "stray", "outcome": "unknown"},
]


class Checks:
    """A library's own test of each parameter: the contract's, unless its `checks` table says otherwise."""

    def __init__(self, signature: Signature, table: Table, constraints: Mapping[str, Sequence[Constraint]]) -> None:
        self.signature = signature
        self.own: Mapping[str, str] = table.get("checks", {})
        self.constraints = constraints

    def fails(self, word: str) -> Source:
        return self.source(self.own.get(word) or f"bad({word})")

    def source(self, text: str) -> Source:
        """`bad(lda)` holds where the contract on `lda` is broken."""
        pieces = re.split(r"bad\((\w+)\)", text)
        pieces[::2] = map(self.signature.translate, pieces[::2])
        pieces[1::2] = map(self._broken, pieces[1::2])
        return "".join(pieces)

    def _broken(self, word: str) -> Source:
        return "(" + (" or ".join(f"({found.broken})" for found in self.constraints.get(word, ())) or "False") + ")"


def for_cublas(signature: Signature, constraints: Mapping[str, Sequence[Constraint]]) -> Iterator[Answer]:
    table = signature.table.get("cublas", {})
    where = f"{signature.form.family}.toml, [{signature.form.key}.cublas]"
    files.refuse_unknown(table, _KEYS, where)
    checks = Checks(signature, table, constraints)
    passed = 0 if table.get("writes_info") else None
    steps = [*table.get("first", ()), {"rejects": table.get("rejects", {})}, *table.get("then", ()), *_LAST_STEPS]
    for step in steps:
        files.refuse_unknown(step, _STEP_KEYS, where)
        for role, number in sorted(step.get("rejects", {}).items(), key=lambda item: abs(item[1])):
            if role in signature.slots:
                printed = _line(signature, table.get("prints"), number)
                info = number if table.get("writes_info") else None
                parameter = number if printed else None
                yield Answer(
                    checks.fails(role), "rejected", _INVALID_VALUE, parameter, printed, info, signature.name(role)
                )
        if "when" in step:
            status, number = step.get("status"), step.get("number")
            outcome = step.get("outcome", "rejected" if status else "ok")
            printed = number and _line(signature, step.get("prints", table.get("prints")), number)
            info = passed if status is not None and step not in table.get("first", ()) else None
            yield Answer(checks.source(step["when"]), outcome, status, number, printed, info)
    yield Answer("True", "ok", 0, info=passed)


def _line(signature: Signature, pattern: str | None, number: int) -> str | None:
    form = signature.form
    names = {"P": form.precision, "name": form.stem, "NAME": form.stem.upper().ljust(6)}
    return pattern and XERBLA.format(name=pattern.format_map(names), number=number)
