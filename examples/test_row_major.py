"""A wrapper with a row-major bug that square tests pass. Run `pytest examples/test_row_major.py`; it needs no GPU."""

import numpy as np
import pytest
from hypothesis import given

import blaslint


def multiply(a, b):
    """Prepares C = A @ B for NumPy's row-major arrays, as the column-major product of their transposes."""
    (m, k), n = a.shape, b.shape[1]
    c = np.zeros((m, n), "float32")
    lda = m  # The bug: a row of `a` has k elements.
    blaslint.preflight("sgemm_", "N", "N", n, m, k, 1.0, b, max(1, n), a, max(1, lda), 0.0, c, max(1, n))


def ones(*shape):
    return np.ones(shape, "float32")


@pytest.mark.blaslint
def test_square():
    multiply(ones(4, 4), ones(4, 4))


@pytest.mark.blaslint
@given(blaslint.strategies.calls("sgemm_", awkward=True))
def test_awkward(call):
    m, n, k = (call.args[size] for size in "mnk")
    multiply(ones(m, k), ones(k, n))
