"""What OpenBLAS and Reference BLAS do with a call.

Both check the arguments of levels 2 and 3 in the order of the Fortran signature, and number them by their place in it,
so a family needs a table only for its exceptions. Both turn a row-major CBLAS call into a column-major one first.
"""

from collections.abc import Iterator, Sequence

from blaslint.catalog import files
from blaslint.catalog.answers import XERBLA, Checks
from blaslint.catalog.forms import Form
from blaslint.catalog.model import Answer, Transposition
from blaslint.catalog.signatures import Signature

_KEYS = files.words("prints let first checks row_major_numbers row_major_prints reads_unused")
_REFERENCE = "Parameter {number} to routine {name} was incorrect"
_LAST_STEPS = ({"when": "crashes", "outcome": "crash"}, {"when": "stray", "outcome": "unknown"}, {"when": "True"})


def for_host(signature: Signature, form: Form, target: str, transposed: Transposition | None) -> Iterator[Answer]:
    table = signature.answers
    files.refuse_unknown(table, _KEYS, f"{signature.where}, {target}")
    checks = Checks(signature)

    def steps(entries: Sequence[files.Table]) -> Iterator[Answer]:
        return (Answer(checks.source(step["when"]), step.get("outcome", "ok")) for step in entries)

    yield from steps(table.get("first", ()))
    if {"lda", "AP"} & signature.slots.keys():
        for guard, role, number in _order(signature, table, target, transposed):
            when = f"{signature.translate(guard)} and ({checks.fails(role)})" if guard else checks.fails(role)
            name = table.get("row_major_prints") if guard == "layout == R" else None
            yield _rejection(signature, form, name or table.get("prints", "{NAME}"), target, when, role, number)
    yield from steps(_LAST_STEPS)


def _order(
    signature: Signature, table: files.Table, target: str, transposed: Transposition | None
) -> Iterator[tuple[str, str, int]]:
    """Each check: the layout that it is made in, the parameter and the number that is printed for it."""
    fortran = {role: place for place, role in enumerate((role for role in signature.slots if role != "layout"), 1)}
    checked = [role for role in signature.roles("flag", "size", "ld", "inc") if role != "layout"]
    is_cblas = signature.api == "cblas"
    counts_layout = is_cblas and target == "netlib"
    numbers = {role: fortran[role] + counts_layout for role in checked}
    if is_cblas:
        yield "", "layout", int(counts_layout)
    yield from (("layout == C" if is_cblas else "", role, numbers[role]) for role in checked)
    if not is_cblas:
        return
    swaps = transposed.swaps if transposed else ()
    roles = {slot.name: role for role, slot in signature.slots.items()}
    seen_as = {role: role for role in checked} | {roles[a]: roles[b] for pair in swaps for a, b in (pair, pair[::-1])}
    if counts_layout:
        seen_as |= {role: role for role in signature.roles("flag")}
    else:
        numbers = {role: numbers[seen_as[role]] for role in checked}
    numbers |= table.get("row_major_numbers", {})
    order = sorted(checked, key=lambda role: fortran[seen_as[role]])
    yield from (("layout == R", role, numbers[role]) for role in order)


def _rejection(
    signature: Signature, form: Form, pattern: str, target: str, when: str, role: str, number: int
) -> Answer:
    name = pattern.format(P=form.precision, NAME=form.stem.upper().ljust(6))
    if target == "openblas":
        return Answer(
            when, "rejected", None, number, XERBLA.format(name=name, number=f"{number:2}"), None, signature.name(role)
        )
    if form.api == "fortran":
        return Answer(
            when, "rejected", None, number, _REFERENCE.format(name=name, number=number), None, signature.name(role)
        )
    # The C layer checks the flags itself. The rest is reported from Fortran, whose names are padded.
    name = "cblas_" + (form.stem if signature.kind(role) == "flag" else name).lower()
    return Answer(when, "crash", None, number, _REFERENCE.format(name=name, number=number), None, signature.name(role))
