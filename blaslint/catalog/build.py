"""One form of a family, put together as a Routine."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import Any

from blaslint.catalog import answers, constraints, files, host_answers, operands, type_rules
from blaslint.catalog.forms import Form
from blaslint.catalog.model import Constraint, Param, Routine, Transposition
from blaslint.catalog.signatures import Signature

_KEYS = files.words(
    "name apis like precisions summary signature handle rename aliases kinds ctypes flags types increments runs",
    "let requires computes product transposed for cublas openblas netlib",
)


@cache
def routine(form: Form, target: Any) -> Routine:
    signature = Signature(form, target)
    table = signature.table
    settings = {key: value for key, value in table.items() if not (isinstance(value, dict) and _is_operand(key, value))}
    files.refuse_unknown(settings, _KEYS, f"{form.family}.toml, [{form.key}]")
    params = {role: signature.param(role) for role in signature.slots}
    memory = {role: operands.build(signature, role) for role in signature.roles("pointer", "scalar")}
    rows = type_rules.type_rows(signature)
    contract: dict[str, list[Constraint]] = defaultdict(list)
    for word, constraint in constraints.build(signature, params, memory, rows):
        contract[word].append(constraint)
    transposed = _transposition(signature)
    steps = (
        answers.for_cublas(signature, contract)
        if target == "cublas"
        else host_answers.for_host(signature, contract, target, transposed)
    )
    takes_handle = form.api == "v2" and table.get("handle", True)
    built = Routine(
        name=_name(form, ""),
        symbol=_name(form, form.suffix),
        family=_root(form),
        summary=signature.table["summary"],
        target=target,
        api=form.api,
        library=files.conventions("libraries")[target],
        params=(Param("handle", "handle", "pointer"),) * takes_handle + tuple(params.values()),
        returns=_returns(signature),
        operands=tuple(memory.values()),
        constraints=tuple(constraint for group in contract.values() for constraint in group),
        answers=tuple(steps),
        aliases=signature.aliases(),
        type_rows=rows,
        computes=signature.translate.rename(table.get("computes", "")),
        product=tuple(signature.name(role) for role in table.get("product", "").split()),
        transposed=transposed if table.get("transposed", {}).get("exact", True) else None,
    )
    if not signature.grouped:
        return built
    single = tuple(replace(param, per_group=False, indirect=False) for param in built.params)
    return replace(built, member=replace(built, params=single))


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


def _returns(signature: Signature) -> str:
    if signature.form.api == "v2":
        return "status"
    if "result" in signature.table["signature"].split() and "result" not in signature.slots:
        return str(signature.fixed_dtype("result"))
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
