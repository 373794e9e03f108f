"""A linter for BLAS calls: what is wrong, what the library will do, and how to fix it."""

__version__ = "0.1.0"
