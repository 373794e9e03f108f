"""Finding and opening the real libraries."""

import ctypes
import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

CUBLAS_MAJORS = (13, 12, 11)

_WHEEL_FOLDERS = {
    "cublas": ("nvidia/*/lib/libcublas.so.*",),
    "openblas": ("numpy.libs/lib*openblas*.so*", "numpy/.dylibs/lib*openblas*", "scipy.libs/lib*openblas*.so*"),
    "netlib": (),
}
_SONAMES = {
    "cublas": tuple(f"libcublas.so.{major}" for major in CUBLAS_MAJORS),
    "openblas": ("libopenblas.so.0",),
    "netlib": (f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/blas/libblas.so.3", "libblas.so.3"),
}


class Missing(Exception):
    """A library or a device that is needed and is not there. The message says what to do."""


class _SymbolInfo(ctypes.Structure):
    _fields_ = (
        ("file", ctypes.c_char_p),
        ("base", ctypes.c_void_p),
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
    )


def in_wheels(target: str) -> list[str]:
    """The copies that pip has installed for this Python."""
    folders = [Path(entry) for entry in sys.path if entry]
    return [
        str(path)
        for pattern in _WHEEL_FOLDERS[target]
        for folder in folders
        for path in sorted(folder.glob(pattern), reverse=True)
    ]


def candidates(target: str) -> list[str]:
    """Python's GPU frameworks prefer a wheel's cuBLAS. Of a host BLAS, programs link the system's copy."""
    wheels, sonames = in_wheels(target), list(_SONAMES[target])
    return wheels + sonames if target == "cublas" else sonames + wheels


def load(target: str, path: str | None = None) -> ctypes.CDLL:
    if path:
        try:
            return ctypes.CDLL(os.path.abspath(path) if Path(path).exists() else path)  # noqa: PTH100
        except OSError as error:
            raise Missing(f"cannot load {error}") from None
    for library in _loadable(candidates(target)):
        if target != "netlib" or not hasattr(library, "openblas_get_config"):
            return library
    raise Missing(f"no {target} library was found; install one, or name it with --library")


def _loadable(names: list[str]) -> Iterator[ctypes.CDLL]:
    for name in names:
        try:
            yield ctypes.CDLL(name)
        except OSError:
            continue


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def file_of(library: ctypes.CDLL, symbol: str) -> str:
    """The file in which the loader finds a symbol, which may be one that `library` depends on."""
    info = _SymbolInfo()
    ctypes.CDLL(None).dladdr(ctypes.cast(library[symbol], ctypes.c_void_p), ctypes.byref(info))
    return os.path.realpath(os.fsdecode(info.file))


def cuda_version(library: ctypes.CDLL, function: str = "cublasGetProperty") -> str:
    """Major, minor and patch level. It needs no GPU."""
    parts = [ctypes.c_int() for _ in range(3)]
    for index, part in enumerate(parts):
        library[function](index, ctypes.byref(part))
    return ".".join(str(part.value) for part in parts)
