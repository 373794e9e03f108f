"""Checking the calls of a running process: in Python through the hook, and in any program through `run`."""

MAX_ENTRIES = 65_536
"""Of one array of pointers, no more are read."""
LOWEST_ADDRESS = 1 << 16
"""An integer below it is a plain value."""
