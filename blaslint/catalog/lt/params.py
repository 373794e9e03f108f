"""A cuBLASLt routine's parameters: those of the C function, each descriptor followed by its attributes."""

from collections.abc import Iterator
from functools import cache

from blaslint.catalog.dtypes import INTEGER_RANGES, POINTER_SIZE
from blaslint.catalog.files import Table
from blaslint.catalog.lt.tables import enum, rules
from blaslint.catalog.model import Enum, Param

_ADDRESSES = ("handle", "stream", "pointer", "scalar")


def build(routine: Table) -> Iterator[Param]:
    for index, name in enumerate(routine["signature"].split()):
        entry = rules()["params"].get(name, {"kind": "pointer"})
        if "sets" in routine and index == 0:
            yield Param(name, "descriptor", routine["sets"])
        elif "sets" in routine and index == 1:
            yield Param(name, "type", "int32", _attribute_enum(routine["sets"]))
        elif ctype := entry.get("descriptor"):
            yield Param(name, "descriptor", ctype, stand_in=routine.get("stand_ins", {}).get(name))
            yield from (_param(flat, attribute, name) for flat, _, attribute in _attributes(name, ctype))
        else:
            yield _param(name, entry, None)


def aliases(routine: Table) -> dict[str, str]:
    """An attribute goes by its flat name, and after `descriptor.` by its names in the rules, in C and in a log."""
    found: dict[str, str] = {}
    for name in routine["signature"].split():
        entry = {} if "sets" in routine else rules()["params"].get(name, {})
        owners = [name, entry.get("alias", name)]
        found |= dict.fromkeys(owners, name)
        for flat, key, attribute in _attributes(name, entry["descriptor"]) if "descriptor" in entry else ():
            prefix = rules()["descriptors"][entry["descriptor"]]["prefix"]
            words = (key, key.replace("_", ""), prefix + key, attribute.get("logged", key))
            found |= {flat: flat} | {f"{owner}.{word}": flat for owner in owners for word in words}
    return {alias.lower(): name for alias, name in found.items()}


def size(param: Param) -> int:
    """In bytes."""
    return POINTER_SIZE if param.ctype == "pointer" else INTEGER_RANGES[param.ctype].stop.bit_length() // 8


@cache
def attribute_sizes(ctype: str) -> dict[int, int]:
    attributes = rules()["descriptors"][ctype]["attributes"]
    return {attribute["number"]: size(_param(key, attribute, None)) for key, attribute in attributes.items()}


def _attributes(owner: str, ctype: str) -> Iterator[tuple[str, str, Table]]:
    descriptor = rules()["descriptors"][ctype]
    for key, attribute in descriptor["attributes"].items():
        yield f"{owner}_{key}" if descriptor.get("qualified") else key, key, attribute


def _param(name: str, entry: Table, owner: str | None) -> Param:
    kind, default = entry.get("kind", "flag"), entry.get("default")
    values = enum(entry["enum"]) if "enum" in entry else None
    legal: tuple[int, ...] = ()
    if values and kind == "flag":
        legal = tuple(values.spellings[word] for word in entry.get("legal", "").split()) or tuple(values.short)
    if values and isinstance(default, str):
        default = values.spellings[default]
    ctype = entry.get("ctype", "pointer" if kind in _ADDRESSES else "int32")
    return Param(name, kind, ctype, values, legal=legal, owner=owner, attribute=entry.get("number"), default=default)


def _attribute_enum(ctype: str) -> Enum:
    descriptor = rules()["descriptors"][ctype]
    short = {attribute["number"]: key.upper() for key, attribute in descriptor["attributes"].items()}
    names = {number: descriptor["prefix"] + key for number, key in short.items()}
    return Enum(f"{ctype}Attributes_t", names, short, {word: n for each in (short, names) for n, word in each.items()})
