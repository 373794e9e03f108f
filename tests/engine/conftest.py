import pytest

import blaslint

GEMM = {"transa": "N", "transb": "N", "m": 2, "n": 3, "k": 4, "lda": 2, "ldb": 4, "ldc": 2}


@pytest.fixture
def gemm():
    """A legal 2 x 3 x 4 product, with changes."""
    return lambda routine="cublasSgemm", **changes: blaslint.check(routine, **GEMM | changes)


@pytest.fixture
def found():
    return lambda verdict: [f"{finding.rule} {finding.param}" for finding in verdict.findings]
