"""The contract on the types of an Ex routine: a table of legal combinations."""

import itertools
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from blaslint.catalog import flag_rules
from blaslint.catalog.expressions import constant
from blaslint.catalog.model import Constraint, Enum
from blaslint.catalog.signatures import Signature

Row = tuple[int, ...]
TypeRows = tuple[Mapping[str, int], ...]


@cache
def type_rows(signature: Signature) -> TypeRows:
    """A row lists the `type` parameters in their order. `A|B` gives a choice, and `=` repeats the value before it."""
    names = tuple((signature.name(role), signature.enums[role]) for role in signature.roles("type"))
    return _type_rows(names, tuple(signature.table.get("types", ())))


@cache
def _type_rows(params: tuple[tuple[str, Enum], ...], lines: tuple[str, ...]) -> TypeRows:
    rows = []
    for line in lines:
        for words in itertools.product(*(word.split("|") for word in line.split())):
            shorts = itertools.accumulate(words, _or_repeated)
            rows.append({name: enum.spellings[short] for (name, enum), short in zip(params, shorts, strict=True)})
    return tuple(rows)


def _or_repeated(before: str, word: str) -> str:
    return before if word == "=" else word


def constraints(signature: Signature) -> Iterator[Constraint]:
    """One constraint for each parameter that can take the blame: the first that differs from the nearest legal row."""
    params = [signature.params[role] for role in signature.roles("type")]
    values = "(" + "".join(f"{param.name}, " for param in params) + ")"
    ordered = tuple(tuple(row.values()) for row in type_rows(signature))
    legal, nearest = constant(frozenset(ordered)), f"{constant(_nearest_row)}({values}, {constant(ordered)})"
    described = constant(tuple((param.name, param.enum) for param in params))
    shown = {param.name: flag_rules.shown_source(param.name, param.enum) for param in params if param.enum}
    given = ", ".join(f"{param.name} = {{{shown[param.name]}}}" for param in params)
    for index, param in enumerate(params):
        yield Constraint(
            "type-combination",
            param.name,
            f"{values} not in {legal} and {constant(_blamed)}({values}, {nearest}) == {index}",
            f"{param.name} = {{{shown[param.name]}}} is not supported{' with these types' * (len(params) > 1)}",
            f"This routine has no kernel for {given}.",
            f"{{{constant(_retyped)}({values}, {nearest}, {described})}}",
            f"dict(zip({tuple(param.name for param in params)}, {nearest}))",
        )


@lru_cache(maxsize=256)
def _nearest_row(given: Row, rows: tuple[Row, ...]) -> Row:
    """The fewest changes, and those as late as can be: a compute type is easier to change than the data."""
    return min(rows, key=lambda row: (sum(differs := [a != b for a, b in zip(given, row, strict=True)]), differs))


def _blamed(given: Row, row: Row) -> int:
    return [a != b for a, b in zip(given, row, strict=True)].index(True)


def _retyped(given: Row, row: Row, params: tuple[tuple[str, Enum], ...]) -> str:
    return ", ".join(
        f"{name} = {enum.names[new]}" for (name, enum), old, new in zip(params, given, row, strict=True) if old != new
    )
