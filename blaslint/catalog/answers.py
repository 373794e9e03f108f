"""What cuBLAS does with a call, as an ordered list of steps from a form's `cublas` table."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

from blaslint.catalog import constraints, files
from blaslint.catalog.files import Table
from blaslint.catalog.forms import Form
from blaslint.catalog.model import Answer, Source
from blaslint.catalog.signatures import Signature

XERBLA = " ** On entry to {name} parameter number {number} had an illegal value"

_KEYS = files.words(
    "prints writes_info let first rejects order checks then idle refuses_null refuses_misaligned reads_unused",
    "copies may_see_fault",
)
_STEP_KEYS = files.words("when status outcome rejects prints number")
_INVALID_VALUE, _INTERNAL_ERROR, _NOT_SUPPORTED = 7, 14, 15


class Checks:
    """A library's own test of each parameter: the contract's, unless its `checks` table says otherwise."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.own: Mapping[str, str] = signature.answers.get("checks", {})
        self.constraints = constraints.by_word(signature)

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


def for_cublas(signature: Signature, form: Form) -> tuple[Answer, ...]:
    return _named(signature, form.precision, form.stem)


@cache
def _named(signature: Signature, precision: str, stem: str) -> tuple[Answer, ...]:
    names = {"P": precision, "name": stem, "NAME": stem.upper().ljust(6)}
    return tuple(
        replace(step, printed=step.printed.format_map(names)) if step.printed else step for step in _unnamed(signature)
    )


@cache
def _unnamed(signature: Signature) -> tuple[Answer, ...]:
    return tuple(_steps(signature))


def _steps(signature: Signature) -> Iterator[Answer]:
    """Their printed lines hold the pattern of the name."""
    table, where = signature.answers, f"{signature.where}, cublas"
    files.refuse_unknown(table, _KEYS, where)
    checks = Checks(signature)
    numbers = table.get("rejects", {})
    order = table.get("order", "").split() or sorted(numbers, key=lambda role: abs(numbers[role]))
    main: Table = {"rejects": {role: numbers[role] for role in order}}
    info = None
    for step in (*table.get("first", ()), main, *table.get("then", ()), *_pointer_steps(signature, table)):
        files.refuse_unknown(step, _STEP_KEYS, where)
        for role, number in step.get("rejects", {}).items():
            if role in signature.slots:
                printed = _line(table.get("prints"), number)
                numbered = (number if printed else None, printed, number if table.get("writes_info") else None)
                yield Answer(checks.fails(role), "rejected", _INVALID_VALUE, *numbered, signature.name(role))
        if step is main and table.get("writes_info"):
            info = 0
        if "when" in step:
            status, number = step.get("status"), step.get("number")
            outcome = step.get("outcome", "rejected" if status else "ok")
            printed = number and _line(step.get("prints", table.get("prints")), number)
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
    if copied := table.get("copies"):
        unfit = f"null({copied}) or unreachable({copied})"
        yield {"when": f"{runs} and device_mode and ({unfit})", "status": _INTERNAL_ERROR}
    if "alpha" in signature.slots:
        # Some kernels take a NULL scalar for a default.
        yield {"when": "faults and device_mode and null(alpha, beta)", "outcome": "unknown"}
    yield {"when": "crashes", "outcome": "crash"}
    if misaligned := table.get("refuses_misaligned"):
        yield {"when": f"{runs} and ({misaligned})", "status": _NOT_SUPPORTED}
    if sees := table.get("may_see_fault"):
        yield {"when": f"faults and ({sees})", "outcome": "fault"}
    yield {"when": "faults", "outcome": "fault", "status": 0}
    yield {"when": "stray", "outcome": "unknown"}
    yield {"when": "True", "status": 0}


def _line(pattern: str | None, number: int) -> str | None:
    return pattern and XERBLA.format(name=pattern, number=number)
