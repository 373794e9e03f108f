"""cuBLASLt's routines, from `rules/lt/`. Each is a Routine with its descriptors' attributes as parameters."""

import re
from collections.abc import Iterator
from functools import cache

from blaslint.catalog import files
from blaslint.catalog.lt import checks, operands, params
from blaslint.catalog.lt.language import Language
from blaslint.catalog.lt.tables import rules
from blaslint.catalog.model import Routine

_KEYS = frozenset(("summary", "signature", "matrices", "groups", "required", "stand_ins", "names", "sets"))
_TYPED = re.compile(r"(?<=^cublaslt)[a-z]{3}(?=matmul)")
"""The letters in cublasLtSSSMatmul, which is how a log names the matmuls that cuBLAS itself makes."""


def names() -> list[str]:
    return list(rules()["routines"])


def find(name: str) -> Routine | None:
    wanted = _TYPED.sub("", name.lower())
    return next((_routine(known) for known in names() if known.lower() == wanted), None)


def routines() -> Iterator[Routine]:
    return map(_routine, names())


@cache
def _routine(name: str) -> Routine:
    table = rules()["routines"][name]
    files.refuse_unknown(table, _KEYS, f"rules/lt, [routines.{name}]")
    parameters = tuple(params.build(table))
    language = Language(table, parameters)
    constraints, answers = checks.build(table, parameters, language)
    variants = tuple(operands.build(table, language))
    return Routine(
        name=name,
        symbol=name,
        family="lt",
        summary=table["summary"],
        target="cublas",
        api="lt",
        library=files.conventions("libraries")["cublas"],
        params=parameters,
        returns="status",
        operands=tuple({operand.name: operand for _, operand in reversed(variants)}.values())[::-1],
        constraints=constraints,
        answers=answers,
        aliases=params.aliases(table),
        variants=variants,
        derived=tuple(language.derived.items()),
    )
