"""What cuBLAS does with a call, as an ordered list of steps from a form's `cublas` table."""

import re
from collections.abc import Iterator, Mapping, Sequence

from blaslint.catalog import files
from blaslint.catalog.files import Table
from blaslint.catalog.model import Answer, Constraint, Source
from blaslint.catalog.signatures import Signature

XERBLA = " ** On entry to {name} parameter number {number} had an illegal value"

_KEYS = files.words(
    "prints writes_info let first rejects order checks then idle refuses_null refuses_misaligned reads_unused"
)
_STEP_KEYS = files.words("when status outcome rejects prints number")
_INVALID_VALUE, _NOT_SUPPORTED = 7, 15


class Checks:
    """A library's own test of each parameter: the contract's, unless its `checks` table says otherwise."""

    def __init__(self, signature: Signature, table: Table, constraints: Mapping[str, Sequence[Constraint]]) -> None:
        self.signature = signature
        self.own: Mapping[str, str] = table.get("checks", {})
        self.constraints = constraints

    def fails(self, word: str) -> Source:
        return self.source(self.own.get(word) or f"bad({word})")

    def source(self, text: str) -> Source:
        """`bad(lda)` holds where the contract on `lda` is broken, and `least(lda)` is its matrix's number of rows."""
        pieces = re.split(r"((?:bad|least)\(\w+\))", self.signature.spelled_out(text))
        pieces[::2] = map(self.signature.translate, pieces[::2])
        pieces[1::2] = map(self._from_contract, pieces[1::2])
        return "".join(pieces)

    def _from_contract(self, text: str) -> Source:
        function, word = text[:-1].split("(")
        if function == "least":
            return str(self.constraints[word][0].repair)
        return "(" + (" or ".join(f"({found.broken})" for found in self.constraints.get(word, ())) or "False") + ")"


def for_cublas(signature: Signature, constraints: Mapping[str, Sequence[Constraint]]) -> Iterator[Answer]:
    table = signature.answers
    where = f"{signature.form.family}.toml, [{signature.form.key}.cublas]"
    files.refuse_unknown(table, _KEYS, where)
    checks = Checks(signature, table, constraints)
    numbers = table.get("rejects", {})
    order = table.get("order", "").split() or sorted(numbers, key=lambda role: abs(numbers[role]))
    main: Table = {"rejects": {role: numbers[role] for role in order}}
    info = None
    for step in (*table.get("first", ()), main, *table.get("then", ()), *_pointer_steps(signature, table)):
        files.refuse_unknown(step, _STEP_KEYS, where)
        for role, number in step.get("rejects", {}).items():
            if role in signature.slots:
                printed = _line(signature, table.get("prints"), number)
                numbered = (number if printed else None, printed, number if table.get("writes_info") else None)
                yield Answer(checks.fails(role), "rejected", _INVALID_VALUE, *numbered, signature.name(role))
        if step is main and table.get("writes_info"):
            info = 0
        if "when" in step:
            status, number = step.get("status"), step.get("number")
            outcome = step.get("outcome", "rejected" if status else "ok")
            printed = number and _line(signature, step.get("prints", table.get("prints")), number)
            yield Answer(
                checks.source(step["when"]), outcome, status, number, printed, None if status is None else info
            )


def _pointer_steps(signature: Signature, table: Table) -> Iterator[Table]:
    """How a call ends once its values have passed. Which of several bad pointers comes first follows no rule."""
    counts = (f"{count} > 0" for count in signature.roles("count"))
    runs = " and ".join(["pointer_trouble", signature.table.get("runs", "True"), *counts])
    yield {"when": "several", "outcome": "unknown"}
    if idle := table.get("idle"):
        yield {"when": f"faults and not device_mode and {idle}", "status": 0}
    if null := table.get("refuses_null"):
        yield {"when": f"{runs} and ({null})", "status": _INVALID_VALUE}
    yield {"when": "crashes", "outcome": "crash"}
    if misaligned := table.get("refuses_misaligned"):
        yield {"when": f"{runs} and ({misaligned})", "status": _NOT_SUPPORTED}
    yield {"when": "faults", "outcome": "fault", "status": 0}
    yield {"when": "stray", "outcome": "unknown"}
    yield {"when": "True", "status": 0}


def _line(signature: Signature, pattern: str | None, number: int) -> str | None:
    form = signature.form
    names = {"P": form.precision, "name": form.stem, "NAME": form.stem.upper().ljust(6)}
    return pattern and XERBLA.format(name=pattern.format_map(names), number=number)
