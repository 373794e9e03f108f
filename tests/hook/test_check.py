import array
import ctypes
import subprocess
import sys

import numpy as np
import pytest

import blaslint

GEMM = {"transa": "N", "transb": "N", "m": 5, "n": 1, "k": 5, "lda": 5, "ldb": 5, "ldc": 5}


def faults(verdict):
    return [(finding.rule, finding.param) for finding in verdict.findings]


def scal(x, n=4, **more):
    return blaslint.check("cblas_sscal", **{"n": n, "alpha": 2.0, "x": x, "incx": 1} | more)


def test_import_is_light():
    code = "import sys, blaslint; blaslint.guard().__enter__(); print({'cupy', 'torch', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_host_array_is_no_device_memory():
    verdict = blaslint.check("cublasSgemm", **GEMM | {"ldb": 1}, A=np.zeros((5, 5), "f"))
    assert faults(verdict) == [("leading-dimension", "ldb"), ("residency", "A")]
    assert "parameter number 10" in verdict.prediction.printed


FOUR_FLOATS = {
    "array": lambda: np.zeros(4, "f"),
    "tail of an array": lambda: np.zeros(9, "f")[5:],
    "array.ctypes": lambda: np.zeros(4, "f").ctypes,
    "data_as": lambda: np.zeros(4, "f").ctypes.data_as(ctypes.POINTER(ctypes.c_float)),
    "data_as void": lambda: np.zeros(4, "f").ctypes.data_as(ctypes.c_void_p),
    "frombuffer": lambda: np.frombuffer(bytearray(16), "f"),
    "as_strided": lambda: np.lib.stride_tricks.as_strided(np.zeros(4, "f"), (2,), (4,)),
    "ctypes array": lambda: (ctypes.c_float * 4)(),
    "byref": lambda: ctypes.byref((ctypes.c_float * 6)(), 8),
    "pointer": lambda: ctypes.pointer((ctypes.c_float * 4)()),
    "cast": lambda: ctypes.cast((ctypes.c_float * 4)(), ctypes.c_void_p),
    "string buffer": lambda: ctypes.create_string_buffer(16),
    "array module": lambda: array.array("f", [0] * 4),
}


@pytest.mark.parametrize("kind", FOUR_FLOATS)
def test_bounds_are_exact(kind):
    x = FOUR_FLOATS[kind]()
    assert scal(x).ok
    assert faults(scal(x, n=5)) == [("out-of-bounds", "x")]


def test_bounds_are_those_of_the_allocation_and_not_of_the_view():
    assert scal(np.zeros(9, "f")[:2], n=9).ok


def test_memory_with_no_known_owner_has_no_bounds():
    owner = np.zeros(100, "f")
    address = owner.ctypes.data
    window = (ctypes.c_float * 2).from_address(address)
    for x in (address, np.uint64(address), ctypes.c_void_p(address), window, np.ctypeslib.as_array(window)):
        assert scal(x, n=100).ok


@pytest.mark.parametrize("null", [None, 0, ctypes.c_void_p(), ctypes.POINTER(ctypes.c_float)()])
def test_null(null):
    assert faults(scal(null)) == [("null-pointer", "x")]


def test_type_and_layout_come_from_the_object():
    assert faults(scal(np.zeros(4))) == faults(scal((ctypes.c_double * 4)())) == [("element-type", "x")]
    assert faults(scal(np.zeros(8, "f")[::2])) == [("array-layout", "incx")]
    assert faults(scal(np.zeros(4, "f"), alpha=ctypes.c_double(2))) == [("scalar-type", "alpha")]


def test_numpy_and_ctypes_numbers_are_values():
    assert scal(np.zeros(4, "f"), n=np.int32(4), alpha=np.float64(2), incx=ctypes.c_int(1)).ok
    assert faults(scal(np.zeros(4, "f"), n=ctypes.c_int(-1))) == [("negative-size", "n")]


@pytest.mark.parametrize("form", [lambda x: x, lambda x: x.ctypes.data, lambda x: x.ctypes])
def test_a_host_scalar_is_read(form):
    zero, one = np.zeros((), "f"), np.ones((), "f")
    assert blaslint.check("cublasSgemm", **GEMM, alpha=form(zero), A=None).ok
    assert faults(blaslint.check("cublasSgemm", **GEMM, alpha=form(one), A=None)) == [("null-pointer", "A")]


def test_live_objects_mix_with_descriptions_and_settings():
    verdict = blaslint.check("cublasSgemm", **GEMM, alpha=np.ones(1, "f"), B={"bytes": 4}, pointer_mode="device")
    assert faults(verdict) == [("pointer-mode", "alpha"), ("out-of-bounds", "B")]
    assert blaslint.check("cublasSgemm", **GEMM, A=np.zeros(25, "f"), machine={"pageable_access": True}).ok


def test_a_whole_spec():
    verdict = blaslint.check({"id": "one", "routine": "sgemm", "args": GEMM | {"lda": 4}})
    assert faults(verdict) == [("leading-dimension", "lda")]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"x": 1.5}, "x: expected an array"),
        ({"x": object()}, "x: expected an array"),
        ({"x": np.float32}, "x: expected an array"),
        ({"n": 1.5}, "n: expected a whole number"),
        ({"icnx": 1}, "did you mean incx"),
        ({"N": 4}, "given twice"),
    ],
)
def test_malformed_calls(arguments, words):
    with pytest.raises(blaslint.SpecError, match=words):
        scal(**{"x": np.zeros(4, "f")} | arguments)


def test_preflight_takes_the_order_of_the_c_function():
    a, b, c = (np.zeros(shape, "f", order="F") for shape in ((2, 4), (4, 3), (2, 3)))
    assert blaslint.preflight("sgemm_", "N", b"n", 2, 3, 4, 1, a, 2, b, 4, 0, c, 2).ok
    assert blaslint.preflight("sgemm_", "N", "N", 2, 3, 4, 1.0, a, 2, b, 4, 0.0, C=c, ldc=2).ok
    with pytest.raises(blaslint.IllegalCall, match="ldb = 3"):
        blaslint.preflight("sgemm_", "N", "N", 2, 3, 4, 1.0, a, 2, b, 3, 0.0, c, 2)
    with pytest.raises(blaslint.SpecError, match=r"takes 13 arguments \(transa, "):
        blaslint.preflight("sgemm_", "N", "N", 2, 3, 4, 1.0, a, 2, b, 4, 0.0, c)


@pytest.mark.parametrize("handle", [0, None, ctypes.c_void_p()])
def test_a_null_handle(handle):
    with pytest.raises(blaslint.IllegalCall) as raised:
        blaslint.preflight("cublasSscal", handle, 0, 2.0, 0, 1)
    assert faults(raised.value.verdict) == [("handle", "handle")]
    assert raised.value.verdict.prediction.status == 1


def test_the_integer_zero_is_null_only_among_addresses():
    one = np.ones(1, "f")
    assert blaslint.check("cublasSgemm", **GEMM, alpha=1, beta=0, A={}, handle=None).findings[1:] == ()
    assert faults(blaslint.check("cublasSgemm", **GEMM, alpha=one.ctypes.data, beta=0)) == [("null-pointer", "beta")]


def test_a_scalar_that_changes_in_place_is_read_again():
    alpha = np.zeros((), "f")
    for value in (0, 1, 1, 0):
        alpha[()] = value
        assert blaslint.check("cublasSgemm", **GEMM, alpha=alpha, A=None).ok == (value == 0)
