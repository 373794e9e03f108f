"""A cuBLASLt routine's operands, each with the condition under which a call has it."""

from collections.abc import Iterator
from typing import Any

from blaslint.catalog import files
from blaslint.catalog.files import Table
from blaslint.catalog.lt.language import Language
from blaslint.catalog.lt.tables import expanded, filled, rules
from blaslint.catalog.model import Operand, Source

_DEFAULTS: Table = {
    "applies": "True",
    "access": "reads",
    "place": "device",
    "used": "True",
    "rows": "1",
    "cols": "1",
    "count": "1",
    "in_place": "",
}
_KEYS = frozenset((*_DEFAULTS, "name", "layout", "type", "ld", "pitch", "stride", "table"))


def build(routine: Table, language: Language) -> Iterator[tuple[Source, Operand]]:
    entries = (entry for group in routine["groups"] for entry in rules()["operands"].get(group, ()))
    for entry in expanded(entries, routine):
        files.refuse_unknown(entry, _KEYS, f"rules/lt/operands.toml, {entry['name']}")
        for form in _layouts(entry) if entry.get("layout") else [entry]:
            table = _DEFAULTS | form
            yield language.source(table["applies"]), _operand(table, language)


def _layouts(entry: Table) -> Iterator[Table]:
    for batching in rules()["layouts"]:
        shape = {key: filled(value, entry["name"]) for key, value in (rules()["layout_shape"] | batching).items()}
        yield shape | entry | {key: f"{shape[key]} and ({entry.get(key, True)})" for key in ("applies", "used")}


def _operand(table: Table, language: Language) -> Operand:
    """One with no type is plain bytes."""
    rows, cols, count, pitch, used = (
        f"({language.source(text)})"
        for text in (
            table["rows"],
            table["cols"],
            table["count"],
            table.get("ld") or table.get("pitch", "1"),
            f"described and ({table['used']})",
        )
    )
    code = table.get("type") and language.source(table["type"])
    itemsize = language.source(f"itemsize({code})") if code else "1"
    storage: Any = "scalar" if table["name"] in ("alpha", "beta") else "matrix" if "ld" in table else "vector"
    return Operand(
        name=table["name"],
        access=table["access"],
        place=table["place"],
        storage=storage,
        dtype=f"dtype_of({code})" if code else "None",
        itemsize=itemsize,
        alignment=itemsize,
        used=used,
        reached=used,
        rows=rows,
        cols=cols,
        pitch=pitch,
        origin="0",
        below=None,
        above=None,
        start="0",
        end=f"({rows} + ({cols} - 1) * {pitch})",
        count=count,
        min_ld=rows,
        ld=table.get("ld"),
        stride=table.get("stride"),
        table=table.get("table", False),
        opaque=not code,
        in_place=tuple((other, "True") for other in table["in_place"].split()),
    )
