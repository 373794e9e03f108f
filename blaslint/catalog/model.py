"""What a routine is, once its rule file has been read.

A `Source` is a Python expression over the routine's parameter names, with flags already turned into this API's own
numbers. It uses only arithmetic, comparisons, `abs`, `min` and `max`, so it can be compiled into a fast function or
evaluated over symbols. `catalog.expressions.evaluate` does the latter.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Source = str
Severity = Literal["error", "warning", "note"]
Outcome = Literal["ok", "rejected", "silent", "fault", "crash", "unknown"]
Kind = Literal[
    "handle", "stream", "descriptor", "flag", "type", "size", "ld", "inc", "stride", "count", "pointer", "scalar"
]


@dataclass(frozen=True, eq=False)
class Enum:
    """A C enum, or the letters that stand for one."""

    ctype: str
    names: Mapping[int, str]
    """Each value's name in C: `CUBLAS_OP_N`, `'N'`, `CblasNoTrans`."""
    short: Mapping[int, str]
    """Each value's name in the rule files and in reports: `N`, `R_32F`."""
    spellings: Mapping[str, int]
    """Every accepted spelling, in upper case."""


@dataclass(frozen=True, eq=False)
class Param:
    """One parameter of the C function."""

    name: str
    kind: Kind
    ctype: str
    """`int32`, `int64`, `char`, `pointer`, or the dtype of a scalar that is passed by value."""
    enum: Enum | None = None
    indirect: bool = False
    """The function takes a host pointer to the `ctype`: all Fortran integers and letters, and per-group arrays."""
    per_group: bool = False
    """The value is a list with an item for each group."""
    legal: tuple[int, ...] = ()
    """For a flag, the values that the contract allows."""
    owner: str | None = None
    """The descriptor of which this is an attribute. The C function takes only the parameters with no owner."""
    attribute: int | None = None
    """The attribute's number, for the descriptor's getter and setter."""
    default: int | None = None
    """Its value in a call that leaves it out."""
    stand_in: str | None = None
    """For a descriptor that may be NULL, the one whose attributes it then takes."""


@dataclass(frozen=True, eq=False)
class Operand:
    """The memory behind one pointer or scalar parameter, in elements.

    Element (i, j) of batch entry b lies at `origin + i + j * pitch + b * stride`, for i < rows, j < cols, b < count and
    `-above <= i - j <= below`. Band storage has a pitch of `ld - 1`; a vector is one row with a pitch of `abs(inc)`.
    In a row-major CBLAS call, i and j have changed places.
    """

    name: str
    access: Literal["reads", "writes", "updates"]
    place: Literal["device", "host", "mode", "value"]
    """Where it must live: `mode` is wherever the handle's pointer mode says, and `value` is no pointer at all."""
    storage: Literal["matrix", "band", "vector", "packed", "scalar"]
    dtype: Source
    """Gives a name in `catalog.dtypes.DTYPES`, or None where the call does not say."""
    itemsize: Source
    alignment: Source
    used: Source
    """Whether the call needs it at all. A scalar's name stands for its value here, which is NaN when unknown."""
    reached: Source
    """Whether the library touches it: some kernels read their operands although alpha is 0."""
    rows: Source
    cols: Source
    pitch: Source
    origin: Source
    below: Source | None
    above: Source | None
    start: Source
    """The first element of one batch entry."""
    end: Source
    """One past the last element of one batch entry."""
    count: Source
    min_ld: Source
    ld: str | None = None
    inc: str | None = None
    stride: str | None = None
    trans: str | None = None
    """The flag that transposes it."""
    table: bool = False
    """The parameter is an array of `count` pointers, each to one batch entry."""
    optional: bool = False
    """NULL is legal."""
    opaque: bool = False
    """Its elements are only moved, so any type of the right size will do."""
    flat: Source = "False"
    """Whether the result is the same in whatever order the elements of all operands are laid out."""
    in_place: tuple[tuple[str, Source], ...] = ()
    """The operands that may start at the same address as this output, each with its condition."""


@dataclass(frozen=True, eq=False)
class Constraint:
    """One condition of the contract on plain values. Its texts are f-string bodies over the parameters."""

    rule: str
    param: str
    broken: Source
    message: str
    reason: str
    fix: str
    repair: Source | None = None
    """A value of `param` that meets the condition."""
    severity: Severity = "error"
    doubt: Source | None = None
    """A quicker test than `broken`, which holds at least where that does."""


@dataclass(frozen=True, eq=False)
class Answer:
    """One step of what a library does: the first step whose `when` holds is its answer."""

    when: Source
    outcome: Outcome
    status: int | None = None
    parameter: int | None = None
    printed: str | None = None
    info: int | None = None
    param: str | None = None
    """The parameter that this step rejects."""


@dataclass(frozen=True, eq=False)
class Transposition:
    """How a call on row-major arrays becomes the column-major call that computes the same."""

    swaps: tuple[tuple[str, str], ...]
    flips: tuple[str, ...]
    """The flags that take their opposite value."""


@dataclass(frozen=True, eq=False)
class Routine:
    """One entry point of one library."""

    name: str
    """As users write it: `cublasSgemm`, `cublasSgemm_64`, `sgemm_`, `cblas_sgemm`."""
    symbol: str
    """As the library exports it: `cublasSgemm_v2`, `cublasSgemm_v2_64`."""
    family: str
    summary: str
    target: Literal["cublas", "openblas", "netlib"]
    api: str
    """A key of `catalog.APIS`."""
    library: str
    """The version that the answers were confirmed on: `cuBLAS 13.1`."""
    params: tuple[Param, ...]
    """In the C function's order, with the handle."""
    returns: str
    """`status`, `void`, `int32`, `int64` or a dtype."""
    operands: tuple[Operand, ...]
    constraints: tuple[Constraint, ...]
    answers: tuple[Answer, ...]
    aliases: Mapping[str, str]
    """Each parameter's accepted names, in lower case, to its name in the header."""
    type_rows: tuple[Mapping[str, int], ...] = ()
    """The legal combinations of the `type` parameters."""
    member: Routine | None = None
    """For a grouped routine, its twin that takes one group: the same names, with no lists."""
    product: tuple[str, ...] = ()
    """The factors and the result, where the routine is a plain product: A, B and C."""
    transposed: Transposition | None = None
    computes: str = ""
    """Python statements that give its outputs, in the words of `confirm.formulas`."""
    derived: tuple[tuple[str, Source], ...] = ()
    """More names for its expressions, each defined from those before it, `pointers` and `architecture`."""
    variants: tuple[tuple[Source, Operand], ...] = ()
    """Where descriptors decide which operands a call has: every operand, with the condition for having it."""
    general: Routine | None = None
    """The routine that this one was narrowed from, by choosing among its variants."""

    @cached_property
    def by_name(self) -> Mapping[str, Param]:
        return {param.name: param for param in self.params}

    @cached_property
    def values(self) -> tuple[Param, ...]:
        """The sizes, flags and types: what every call must give."""
        addresses = ("handle", "stream", "descriptor", "pointer", "scalar")
        return tuple(param for param in self.params if param.kind not in addresses)

    def __repr__(self) -> str:
        return f"<Routine {self.name} ({self.target}, {self.api})>"
