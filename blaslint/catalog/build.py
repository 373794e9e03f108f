"""One form of a family, put together as a Routine."""

from dataclasses import replace
from functools import cache
from typing import Any

from blaslint.catalog import answers, constraints, files, host_answers, operands, signatures, type_rules
from blaslint.catalog.forms import Form
from blaslint.catalog.model import Param, Routine, Transposition
from blaslint.catalog.signatures import Signature

_KEYS = files.words(
    "name apis like precisions summary signature handle rename aliases kinds ctypes flags types increments runs",
    "let requires computes product transposed for cublas openblas netlib",
)
_HANDLE = Param("handle", "handle", "pointer")


@cache
def routine(form: Form, target: Any) -> Routine:
    signature = signatures.of(form.variant(target))
    table = signature.table
    params = {role: signature.param(role, form) for role in signature.slots}
    steps = (
        answers.for_cublas(signature, form)
        if target == "cublas"
        else host_answers.for_host(signature, form, target, _transposition(signature))
    )
    built = Routine(
        **_common(signature),
        name=_name(form, ""),
        symbol=_name(form, form.suffix),
        family=_root(form),
        target=target,
        api=form.api,
        library=files.conventions("libraries")[target],
        params=(_HANDLE,) * (form.api == "v2" and table.get("handle", True)) + tuple(params.values()),
        returns=_returns(signature, form),
        operands=tuple(operands.build(signature, role, form) for role in signature.roles("pointer", "scalar")),
        constraints=tuple(constraints.build(signature, params)),
        answers=tuple(steps),
    )
    if not signature.grouped:
        return built
    single = tuple(replace(param, per_group=False, indirect=False) for param in built.params)
    return replace(built, member=replace(built, params=single))


@cache
def _common(signature: Signature) -> dict[str, Any]:
    table = signature.table
    settings = {key: value for key, value in table.items() if not (isinstance(value, dict) and _is_operand(key, value))}
    files.refuse_unknown(settings, _KEYS, signature.where)
    return {
        "summary": table["summary"],
        "aliases": signature.aliases(),
        "type_rows": type_rules.type_rows(signature),
        "computes": signature.translate.rename(table.get("computes", "")),
        "product": tuple(signature.name(role) for role in table.get("product", "").split()),
        "transposed": _transposition(signature) if table.get("transposed", {}).get("exact", True) else None,
    }


def _is_operand(key: str, table: files.Table) -> bool:
    return key in files.conventions("operands") or not table.keys().isdisjoint(("reads", "writes", "updates"))


def _root(form: Form) -> str:
    """The nearest table with a summary of its own: `gemm` for `gemmBatched`."""
    tables, key = files.read(form.family), form.key
    while "summary" not in tables[key]:
        key = tables[key]["like"]
    return key


def _name(form: Form, suffix: str) -> str:
    if form.api == "fortran":
        return f"{form.stem.lower()}_" + "64_" * form.wide
    if form.api == "cblas":
        return f"cblas_{form.stem.lower()}" + "64_" * form.wide
    return f"cublas{form.stem}{suffix}" + "_64" * form.wide


def _returns(signature: Signature, form: Form) -> str:
    if form.api == "v2":
        return "status"
    if "result" in signature.table["signature"].split() and "result" not in signature.slots:
        return str(signature.fixed_dtype("result", form))
    return "void"


def _transposition(signature: Signature) -> Transposition | None:
    """Operands that change places take their leading dimensions, increments, strides and types along."""
    table = signature.table.get("transposed")
    if not table:
        return None

    def companions(role: str) -> list[str]:
        operand = (role in signature.slots and signature.operand(role)) or {}
        roles = (role, operand.get("ld"), operand.get("inc"), f"stride{role}", f"{role}type")
        return [signature.name(name) for name in roles if name in signature.slots]

    pairs = (map(companions, pair.split(":")) for pair in table.get("swaps", "").split())
    swaps = tuple(swap for first, second in pairs for swap in zip(first, second, strict=True))
    return Transposition(swaps, tuple(map(signature.name, table.get("flips", "").split())))
