"""Extents and overlap, against the elements as the BLAS documentation defines them, one by one."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import blaslint

SIZE, PAD, INC = st.integers(0, 5), st.integers(0, 3), st.sampled_from([-3, -1, 1, 2])
UPLO, DIAG, TRANS = st.sampled_from("UL"), st.sampled_from("NU"), st.sampled_from("NT")


def vector(n, inc):
    return {index * abs(inc) for index in range(n)}


def matrix(rows, cols, ld, keep=lambda i, j: True):
    return {i + j * ld for i, j in product(range(rows), range(cols)) if keep(i, j)}


def half(uplo, diag="N"):
    return lambda i, j: (i < j if uplo == "U" else i > j) or (i == j and diag == "N")


@st.composite
def gemm(draw):
    m, n, k, count, trans = *(draw(SIZE) for _ in range(4)), draw(TRANS)
    rows, cols = (m, k) if trans == "N" else (k, m)
    lda, ldc = max(1, rows) + draw(PAD), max(1, m) + draw(PAD)
    step_a, step_c = draw(st.integers(-30, 30)), draw(st.integers(-40, 40))
    args = {"transa": trans, "transb": "N", "m": m, "n": n, "k": k, "lda": lda, "ldb": 5, "ldc": ldc}
    args |= {"strideA": step_a, "strideB": 0, "strideC": step_c, "batchCount": count}
    a = {element + entry * step_a for element in matrix(rows, cols, lda) for entry in range(count) if n}
    c = [element + entry * step_c for element in matrix(m, n, ldc) for entry in range(count)]
    return "SgemmStridedBatched", args, ("A", a), ("C", c)


@st.composite
def gbmv(draw):
    m, n, kl, ku, inc, by_rows = *(draw(SIZE) for _ in range(4)), draw(INC), draw(st.booleans())
    lda = kl + ku + 1 + draw(PAD)
    band = [(i, j) for i, j in product(range(m), range(n)) if -ku <= i - j <= kl]
    a = {kl + j - i + i * lda if by_rows else ku + i - j + j * lda for i, j in band}
    args = {
        "layout": "CR"[by_rows],
        "trans": "N",
        "m": m,
        "n": n,
        "kl": kl,
        "ku": ku,
        "lda": lda,
        "incx": 1,
        "incy": inc,
    }
    return "cblas_sgbmv", args, ("A", a), ("y", vector(m if n else 0, inc))


@st.composite
def tbmv(draw):
    n, k, inc, uplo, diag = draw(SIZE), draw(SIZE), draw(INC), draw(UPLO), draw(DIAG)
    lda = k + 1 + draw(PAD)
    band = [(i, j) for i, j in product(range(n), repeat=2) if abs(i - j) <= k and half(uplo, diag)(i, j)]
    a = {k * (uplo == "U") + i - j + j * lda for i, j in band}
    args = {"uplo": uplo, "trans": "N", "diag": diag, "n": n, "k": k, "lda": lda, "incx": inc}
    return "Stbmv", args, ("A", a), ("x", vector(n, inc))


@st.composite
def trsm(draw):
    m, n, uplo, diag, side = draw(SIZE), draw(SIZE), draw(UPLO), draw(DIAG), draw(st.sampled_from("LR"))
    order = m if side == "L" else n
    lda, ldb = max(1, order) + draw(PAD), max(1, m) + draw(PAD)
    args = {"side": side, "uplo": uplo, "trans": "T", "diag": diag, "m": m, "n": n, "lda": lda, "ldb": ldb}
    return "Strsm", args, ("A", matrix(order, order * bool(m * n), lda, half(uplo, diag))), ("B", matrix(m, n, ldb))


@st.composite
def syrk(draw):
    n, k, uplo = draw(SIZE), draw(SIZE), draw(UPLO)
    lda, ldc = max(1, n) + draw(PAD), max(1, n) + draw(PAD)
    args = {"uplo": uplo, "trans": "N", "n": n, "k": k, "lda": lda, "ldc": ldc}
    return "Ssyrk", args, ("A", matrix(n, k, lda)), ("C", matrix(n, n, ldc, half(uplo)))


@st.composite
def spr(draw):
    n, inc = draw(SIZE), draw(INC)
    return "Sspr", {"uplo": draw(UPLO), "n": n, "incx": inc}, ("x", vector(n, inc)), ("AP", range(n * (n + 1) // 2))


CALLS = st.one_of(gemm(), gbmv(), tbmv(), trsm(), syrk(), spr())


@settings(max_examples=600)
@given(CALLS, st.booleans(), st.integers(-1, 1), st.integers(-1, 1))
def test_extents(call, is_output, before, after):
    routine, args, *operands = call
    name, elements = operands[is_output]
    offset = before - min(elements, default=0)
    size = max(0, offset + max(elements, default=0) + 1 + after)
    verdict = blaslint.check(routine, **args, **{name: {"bytes": 4 * size, "offset": 4 * offset}})
    overruns = any(not 0 <= offset + element < size for element in elements)
    assert any(finding.rule == "out-of-bounds" for finding in verdict.findings) == overruns


@settings(max_examples=1200)
@given(CALLS, st.integers(-25, 25))
def test_overlap(call, distance):
    routine, args, (source, read), (output, written) = call
    places = {source: {"buffer": "b", "offset": 4000}, output: {"buffer": "b", "offset": 4000 + 4 * distance}}
    blamed = {
        finding.param for finding in blaslint.check(routine, **args, **places).findings if finding.rule == "overlap"
    }
    assert (output in blamed) == any(element + distance in read for element in written)
    assert ("strideC" in blamed) == (len(set(written)) < len(written))


@pytest.mark.parametrize(("stride", "is_legal"), [(64, True), (63, False)])
def test_attention_heads_interleave_at_any_size(gemm, stride, is_legal):
    heads, width = 10**6, 64 * 10**6
    sizes = {"m": 64, "n": 10**7, "k": 64, "lda": 64, "ldb": 64, "ldc": width, "batchCount": heads}
    verdict = gemm(
        "SgemmStridedBatched_64", **sizes, strideA=0, strideB=0, strideC=stride, C={"bytes": 4 * width * 10**7}
    )
    assert verdict.ok == is_legal


def test_the_blocks_of_one_huge_matrix(gemm):
    side = 10**6
    sizes = dict.fromkeys("mnk", side // 2) | dict.fromkeys(("lda", "ldb", "ldc"), side)
    blocks = {"A": side // 2, "B": side * side // 2, "C": side * side // 2 + side // 2}
    places = {name: {"buffer": "m", "bytes": 4 * side * side, "offset": 4 * start} for name, start in blocks.items()}
    assert gemm(**sizes, **places).ok
    places["C"]["offset"] -= 4
    assert [finding.message for finding in gemm(**sizes, **places).findings] == ["C overlaps B"]
