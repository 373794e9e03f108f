"""Runs the examples of the README and of each page in docs/, a page at a time, in a folder that holds examples/.

- `console`: each `$ command` runs in bash. The lines below it are its output, with `...` for anything.
- `python` runs, in one namespace a page, and `pycon` is a doctest.
- A fence with `title="calls.yaml"` is written to that file.
- `<!-- gpu -->` before a fence runs it only on a GPU, and `<!-- not run -->` never.
- `<!-- compiler -->` runs it only where there is a C compiler and the system's OpenBLAS.
"""

import ctypes.util
import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(
    r"^(?:<!-- (?P<mark>gpu|compiler|not run) -->\n+)?"
    r'```(?P<language>\w*)(?: title="(?P<file>[^"]+)")?\n(?P<body>.*?)^```$',
    re.MULTILINE | re.DOTALL,
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def cases():
    for page in PAGES:
        yield pytest.param(page, {None}, id=page.name)
        if "<!-- gpu -->" in page.read_text():
            yield pytest.param(page, {None, "gpu"}, id=f"{page.name}-gpu", marks=pytest.mark.gpu)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with this Python's `blaslint`, `python` and `pytest` first on the path."""
    programs, work = tmp_path / "bin", tmp_path / "work"
    programs.mkdir()
    for name, words in {"blaslint": "-m blaslint", "pytest": "-m pytest", "python": ""}.items():
        (programs / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {words} "$@"\n')
        (programs / name).chmod(0o755)
    shutil.copytree(ROOT / "examples", work / "examples")
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.chdir(work)
    return work


def run_console(body):
    for command, expected in COMMAND.findall(body):
        done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if expected.strip():
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(expected, done.stdout, flags), f"$ {command}\n{done.stdout}"
        else:
            assert done.returncode in (0, 1), f"$ {command}\n{done.stdout}"
        assert "Traceback" in expected or "Traceback" not in done.stdout, f"$ {command}\n{done.stdout}"


def run_doctest(body, namespace):
    test = doctest.DocTestParser().get_doctest(body, namespace, "example", None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
    namespace.update(test.globs)
    assert not result.failed


@pytest.mark.parametrize(("page", "marks"), list(cases()))
def test_examples_run_as_shown(page, marks, folder):
    namespace = {"__name__": "example"}
    if "<!-- compiler -->" in page.read_text() and shutil.which("cc") and ctypes.util.find_library("openblas"):
        marks = {*marks, "compiler"}
    for fence in FENCE.finditer(page.read_text()):
        if fence["mark"] not in marks:
            continue
        if fence["file"]:
            (folder / fence["file"]).parent.mkdir(parents=True, exist_ok=True)
            (folder / fence["file"]).write_text(fence["body"])
        elif fence["language"] == "console":
            run_console(fence["body"])
        elif fence["language"] == "python":
            exec(compile(fence["body"], page.name, "exec"), namespace)
        elif fence["language"] == "pycon":
            run_doctest(fence["body"], namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", FENCE.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
