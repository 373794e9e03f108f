import pytest

import blaslint
from blaslint.engine import describe
from blaslint.readers.spec import read_call


def array(*shape, **more):
    return {"dtype": "float32", "shape": shape} | more


ROW_MAJOR = {"A": array(2, 4), "B": array(4, 3), "C": array(2, 3)}
GEMV = {"trans": "N", "m": 4, "n": 6, "lda": 4, "incx": 1, "incy": 1}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"A": array(4, 6, order="F")}, []),
        ({"A": array(6, 4)}, []),
        ({"A": array(24)}, []),
        ({"A": array(2, 12)}, []),
        ({"A": array(2, 3, 4)}, []),
        ({"A": array(10, 9), "lda": 9}, []),
        ({"A": array(12, 4), "lda": 8}, []),
        ({"A": array(4, 6, strides=(4, 40)), "lda": 10}, []),
        ({"A": array(4, 6), "n": 1}, []),
        ({"x": array(6, strides=(8,)), "incx": 2}, []),
        ({"x": array(6, 5), "incx": 5}, []),
        ({"x": array(2, 3)}, []),
        ({"A": array(4, 6)}, ["array-layout lda"]),
        ({"A": array(6, 4, order="F")}, ["array-layout lda"]),
        ({"A": array(4, 6, strides=(4, 40))}, ["array-layout lda"]),
        ({"A": array(4, 6, strides=(8, 32)), "lda": 8}, ["array-layout A"]),
        ({"A": array(4, 6, strides=(4, 0), bytes=96)}, ["array-layout A"]),
        ({"x": array(6, strides=(8,))}, ["array-layout incx"]),
        ({"x": array(2, 3, strides=(16, 4))}, ["array-layout x"]),
    ],
)
def test_gemv(found, changes, expected):
    assert found(blaslint.check("Sgemv", **GEMV | changes)) == expected


def test_a_flat_copy_has_no_order():
    sizes = {"rows": 4, "cols": 6, "elemSize": 4, "lda": 4, "ldb": 4}
    assert blaslint.check("SetMatrix", **sizes, A=array(4, 6), B=array(4, 6)).ok


@pytest.mark.parametrize(
    ("changes", "fix"),
    [
        (ROW_MAJOR, "A and B and C are row-major: exchange A and B, m = 3, n = 2, lda = 3, ldc = 3"),
        (
            ROW_MAJOR | {"lda": 4, "ldb": 3, "ldc": 3},
            "A and B and C are row-major: exchange A and B, m = 3, n = 2, lda = 3, ldb = 4",
        ),
        ({"A": array(2, 4), "C": array(2, 3, order="F")}, "A is row-major: transa = CUBLAS_OP_T, lda = 4"),
        (
            {"lda": 4, "ldb": 3, "ldc": 3},
            "ldb = 4; or, if the arrays are row-major: exchange A and B, m = 3, n = 2, lda = 3, ldb = 4",
        ),
        ({"lda": 4, "ldb": 2}, "ldb = 4; or, if lda and ldb are exchanged: lda = 2, ldb = 4"),
        ({"m": 3, "n": 2, "A": {"bytes": 32}, "B": {"bytes": 48}}, "m and n are exchanged: m = 2, n = 3"),
        ({"n": 4, "k": 3, "B": {"bytes": 48}, "C": {"bytes": 24}}, "n and k are exchanged: n = 3, k = 4"),
        ({"ldb": 3, "B": {"bytes": 40}}, "ldb = 4; then allocate at least 48 bytes for B, or correct the sizes"),
        ({"C": {"bytes": 20}}, "allocate at least 24 bytes for C, or correct the sizes"),
    ],
)
def test_fixes(gemm, changes, fix):
    assert gemm(**changes).findings[0].fix == fix


def test_a_corrected_call_is_clean(gemm):
    changes = gemm(**ROW_MAJOR).findings[0].changes
    assert gemm(**ROW_MAJOR | changes).ok


def described(**args):
    base = {"transa": "N", "transb": "N", "m": 3, "n": 2, "k": 4, "lda": 3, "ldb": 4, "ldc": 3}
    return describe(read_call({"routine": "sgemm", "args": base | args}))


def test_the_product_in_its_owners_terms():
    arrays = {"A": array(4, 3), "B": array(2, 4), "C": array(2, 3)}
    assert described(**arrays)[1] == "for your row-major arrays this is C = B @ A"
    assert described(**arrays | {"A": array(3, 4), "transa": "T", "lda": 4})[1].endswith("C = B @ A.T")
    assert described(**arrays | {"C": array(3, 2, order="F")})[1] == "for your arrays this is C = A.T @ B.T"


def test_the_picture():
    assert described(ldc=5, C={"bytes": 28})[2].startswith("C [###..##]!  bytes 0 to 32 of 28")
