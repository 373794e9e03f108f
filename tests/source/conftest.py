"""These tests stay out of the way of `pytest -m gpu` on a machine that has no parser."""

import pytest

pytest.importorskip("tree_sitter_cuda")
