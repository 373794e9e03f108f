"""A form's parameters, from its signature and the naming conventions."""

import re
from dataclasses import replace
from functools import cache
from typing import NamedTuple, cast

from blaslint.catalog import enums, expressions, files
from blaslint.catalog.dtypes import DTYPES
from blaslint.catalog.files import RuleError, Table
from blaslint.catalog.forms import Form, Variant
from blaslint.catalog.model import Enum, Kind, Param


class Slot(NamedTuple):
    name: str
    """In the header."""
    role: str
    """In the family's rules: `A` for `Aarray`, `lda` for `lda_array`."""
    table: bool


class Signature:
    """The parameters of one variant, under both their names. Precisions and widths share it, and all that follows."""

    def __init__(self, variant: Variant) -> None:
        self.api, self.where = variant.api, f"{variant.family}.toml, [{variant.key}]"
        self.table = table = variant.table
        self.answers: Table = table.get(variant.target, {})
        self._shorthands: Table = files.conventions("let") | table.get("let", {}) | self.answers.get("let", {})
        self.slots = {slot.role: slot for slot in _slots(table, self.api)}
        self.grouped = "group_count" in self.slots
        self.flags = {role: flag for role in self.slots if (flag := self._flag(role))}
        self.enums = {role: self._enum(flag) for role, flag in self.flags.items()}
        self._operands = {role: self._operand(role) for role in (*self.slots, "result")}
        self._kinds = {role: self._kind(role) for role in self.slots}
        self.params = {role: self._param(role) for role in self.slots}
        """With 32-bit integers, and every scalar behind a pointer."""
        self.translate = expressions.dialect(
            tuple((self.name(role), enum) for role, enum in self.enums.items()),
            tuple((role, slot.name) for role, slot in self.slots.items() if role != slot.name),
        )

    def spelled_out(self, text: str) -> str:
        """With the words that the form and its library's table define under `let` replaced by their meanings."""
        for word, meaning in self._shorthands.items():
            if word in text and re.search(rf"\b{word}\b", text):
                text = re.sub(rf"\b{word}\b", f"({self.spelled_out(meaning)})", text)
        return text

    def name(self, role: str) -> str:
        return self.slots[role].name

    def operand(self, role: str) -> Table | None:
        return self._operands[role]

    def kind(self, role: str) -> Kind:
        return self._kinds[role]

    def _operand(self, role: str) -> Table | None:
        default, own = files.conventions("operands").get(role), self.table.get(role)
        return (default or {}) | (own if isinstance(own, dict) else {}) or None

    def _kind(self, role: str) -> Kind:
        if role in self.flags:
            return "flag" if self.flags[role].get("legal") or role == "algo" else "type"
        if operand := self.operand(role):
            return "scalar" if operand.get("place") == "mode" else "pointer"
        if kind := self.table.get("kinds", {}).get(role) or _kinds().get(role):
            return cast(Kind, kind)
        raise RuleError(f"{self.where}: nothing says what {role} is")

    def roles(self, *kinds: Kind) -> list[str]:
        return [role for role in self.slots if self.kind(role) in kinds]

    def fixed_dtype(self, role: str, form: Form) -> str | None:
        """An operand's type where the precision letter, and no argument, decides it."""
        wanted = (self.operand(role) or {}).get("dtype", "element")
        return wanted if wanted in DTYPES else form.integer if wanted == "index" else _types(form.precision).get(wanted)

    def by_value(self, role: str, form: Form) -> bool:
        operand = self.operand(role) or {}
        if operand.get("reads") != "1" or operand.get("place") != "mode" or operand.get("by_address"):
            return False
        return self.api == "legacy" or (self.api == "cblas" and "complex" not in str(self.fixed_dtype(role, form)))

    def param(self, role: str, form: Form) -> Param:
        param = self.params[role]
        if param.kind == "scalar" and self.by_value(role, form):
            return _retyped(param, str(self.fixed_dtype(role, form)))
        widens = form.wide and param.ctype == "int32" and not param.enum and role not in self.table.get("ctypes", ())
        return _retyped(param, form.integer) if widens else param

    def _param(self, role: str) -> Param:
        name, kind, enum = self.name(role), self.kind(role), self.enums.get(role)
        if kind in ("pointer", "scalar", "stream"):
            return Param(name, kind, "pointer", per_group=self.grouped and kind == "scalar")
        ctypes = files.conventions("ctypes") | self.table.get("ctypes", {})
        usual = "int64" if kind == "stride" else "int32"
        ctype = ctypes.get(role) or (usual if enum is None else "char" if enum.ctype == "char" else "int32")
        per_group = self.grouped and (name != role or role == "group_size")
        return Param(name, kind, ctype, enum, per_group or self.api == "fortran", per_group, self.legal(role))

    def legal(self, role: str) -> tuple[int, ...]:
        if self.kind(role) != "flag":
            return ()
        known = self.enums[role].short
        shorts = self.flags[role].get("legal", "").split() or known.values()
        return tuple(code for short in shorts for code in known if known[code] == short)

    def aliases(self) -> dict[str, str]:
        others = files.conventions("aliases") | self.table.get("aliases", {})
        slots = self.slots.values()
        return (
            {word.lower(): slot.name for slot in slots for word in others.get(slot.name, "").split()}
            | {slot.role.lower(): slot.name for slot in slots}
            | {slot.name.lower(): slot.name for slot in slots}
        )

    def _flag(self, role: str) -> Table | None:
        flag = files.conventions("flags").get(role, {}) | self.table.get("flags", {}).get(role, {})
        if not flag and role.lower().endswith("type"):
            return {"enum": "compute" if role == "computeType" else "datatype"}
        return flag or None

    def _enum(self, flag: Table) -> Enum:
        return enums.for_api(flag["enum"], self.api)


of = cache(Signature)


@cache
def _retyped(param: Param, ctype: str) -> Param:
    return replace(param, ctype=ctype)


@cache
def _types(precision: str) -> dict[str, str | None]:
    types: Table = files.conventions("precisions").get(precision, {})
    return dict.fromkeys(("scalar", "output"), types.get("element")) | types


def _slots(table: Table, api: str) -> list[Slot]:
    words = table["signature"].split()
    if api != "v2" and "result" in words and not table.get("result", {}).get("by_address"):
        words.remove("result")
    if api == "cblas" and {"lda", "AP"} & set(words):
        words.insert(0, "layout")
    roles = [word.removesuffix("[]").removesuffix("array").removesuffix("_") for word in words]
    renames = table.get("rename", {})
    return [
        Slot(renames.get(role, word.removesuffix("[]")), role, word.endswith("[]"))
        for role, word in zip(roles, words, strict=True)
    ]


@cache
def _kinds() -> dict[str, str]:
    return {name: kind for kind, names in files.conventions("kinds").items() for name in names.split()}
