"""The expressions of `rules/lt/`, as plain Python over one routine's parameters."""

import itertools
import re
from fnmatch import filter as matching
from functools import cache

from blaslint.catalog import enums
from blaslint.catalog.dtypes import DTYPES
from blaslint.catalog.expressions import constant
from blaslint.catalog.files import Table
from blaslint.catalog.lt import params
from blaslint.catalog.lt.tables import enum, filled, rules
from blaslint.catalog.model import Param, Source

_WORD = re.compile(r"\b[A-Za-z_]\w*")
_FACT = re.compile(r"\b(null|given|alignment|same)\(([\w, ]+)\)")
_SHORT = re.compile(r"\bshort\((\w+)\)")
_FIELD = re.compile(r"\{(.*?)\}")
_ITEMSIZES = {enums.enum("datatype").spellings[dtype.cuda]: dtype.size for dtype in DTYPES.values() if dtype.cuda}
_HELPERS = {
    "itemsize": constant(lambda code: _ITEMSIZES.get(code, 1)),
    "round_up": constant(lambda value, multiple: value + -value % multiple),
    "lowest_bit": constant(lambda value: value & -value),
}


class Language:
    def __init__(self, routine: Table, parameters: tuple[Param, ...]) -> None:
        self.enums = {param.name: param.enum for param in parameters}
        self.words = {name: str(value) for name, value in _constants().items()} | _HELPERS
        if "sets" in routine:
            sizes = params.attribute_sizes(routine["sets"])
            self.words["attribute_size"] = constant(lambda attribute: sizes.get(attribute, 0))
        self.definitions = {
            filled(name, matrix): filled(text, matrix)
            for name, text in (rules()["names"] | routine.get("names", {})).items()
            for matrix in routine.get("matrices", "").split()
        } | {name: _membership(name) for name in rules()["tables"]}
        self.definitions["described"] = (
            " and ".join(f"not null({name})" for name in routine.get("required", ())) or "True"
        )
        self.derived: dict[str, Source] = {}
        """The definitions that are in use, each after those that it needs."""

    def source(self, text: str) -> Source:
        text = _SHORT.sub(lambda match: self.shown(match[1], match[1]), " ".join(text.split()))
        text = _WORD.sub(lambda match: self._word(match[0]), text)
        return _FACT.sub(lambda match: f"pointers.{match[1]}({', '.join(map(repr, match[2].split(', ')))})", text)

    def text(self, template: str) -> str:
        """The body of an f-string."""
        return _FIELD.sub(lambda match: f"{{{self.source(match[1])}}}", template)

    def shown(self, name: str, value: str) -> str:
        """A value by its short name, if the parameter has an enum. A name that is no parameter's is a data type."""
        values = self.enums.get(name, enum("datatype"))
        return f"{constant(values)}.short.get({value}, {value})" if values else value

    def _word(self, word: str) -> str:
        if word in self.definitions and word not in self.derived:
            self.derived[word] = self.source(self.definitions[word])
        return self.words.get(word, word)


@cache
def _constants() -> dict[str, int]:
    return {
        prefix + short: value
        for name, prefix in rules()["constants"].items()
        for value, short in enum(name).short.items()
    }


@cache
def _membership(name: str) -> str:
    """A row gives each column's constant. `A|B` is a choice, and `*` a wildcard."""
    table, known = rules()["tables"][name], _constants()

    def choices(cell: str) -> list[int]:
        return [known[found] for pattern in cell.split("|") for found in matching(known, pattern)]

    rows = frozenset(row for line in table["rows"] for row in itertools.product(*map(choices, line.split(", "))))
    return f"({table['columns']}) in {constant(rows)}"
