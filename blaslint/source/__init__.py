"""Finds and judges the BLAS calls in C, C++ and CUDA source. `scanner.Scanner` is the way in; this module is cheap."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

SUFFIXES = frozenset(
    {".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tpp"}
)


class Options(NamedTuple):
    defines: Sequence[str] = ()
    """As a compiler's -D takes them: `NAME`, `NAME=VALUE` or `NAME(x)=VALUE`."""
    include_dirs: Sequence[Path] = ()
    target: str | None = None
    """The library behind CBLAS calls."""
    notes: bool = False
    prove: bool = False
    """Also try to prove the calls that have no finding, for `Scanner.summary`."""
    pageable_access: bool | None = False
    """Whether kernels can reach pageable host memory."""


class SourceError(Exception):
    """A file or an option that cannot be used. The message gives the cause."""
