import json

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import blaslint
from blaslint.strategies import calls

NAMES = ["gemm", "gbmv", "trsmBatched", "GemmEx", "cublasDaxpy", "cblas_ssyrk", "gemmGroupedBatched"]
NAMES += ["trmm", "dsdot", "cblas_gemv", "syr_", "cublasLtMatmul"]


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=25)
@given(data=st.data())
def test_calls_are_as_asked(name, data):
    assert blaslint.check(data.draw(calls(name))).findings == ()
    assert blaslint.check(json.loads(json.dumps(data.draw(calls(name, awkward=True))))).findings == ()
    faulty = data.draw(calls(name, legal=False))
    assert len(blaslint.check(faulty.routine, **faulty.args).findings) == 1


@given(calls("sgemm", awkward=True))
@settings(max_examples=25)
def test_awkward_calls_are_not_square(call):
    assert len({call.args[size] for size in "mnk"}) == 3


def test_a_family_has_every_precision_in_the_api_asked_for():
    assert find(calls("gemm", api="cblas"), lambda call: call.routine == "cblas_zgemm")
    assert find(calls("gemm", target="netlib"), lambda call: call["target"] == "netlib").routine == "sgemm_"


def test_an_unknown_name():
    with pytest.raises(blaslint.SpecError, match="did you mean"):
        blaslint.strategies.calls("sgemn")


def test_a_family_has_the_precisions_that_are_described_apart():
    assert find(calls("symv"), lambda call: call.routine == "cublasZsymv")


def test_a_routine_in_which_nothing_can_be_wrong():
    with pytest.raises(ValueError, match="no size or flag"):
        calls("rotg", legal=False)


@given(calls("gemm", target="netlib"), calls("gemm", legal=False, api="legacy"))
@settings(max_examples=10)
def test_preflight_takes_a_drawn_call(legal, faulty):
    assert blaslint.preflight(legal) == blaslint.check(legal)
    with pytest.raises(blaslint.IllegalCall) as raised:
        blaslint.preflight(faulty)
    assert raised.value.verdict == blaslint.check(faulty)
