"""An operand's footprint in memory, from the shape that its rule file gives."""

import re
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from blaslint.catalog import files
from blaslint.catalog.dtypes import DTYPES
from blaslint.catalog.files import Table
from blaslint.catalog.forms import Form
from blaslint.catalog.model import Operand
from blaslint.catalog.signatures import Signature

_ACCESS = ("reads", "writes", "updates")
_KEYS = files.words(
    "reads writes updates ld inc band triangle packed dtype itemsize alignment place when optional",
    "in_place opaque flat by_address",
)
_TRANSPOSED = re.compile(r"op\((\w+), (\w+), (\w+)\)")


class _Layout(NamedTuple):
    rows: str
    cols: str = "1"
    pitch: str = "1"
    origin: str = "0"
    below: str | None = None
    above: str | None = None


def build(signature: Signature, role: str, form: Form) -> Operand:
    return _typed(signature, role, _dtype(signature, role, form), signature.by_value(role, form))


@cache
def _typed(signature: Signature, role: str, dtype: str, by_value: bool) -> Operand:
    table, operand, source = signature.operand(role) or {}, untyped(signature, role), signature.translate
    constant = DTYPES.get(dtype.strip("'"))
    itemsize: str = table.get("itemsize", str(constant.size) if constant else f"size_of({dtype}, 1)")
    return replace(
        operand,
        place="value" if by_value else operand.place,
        dtype=source(dtype),
        itemsize=source(itemsize),
        alignment=source(_grouped(table.get("alignment", "itemsize").replace("itemsize", itemsize))),
    )


@cache
def untyped(signature: Signature, role: str) -> Operand:
    """The operand as it is in every precision."""
    table = signature.operand(role) or {}
    files.refuse_unknown(table, _KEYS, f"{signature.where}, {role}")
    access: Any = next(key for key in _ACCESS if table.get(key))
    shape, trans = table[access], None
    if match := _TRANSPOSED.fullmatch(shape):
        trans, rows, cols = match.groups()
        shape = f"{cols} if {trans} in (T, C) else {rows}; {rows} if {trans} in (T, C) else {cols}"
    sizes = [_grouped(size) for size in re.split(r"; |, (?![^()]*\))", shape)]
    storage: Any = _storage(table)
    layout = _layout(signature, table, storage, sizes)
    start, end = _ends(layout)
    stride = f"stride{role}"
    is_table, is_strided = signature.slots[role].table, stride in signature.slots
    batch = next((count for count in signature.roles("count") if count != "group_count"), "")
    count = batch if is_table or is_strided else "1"
    used, reached = _needs(signature, role, sizes, layout, batch)
    source = signature.translate
    return Operand(
        name=signature.name(role),
        access=access,
        place=_place(signature, table),
        storage=storage,
        dtype="None",
        itemsize="1",
        alignment="1",
        used=source(used),
        reached=source(reached),
        rows=source(layout.rows),
        cols=source(layout.cols),
        pitch=source(layout.pitch),
        origin=source(layout.origin),
        below=layout.below and source(layout.below),
        above=layout.above and source(layout.above),
        start=source(start),
        end=source(end),
        count=source(count),
        min_ld=source(_grouped(_band(table)[2]) if storage == "band" else layout.rows),
        ld=table.get("ld") and signature.name(table["ld"]),
        inc=table.get("inc") and signature.name(table["inc"]),
        stride=signature.name(stride) if is_strided else None,
        trans=trans and signature.name(trans),
        table=is_table,
        optional=table.get("optional", False),
        opaque=table.get("opaque", False),
        flat=source(table.get("flat", "False")),
        in_place=tuple(
            (signature.name(other), source(condition))
            for other, condition in table.get("in_place", {}).items()
            if other in signature.slots
        ),
    )


def _needs(signature: Signature, role: str, sizes: list[str], layout: _Layout, batch: str) -> tuple[str, str]:
    """When the call uses the operand, and when the library reaches for it."""
    table, api = signature.operand(role) or {}, signature.api
    start, end = _ends(layout)
    occupied = [f"{size} > 0" for size in sizes if not size.isdigit()] + [f"{end} > {start}"] * (start != "0")
    if table.get("band") and "diag" in signature.slots:
        occupied.append(f"{layout.below} + {layout.above} >= 0")
    is_result = sizes == ["1"] and not table.get("reads")
    runs = [] if is_result else [signature.table.get("runs", ""), batch and f"{batch} > 0"]
    used = _all([*occupied, *runs, table.get("when", "")])
    if api == "fortran" and table.get("place") == "mode":
        return used, "True"
    if not (blind := signature.spelled_out(signature.answers.get("reads_unused", ""))):
        return used, used
    # A kernel loads pointers from a table before it looks at any size, and CBLAS copies vectors before it checks.
    given = runs if signature.slots[role].table else occupied + runs * (api != "cblas")
    return used, f"({used} or {_all([*given, blind])})"


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"\w*", text) else f"({text})"


def _all(conditions: list[str]) -> str:
    return " and ".join(_grouped(condition) for condition in dict.fromkeys(conditions) if condition) or "True"


def _storage(table: Table) -> str:
    kinds = {"band": "band", "ld": "matrix", "packed": "packed"}
    return next((kinds[key] for key in kinds if table.get(key)), "scalar" if table.get("place") == "mode" else "vector")


def _place(signature: Signature, table: Table) -> Any:
    api, place = signature.api, table.get("place", "device")
    return "host" if api in ("fortran", "cblas") or (api == "legacy" and place == "mode") else place


def _dtype(signature: Signature, role: str, form: Form) -> str:
    table = signature.operand(role) or {}
    typed_by = next(
        (name for name in (table.get("dtype"), f"{role}type", f"{role}Type") if name in signature.flags), None
    )
    if typed_by:
        return f"dtype_of({typed_by})"
    fixed = signature.fixed_dtype(role, form)
    written = table.get("dtype", "")
    if written in signature.slots:
        return _dtype(signature, written, form)
    return repr(fixed) if fixed or " " not in written else _grouped(written)


def _stored(signature: Signature, column_major: str, row_major: str) -> str:
    if "layout" not in signature.slots or column_major == row_major:
        return column_major
    return f"({row_major} if layout == R else {column_major})"


def _band(table: Table) -> tuple[str, str, str]:
    """The stored diagonals below and above the main one, and how many there are in all."""
    if "," in table["band"]:
        below, above = table["band"].split(", ")
        return below, above, f"{below} + {above} + 1"
    width = table["band"]
    return f"({width} if uplo == L else 0)", f"(0 if uplo == L else {width})", f"{width} + 1"


def _layout(signature: Signature, table: Table, storage: str, sizes: list[str]) -> _Layout:
    unit = "(1 if diag == U else 0)" if "diag" in signature.slots else "0"
    if storage == "packed":
        whole = f"{sizes[0]} * ({sizes[0]} + 1) // 2"
        return _Layout(_grouped(whole if unit == "0" else f"{whole} - 2 * {unit}"), origin=unit)
    if "inc" in table:
        return _Layout("1", sizes[0], f"abs({table['inc']})")
    if "ld" not in table:
        return _Layout(sizes[0])
    rows, cols = _stored(signature, *sizes), _stored(signature, *reversed(sizes))
    if storage == "matrix" and not table.get("triangle"):
        return _Layout(rows, cols, table["ld"])
    below, above, _ = _band(table if storage == "band" else {"band": sizes[0]})
    origin = _stored(signature, above, below) if storage == "band" else "0"
    if unit != "0":
        below, above = (side.replace("(0 ", f"(-{unit} ").replace(" 0)", f" -{unit})") for side in (below, above))
    pitch = f"({table['ld']} - 1)" if storage == "band" else table["ld"]
    return _Layout(rows, cols, pitch, origin, _stored(signature, below, above), _stored(signature, above, below))


def _ends(layout: _Layout) -> tuple[str, str]:
    """The first element, and one past the last."""
    rows, cols, pitch, origin, below, above = layout
    if below is None:
        terms = [origin] * (origin != "0") + [rows] + [f"({cols} - 1) * {pitch}"] * (cols != "1")
        return origin, _grouped(" + ".join(terms))
    last_col = f"min({cols} - 1, {rows} - 1 + {above})"
    return (
        f"({origin} + max(0, -{below}) * {pitch} + max(0, -{above}))",
        f"({origin} + {last_col} * {pitch} + min({rows}, {last_col} + {below} + 1))",
    )
