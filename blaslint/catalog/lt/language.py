"""The expressions of `rules/lt/`, as plain Python over one routine's parameters."""

import re
from functools import cache

from blaslint.catalog import enums, files
from blaslint.catalog.dtypes import DTYPES
from blaslint.catalog.expressions import constant
from blaslint.catalog.files import Table
from blaslint.catalog.lt import params
from blaslint.catalog.lt.tables import constants, enum, filled, lines, rules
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
        self.words = {name: str(value) for name, value in constants().items()} | _HELPERS
        if "sets" in routine:
            sizes = params.attribute_sizes(routine["sets"])
            self.words["attribute_size"] = constant(lambda attribute: sizes.get(attribute, 0))
        self.definitions = {
            filled(name, matrix): filled(text, matrix)
            for name, text in (files.conventions("let") | rules()["names"] | routine.get("names", {})).items()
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
def _membership(table: str) -> str:
    rows = frozenset(row for line in lines(table) for row in line)
    return f"({rules()['tables'][table]['columns']}) in {constant(rows)}"
