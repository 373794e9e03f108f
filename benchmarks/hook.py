"""`blaslint.check`, `checked` and the guard."""

import ctypes
import itertools
import json
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

import blaslint
from benchmarks.timing import Row, best_of
from blaslint import libraries

CALLS = 3000
FEW = 100
ROUNDS = 15
COMPUTE_32F, R_32F = 68, 0


def measure() -> Iterator[Row]:
    yield _plain_check()
    yield from _host()
    try:
        import cupy

        cupy.cuda.Device().synchronize()
    except (ImportError, RuntimeError):
        return
    yield from _gpu(cupy)


def _row(
    name: str,
    job: Callable[[], None],
    baseline: str,
    bare: Callable[[], None],
    goal: float | None = None,
    calls: int = CALLS,
) -> Row:
    seconds, bare_seconds = best_of(ROUNDS, job, bare)
    return Row(name, seconds / calls, baseline, bare_seconds / calls, goal)


def _loop(owner: Any, name: str, calls: Sequence[Sequence[Any]]) -> Callable[[], None]:
    def job() -> None:
        function = getattr(owner, name)
        for arguments in calls:
            function(*arguments)

    return job


def _plain_check() -> Row:
    chance = random.Random(0)
    calls = [
        {"transa": "N", "transb": "T", "m": m, "n": n, "k": k, "alpha": 1.0, "lda": m, "ldb": n, "beta": 0.0, "ldc": m}
        for m, n, k in (chance.sample(range(1, 5000), 3) for _ in range(CALLS))
    ]
    lines = [json.dumps({"routine": "cublasSgemm", "args": args}) for args in calls]

    def check() -> None:
        for args in calls:
            blaslint.check("cublasSgemm", **args)

    def load() -> None:
        for line in lines:
            json.loads(line)

    return _row("`blaslint.check`, a legal gemm in plain numbers", check, "`json.loads` of the call", load, 2)


def _host() -> Iterator[Row]:
    library = libraries.load("openblas")
    name, integer = (
        ("cblas_sgemm", ctypes.c_int) if hasattr(library, "cblas_sgemm") else ("scipy_cblas_sgemm64_", ctypes.c_int64)
    )
    pointer, scalar = ctypes.c_void_p, ctypes.c_float
    getattr(library, name).argtypes = [*[integer] * 6, scalar, *[pointer, integer] * 2, scalar, pointer, integer]

    def sgemm(size: int, as_address: bool = False) -> tuple[Any, ...]:
        arrays.extend(np.ones((size, size), "f") for _ in range(3))
        a, b, c = (array.ctypes.data if as_address else array.ctypes for array in arrays[-3:])
        return 101, 111, 111, size, size, size, 1.0, a, size, b, size, 0.0, c, size

    arrays: list[Any] = []
    cases = {
        "n = 8, on addresses": [sgemm(8, as_address=True)] * FEW,
        "n = 8, on arrays": [sgemm(8)] * FEW,
        "n = 8, on other arrays in each call": [sgemm(8) for _ in range(CALLS)],
        "n = 128, on arrays": [sgemm(128)] * FEW,
    }
    for title, calls in cases.items():
        job, bare = (_loop(each, name, calls) for each in (blaslint.checked(library), library))
        yield _row(f"`checked` OpenBLAS sgemm, {title}", job, "the bare call", bare, calls=len(calls))


def _gpu(cupy: Any) -> Iterator[Row]:
    cublas, handle, chance = cupy.cuda.cublas, cupy.cuda.device.get_cublas_handle(), random.Random(0)
    scalars = [np.ones((), "f"), np.zeros((), "f")]
    one, zero = (scalar.ctypes.data for scalar in scalars)
    arrays = [cupy.zeros((16, 16), "f") for _ in range(1000)]

    def sgemm(m: int, n: int, k: int, a: Any, b: Any, c: Any) -> tuple[int, ...]:
        return handle, 0, 0, m, n, k, one, a.data.ptr, m, b.data.ptr, k, zero, c.data.ptr, m

    def guarded(name: str, job: Callable[[], None], goal: float | None = None, calls: int = CALLS) -> Row:
        return _row(f"guarded {name}", blaslint.guard()(job), "the same, bare", job, goal, calls)

    def multiply() -> None:
        for _ in range(CALLS // 10):
            arrays[0] @ arrays[1]

    same = [sgemm(8, 8, 8, *arrays[:3])] * CALLS
    sizes = chance.sample(list(itertools.product(range(1, 17), repeat=3)), CALLS)
    changing = [sgemm(*size, *chance.sample(arrays, 3)) for size in sizes]
    tables = [cupy.asarray([array.data.ptr for array in arrays[start::3][:100]], "uint64") for start in range(3)]
    batched = [(*sgemm(8, 8, 8, *tables), 100)] * FEW
    yield guarded("8x8x8 sgemm through CuPy", _loop(cublas, "sgemm", same), 1.3)
    variable = ctypes.c_float(1), ctypes.c_float(0)
    addresses = dict(zip((one, zero), map(ctypes.addressof, variable), strict=True))
    with_ctypes = [tuple(addresses.get(each, each) for each in same[0])] * CALLS
    yield guarded("8x8x8 sgemm through CuPy, scalars in ctypes variables", _loop(cublas, "sgemm", with_ctypes), 1.3)
    yield guarded("sgemm, other sizes and buffers in each call", _loop(cublas, "sgemm", changing), 1.8)
    yield guarded("`a @ b`, 16 x 16, which allocates its result", multiply, calls=CALLS // 10)
    yield guarded("sgemmBatched on 300 separate arrays", _loop(cublas, "sgemmBatched", batched), calls=FEW)

    library, unit = libraries.load("cublas"), ctypes.byref(ctypes.c_float(1))
    own, a, b, c = map(ctypes.c_void_p, (handle, *(array.data.ptr for array in arrays[:3])))
    calls = [(own, 0, 0, 8, 8, 8, unit, a, 8, b, 8, unit, c, 8)] * CALLS
    jobs = (_loop(each, "cublasSgemm_v2", calls) for each in (blaslint.checked(library), library))
    yield _row("`checked` 8x8x8 cublasSgemm through ctypes", next(jobs), "the bare call", next(jobs))
    yield _matmul(library, unit, a, b, c)


def _matmul(library: ctypes.CDLL, unit: Any, a: Any, b: Any, c: Any) -> Row:
    handle, operation, layout = (ctypes.c_void_p() for _ in range(3))
    library.cublasLtCreate(ctypes.byref(handle))
    library.cublasLtMatmulDescCreate(ctypes.byref(operation), COMPUTE_32F, R_32F)
    library.cublasLtMatrixLayoutCreate(ctypes.byref(layout), R_32F, *map(ctypes.c_int64, (8, 8, 8)))
    operands = (unit, a, layout, b, layout, unit, c, layout, c, layout)
    calls = [(handle, operation, *operands, None, None, ctypes.c_size_t(0), None)] * FEW
    job, bare = (_loop(each, "cublasLtMatmul", calls) for each in (blaslint.checked(library), library))
    return _row("`checked` 8x8x8 cublasLtMatmul through ctypes", job, "the bare call", bare, calls=FEW)
