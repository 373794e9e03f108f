"""The interposer's use of the driver, in states that a test cannot ask of a real one."""

import pytest


@pytest.fixture
def program(cc):
    return cc("device.c", str(cc("stand_in.c", "-shared", "-fPIC", name="libstand_in.so")))


@pytest.mark.parametrize("scenario", ["pageable", "reallocated", "device_scalars", "long_table", "groups", "by_value"])
def test_only_the_marked_calls_are_reported(run, program, expected, scenario):
    assert run(program, scenario).found == expected("device.c", scenario)


def test_the_summary_says_which_tables_were_not_read(run, program, expected):
    done = run(program, "unread_tables")
    assert done.found == expected("device.c", "unread_tables")
    assert "during graph capture" in done.stderr and "stayed busy" in done.stderr
