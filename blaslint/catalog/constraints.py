"""The contract on a form's plain values. Most of it follows from the parameters' kinds and the operands' shapes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from blaslint.catalog import files, flag_rules, operands, type_rules
from blaslint.catalog.dtypes import INTEGER_RANGES
from blaslint.catalog.enums import ROW_MAJOR
from blaslint.catalog.expressions import constant, names_in
from blaslint.catalog.model import Constraint, Operand, Param
from blaslint.catalog.signatures import Signature

_REQUIREMENT_KEYS = files.words("each rule param broken message reason fix repair severity")


def build(signature: Signature, params: Mapping[str, Param]) -> Iterator[Constraint]:
    for word, own in by_word(signature).items():
        yield from own
        if (param := params.get(word)) and param.kind in ("size", "count", "ld", "inc", "stride"):
            yield too_wide(param.name, param.ctype, signature.api)


@cache
def by_word(signature: Signature) -> Mapping[str, Sequence[Constraint]]:
    """The constraints that hold in every width, under the words by which the library's answers refer to them."""
    found = {role: list(_on_parameter(signature, role)) for role in signature.slots}
    found["types"] = list(type_rules.constraints(signature)) if type_rules.type_rows(signature) else []
    for key, table in signature.table.get("requires", {}).items():
        files.refuse_unknown(table, _REQUIREMENT_KEYS, f"{signature.where}, requires.{key}")
        for operand in table.get("each", "").split() or [""]:
            own = {name: text.replace("$X", operand).replace("$x", operand.lower()) for name, text in table.items()}
            if own["param"] in signature.slots:
                found.setdefault(key, []).append(_requirement(signature, own))
    return found


def _on_parameter(signature: Signature, role: str) -> Iterator[Constraint]:
    param = signature.params[role]
    if param.kind == "flag":
        yield flag_rules.constraint(param.name, signature.enums[role], param.legal)
    elif param.kind in ("size", "count"):
        yield _negative(param.name, param.kind)
    elif param.kind in ("ld", "inc"):
        arrays = (operands.untyped(signature, each) for each in signature.roles("pointer"))
        owner = next(operand for operand in arrays if param.name in (operand.ld, operand.inc))
        if param.kind == "ld":
            yield from _leading_dimension(owner, signature.params)
        else:
            yield from _increment(owner, signature.table.get("increments"))


@cache
def _negative(name: str, kind: str) -> Constraint:
    rule, what = ("negative-size", "size") if kind == "size" else ("batch-count", "count")
    return Constraint(
        rule,
        name,
        f"{name} < 0",
        f"{name} = {{{name}}} is negative",
        f"A {what} is 0 or more. A negative one often comes from an overflow or an unset variable.",
        f"make {name} at least 0",
    )


def _leading_dimension(operand: Operand, params: Mapping[str, Param]) -> Iterator[Constraint]:
    flags = {param.name: param for param in params.values() if param.kind == "flag"}
    ld, name, least = str(operand.ld), operand.name, operand.min_ld
    deciding = [flags[flag] for flag in flags if flag in names_in(least)]
    short = " and ".join(
        [f"{ld} < {least}", f"{least} > 0", *(f"{flag.name} in {_meaningful(flag)}" for flag in deciding)]
    )
    settings = ", ".join(f"{flag.name} = {{{constant(flag.enum)}.short[{flag.name}]}}" for flag in deciding)
    sizes = tuple(param.name for param in params.values() if param.kind == "size")
    by_rows = f"layout == {ROW_MAJOR}"
    lines = f"{{'columns' if {by_rows} else 'rows'}}" if "layout" in flags else "rows"
    if operand.storage == "band":
        has, stored = f"{{{least}}} diagonals", f"as a band of {least.strip('()')} = {{{least}}} diagonals"
    else:
        first, second = _quoted(operand.rows, sizes), _quoted(operand.cols, sizes)
        words, numbers = f"{{{first}}} x {{{second}}}", f"{{{operand.rows}}} x {{{operand.cols}}}"
        has, stored = f"{{{least}}} {lines}", f"{words} = {numbers}"
        if "layout" in flags:
            stored = f"as {{{second}}} = {{{operand.cols}}} {{'rows' if {by_rows} else 'columns'}}"
            stored += f" of {{{first}}} = {{{least}}}"
    yield Constraint(
        "leading-dimension",
        ld,
        short,
        f"{ld} = {{{ld}}}, but {name} has {has}",
        f"{name} is stored {stored}{f' ({settings})' if settings else ''}, so {ld} must be at least {{{least}}}.",
        f"{ld} = {{{least}}}",
        least,
        doubt=f"{ld} < {least}",
    )
    yield Constraint(
        "leading-dimension",
        ld,
        f"{ld} < 1 and not ({short})",
        f"{ld} = {{{ld}}}, but a leading dimension is at least 1",
        f"{ld} must be at least max(1, rows of {name}), even where {name} is empty.",
        f"{ld} = {{max(1, {least})}}",
        f"max(1, {least})",
        doubt=f"{ld} < 1",
    )


def _meaningful(flag: Param) -> tuple[int, ...]:
    """The values that decide a shape, legal or not: herk's manual forbids T, yet T transposes."""
    assert flag.enum
    return tuple(code for code, short in flag.enum.short.items() if len(short) == 1 or code in flag.legal)


@cache
def _quoted(source: str, sizes: tuple[str, ...]) -> str:
    """An expression for the name of the size that `source` picks."""
    return re.sub(rf"\b({'|'.join(sizes)})\b", r"'\1'", source)


def _increment(operand: Operand, policy: str | None) -> Iterator[Constraint]:
    inc, name, several = str(operand.inc), operand.name, f"{operand.cols} > 1"
    policies = {
        None: (f"{inc} == 0", "An increment must not be 0 in this routine, even for a broadcast."),
        "positive": (f"{inc} <= 0", "A transfer steps forward only, so its increments must be positive."),
        "broadcast": (f"{inc} == 0 and {several}", f"{name} is an output, so every element would go to one address."),
    }
    if policy != "broadcast" or operand.access != "reads":
        broken, reason = policies[policy]
        yield Constraint(
            "increment", inc, broken, f"{inc} = {{{inc}}} does not step through {name}", reason, f"{inc} = 1", "1"
        )


@cache
def too_wide(name: str, ctype: str, api: str) -> Constraint:
    span, narrow = INTEGER_RANGES[ctype], INTEGER_RANGES["int32"]
    wrapped = f"({name} + {span.stop}) % {2 * span.stop} - {span.stop}"
    wider = "the _64 form of the routine, where there is one" if api in ("v2", "legacy") else "a 64-bit-integer build"
    return Constraint(
        "integer-overflow",
        name,
        f"not {span.start} <= {name} < {span.stop}",
        f"{name} = {{{name}}} does not fit in {'a C int' if ctype == 'int32' else '64 bits'}",
        f"The limit is {span.stop - 1}, so the library receives {{{wrapped}}}.",
        f"use {wider}, or split the work" if ctype == "int32" else f"correct the computation of {name}",
        doubt=f"not {narrow.start} <= {name} < {narrow.stop}",
    )


def _requirement(signature: Signature, table: files.Table) -> Constraint:
    def text(key: str) -> str:
        return re.sub(r"\{(.*?)\}", lambda match: f"{{{signature.translate(match[1])}}}", table[key])

    repair = table.get("repair")
    return Constraint(
        table.get("rule", "unsupported"),
        signature.name(table["param"]),
        signature.translate(signature.spelled_out(table["broken"])),
        f"{signature.name(table['param'])} = {text('message')}",
        text("reason"),
        text("fix"),
        repair and signature.translate(repair),
        table.get("severity", "error"),
    )
