"""Checking the calls of a running process: in Python through the hook, and in any program through `run`."""
