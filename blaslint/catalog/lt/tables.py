"""The files of `rules/lt/`, read as one table."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cache
from string import Template
from typing import Any

from blaslint.catalog import enums, files
from blaslint.catalog.files import Table
from blaslint.catalog.model import Enum

_FILES = (
    "descriptors",
    "architectures",
    "layout",
    "matmul",
    "epilogue",
    "narrow",
    "transform",
    "attributes",
    "operands",
)


@cache
def rules() -> Table:
    whole: Table = {}
    for stem in _FILES:
        for key, value in files.read(f"lt/{stem}").items():
            whole[key] = whole.get(key, []) + value if isinstance(value, list) else whole.get(key, {}) | value
    return whole


def enum(name: str) -> Enum:
    return enums.enum(f"lt/descriptors/{name}" if name in rules()["enums"] else name)


@cache
def constants() -> dict[str, int]:
    """The enums' values, by the names that the rules use."""
    prefixes = rules()["constants"].items()
    return {prefix + short: value for name, prefix in prefixes for value, short in enum(name).short.items()}


@cache
def lines(table: str) -> list[list[tuple[int, ...]]]:
    """The rows that each line of a table stands for. In a cell, `A|B` is a choice and a final `*` a wildcard."""

    def named(word: str) -> list[str]:
        return [name for name in constants() if name.startswith(word[:-1])] if word.endswith("*") else [word]

    def choices(cell: str) -> list[int]:
        return [constants()[name] for word in cell.split("|") for name in named(word)]

    return [list(itertools.product(*map(choices, line.split(", ")))) for line in rules()["tables"][table]["rows"]]


def filled(value: Any, word: str) -> Any:
    """For the word `A:m`, $X is A, $x is a and $Y is m."""
    if not isinstance(value, str) or "$" not in value:
        return value
    first, _, second = word.partition(":")
    return Template(value).safe_substitute(X=first, x=first.lower(), Y=second)


def expanded(entries: Iterable[Table], routine: Table) -> Iterator[Table]:
    """An entry once for each word of its `each`, where `*` is the routine's matrices."""
    for entry in entries:
        for word in entry.get("each", "-").replace("*", routine.get("matrices", "")).split():
            yield {key: filled(value, word) for key, value in entry.items() if key != "each"}
