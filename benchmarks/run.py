"""`blaslint run` beside the bare program, cuBLAS's logger and compute-sanitizer.

Each program is started once under each tool, and then they take turns at a short spell of work.
"""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.timing import Row, best_of, command
from blaslint import libraries

PROGRAMS = Path(__file__).parent / "programs"
RUN = [sys.executable, "-m", "blaslint", "run", "--"]
COPIES = 3
"""Of the bare and the checked program, since one process can be a few percent slower than its twin."""

Worker = Callable[[str], None]


def measure() -> Iterator[Row]:
    checked, bare = best_of(5, command([*RUN, "true"]), command([sys.executable, "-c", "import click"]))
    yield Row("`run`: start and end", checked, "`import click`", bare)
    if not (shutil.which("nvcc") and libraries.has_gpu()):
        return
    with tempfile.TemporaryDirectory() as folder:
        loop = [compile_cuda(PROGRAMS / "sgemm_loop.cu", Path(folder))]
        tools = {"cuBLAS's logger": ["env", "CUBLAS_LOGINFO_DBG=1", f"CUBLAS_LOGDEST_DBG={folder}/log"]}
        if shutil.which("compute-sanitizer"):
            tools["compute-sanitizer"] = ["compute-sanitizer", "--quiet"]
        with ExitStack() as stack:
            workers = _start(stack, loop, tools, "10 0")
            yield from _rows("8x8x8 `cublasSgemm`", _time(workers, "1000 0", 1000), 1.10)
            times = _time(workers, "1000 4", 1000)
            yield from _rows("the same, no call repeats", times, None)
            yield from (Row("`run`: the same, no call repeats", times["run"], tool, times[tool], 1) for tool in tools)
        if importlib.util.find_spec("torch"):
            with ExitStack() as stack:
                workers = _start(stack, [sys.executable, str(PROGRAMS / "training_step.py")], tools, "3")
                yield from _rows("PyTorch training step", _time(workers, "5", 5), 1.05)


def _rows(name: str, times: dict[str, float], goal: float | None) -> Iterator[Row]:
    for tool, seconds in times.items():
        if tool != "bare":
            label, limit = ("`run`", goal) if tool == "run" else (tool, None)
            yield Row(f"{label}: {name}", seconds, "the bare program", times["bare"], limit)


def _start(stack: ExitStack, program: list[str], tools: dict[str, list[str]], warm_up: str) -> list[tuple[str, Worker]]:
    prefixes = [*[("bare", []), ("run", RUN)] * COPIES, *tools.items()]
    workers = [(tool, _worker(stack, [*prefix, *program])) for tool, prefix in prefixes]
    with ThreadPoolExecutor(len(workers)) as pool:
        list(pool.map(lambda worker: worker[1](warm_up), workers))
    return workers


def _worker(stack: ExitStack, words: Sequence[str]) -> Worker:
    process = stack.enter_context(subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))

    def work(order: str) -> None:
        assert process.stdout
        print(order, file=process.stdin, flush=True)
        if process.stdout.readline() != "done\n":
            raise RuntimeError(f"{words} failed")

    return work


def _time(workers: list[tuple[str, Worker]], order: str, count: int) -> dict[str, float]:
    """Each tool's best time for one of the `count` units of work in an order."""
    times = best_of(15, *(partial(work, order) for _, work in workers))
    return {
        tool: min(seconds for (each, _), seconds in zip(workers, times, strict=True) if each == tool) / count
        for tool, _ in workers
    }


def compile_cuda(source: Path, folder: Path) -> str:
    """With the cuBLAS that the frameworks use."""
    cublas = Path(libraries.file_of(libraries.load("cublas"), "cublasGetProperty"))
    linking = f"{cublas},-rpath,{cublas.parent},--disable-new-dtags"
    headers = f"-idirafter,{cublas.parent.parent / 'include'}"
    program = str(folder / source.stem)
    subprocess.run(["nvcc", "-O2", source, "-o", program, "-Xcompiler", headers, "-Xlinker", linking], check=True)
    return program
