"""The error messages in a line of some program's output."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from blaslint.catalog.enums import STATUS

Wording = Literal["xerbla", "reference", "vendor"]
"""Who words it so: cuBLAS, OpenBLAS and LAPACK; Reference BLAS; MKL and Accelerate."""


class IllegalValue(NamedTuple):
    """A library's complaint about one parameter."""

    text: str
    name: str
    """The routine, as it was printed."""
    number: int
    wording: Wording


class Status(NamedTuple):
    text: str
    name: str
    routine: str | None = None
    """The function that the message says was called."""


_NAME, _NUMBER = r"(?P<name>\w[\w -]{0,40}?)", r"(?P<number>-?\d{1,4})\b"
_ILLEGAL_VALUES: tuple[tuple[Wording, str], ...] = (
    ("xerbla", rf"on entry to {_NAME},? ?parameter (?:number|no\.) ?{_NUMBER}(?: had an illegal value)?"),
    ("xerbla", rf"routine '{_NAME} ?' gave error code -{_NUMBER}"),
    ("reference", rf"parameter {_NUMBER} to routine {_NAME} was incorrect"),
    ("vendor", rf"parameter {_NUMBER} was incorrect on entry to (?P<name>\w{{1,40}})"),
    ("vendor", rf"parameter (?:number )?{_NUMBER} passed to (?P<name>\w{{1,40}})"),
)
_PATTERNS = [(wording, re.compile(pattern, re.IGNORECASE)) for wording, pattern in _ILLEGAL_VALUES]
_STATUS = re.compile(r"(?:CUBLAS_STATUS_|cublas(?:Lt)?Error: (?!CUBLAS_))([A-Z_]{1,20})", re.IGNORECASE)
_STATUS_NUMBER = re.compile(
    r"cublas.{0,120}?\b(?:status|error|err|code|returned)\W{1,3}(\d{1,2})\b(?![.:]\d)", re.IGNORECASE
)
_CALLED = re.compile(r"\b(cublas[A-Z]\w{1,60})")
_PHRASES = {
    "illegal memory access": "cudaErrorIllegalAddress",
    "cudaerrorillegaladdress": "cudaErrorIllegalAddress",
    "cuda_error_illegal_address": "cudaErrorIllegalAddress",
    "misaligned address": "cudaErrorMisalignedAddress",
    "cublas runtime error : library not initialized": STATUS[1],
    "cublas runtime error : resource allocation failed": STATUS[3],
    "cublas runtime error : an invalid numeric value": STATUS[7],
    "cublas runtime error : an absent device architectural feature": STATUS[8],
    "cublas runtime error : an internal operation failed": STATUS[14],
    "cublas runtime error : an access to gpu memory space failed": STATUS[11],
    "cublas runtime error : the gpu program failed to execute": STATUS[13],
}
_COLOR = re.compile(r"\x1b\[[\d;]{0,20}m")


def read_messages(line: str) -> Iterator[IllegalValue | Status]:
    lower = line.lower()
    if "parameter" in lower or "err" in lower or "status" in lower.replace("status_t", "") or "returned" in lower:
        line = " ".join(_COLOR.sub("", line).split())
        yield from _illegal_values(line)
        yield from _statuses(line)


def _illegal_values(line: str) -> Iterator[IllegalValue]:
    for wording, pattern in _PATTERNS:
        for match in pattern.finditer(line):
            yield IllegalValue(match[0], match["name"].strip(), int(match["number"]), wording)


def _statuses(line: str) -> Iterator[Status]:
    named = (f"CUBLAS_STATUS_{name.upper()}" for name in _STATUS.findall(line))
    names = [name for name in named if name in STATUS.values()] or [
        *(STATUS[int(number)] for number in _STATUS_NUMBER.findall(line) if int(number) in STATUS),
        *(name for phrase, name in _PHRASES.items() if phrase in line.lower()),
    ]
    called = _CALLED.search(line.partition("when calling")[2] or line)
    for name in dict.fromkeys(names):
        if name != STATUS[0]:
            yield Status(line[:200], name, called[1] if called else None)
