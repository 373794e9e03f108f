"""Memory that holds another type than the one the call reads."""

import struct
from collections.abc import Iterator

from blaslint.catalog.dtypes import DTYPES
from blaslint.engine.call import Pointer
from blaslint.engine.scene import Scene, Use
from blaslint.engine.verdict import Finding

_RAW_BYTES = "uint8"
_STAND_INS = {
    "bfloat16": ("uint16", "int16"),
    "float16": ("uint16", "int16"),
    "int32": ("uint32",),
    "int64": ("uint64",),
    "float8_e4m3fn": ("int8",),
    "float8_e5m2": ("int8",),
}
"""What people store a type in, where their language lacks it."""


def check(scene: Scene) -> Iterator[Finding]:
    for use in scene.uses.values():
        typed = [(name, pointer) for name, pointer in use.targets() if pointer and pointer.dtype]
        if typed and use.footprint and not _has_illegal_types(scene, use):
            findings = (_mismatch(use, name, pointer) for name, pointer in typed)
            if finding := next(filter(None, findings), None):
                yield finding


def _has_illegal_types(scene: Scene, use: Use) -> bool:
    """A scalar's type follows from a legal combination only."""
    constraints = scene.call.routine.constraints
    is_scalar = use.operand.storage == "scalar"
    return is_scalar and any(scene.value(each.broken) for each in constraints if each.rule == "type-combination")


def _mismatch(use: Use, name: str, pointer: Pointer) -> Finding | None:
    assert use.footprint and pointer.dtype
    wanted, held, size = use.dtype, pointer.dtype, use.footprint.itemsize
    if wanted is None or held in (wanted, _RAW_BYTES, *_STAND_INS.get(wanted, ())):
        return None
    if use.operand.opaque and DTYPES[held].size == size:
        return None
    is_scalar = use.operand.storage == "scalar"
    holds_pairs = not is_scalar or (pointer.bytes is not None and pointer.bytes >= size)
    if DTYPES[held].part == wanted or (DTYPES[wanted].part == held and holds_pairs):
        return None
    reason = f"The call {use.verb} {wanted}, and nothing converts it."
    if is_scalar:
        message = f"{name} is a {held}, but the call {use.verb} a {wanted}"
        return Finding(
            "scalar-type",
            "error",
            use.name,
            message,
            reason + _misreading(pointer, wanted),
            f"pass {name} as a {wanted}",
        )
    message = f"{name} holds {held}, but the call {use.verb} {wanted}"
    return Finding(
        "element-type", "error", use.name, message, reason, f"convert {name} to {wanted}, or call the {held} form"
    )


def _misreading(pointer: Pointer, wanted: str) -> str:
    codes = {"float16": "e", "float32": "f", "float64": "d", "int32": "i"}
    if pointer.value is None or pointer.dtype not in codes or wanted not in codes:
        return ""
    try:
        (read,) = struct.unpack_from(codes[wanted], struct.pack(codes[pointer.dtype], pointer.value))
    except (struct.error, OverflowError):
        return ""
    return f" Its value {pointer.value} is read as {read:g}."
