import importlib.util

import pytest
from hypothesis import HealthCheck, settings

from blaslint.libraries import has_gpu

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not (importlib.util.find_spec("cupy") and has_gpu()):
        pytest.skip("needs an NVIDIA GPU and CuPy")
