"""Change the rule data in one place at a time, and list the changes that the tests do not notice.

    python tests/mutate_rules.py [FILE...]      # such as gemm or lt/matmul

A change is noticed when some recorded call gets other findings, or agrees with its observation in another way, or
when one of the engine's table-driven tests fails. Some that are left change nothing, such as `n >= 0` for `n > 0`.
"""

import gzip
import json
import os
import re
import sys
from pathlib import Path

import pytest

from blaslint.catalog import files, forms, lt
from blaslint.confirm.recording import judged

HERE = Path(__file__).parent
RECORDINGS = sorted(HERE.glob("confirm/*.jsonl.gz"))
TABLES = [str(HERE / "engine" / f"test_{name}.py") for name in ("corners", "values", "pointers", "meaning")]
LT_TABLES = [str(HERE / "lt" / "test_lt_rules.py")]
LT_FILES = [f"lt/{name}" for name in ("layout", "matmul", "epilogue", "narrow", "transform", "attributes", "operands")]
KERNELS = "common/conventions"
PROSE = {"summary", "message", "reason", "fix", "name", "like", "apis", "precisions", "signature", "computes"}
SWAPS = {" < ": " <= ", " <= ": " < ", " > ": " >= ", " >= ": " > ", " == ": " != ", " != ": " == "}
SWAPS |= {" and ": " or ", " or ": " and "}
SIZES = {"m": "n", "n": "m", "k": "n"}


def changes(key, value):
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int):
        yield value + 1
    elif key in ("reads", "writes", "updates"):
        yield from (spliced(value, found, SIZES[found[0]]) for found in re.finditer(r"\b[mnk]\b", value))
    elif key in ("prints", "row_major_prints"):
        yield value + " "
    elif isinstance(value, str) and key not in PROSE:
        yield from (spliced(value, found, SWAPS[found[0]]) for found in re.finditer("|".join(SWAPS), value))
    elif isinstance(value, list):
        yield from (value[:index] + value[index + 1 :] for index in range(len(value)))


def spliced(text, found, new):
    return text[: found.start()] + new + text[found.end() :]


def mutants(holder, path=()):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield from ((holder, key, new, (*path, key)) for new in changes(key, value))
        if isinstance(value, dict | list):
            yield from mutants(value, (*path, key))


def calls_of(family, recordings):
    stems = {name.lower().removeprefix("cublas") for name in lt.names()}
    if family not in LT_FILES:
        stems = {stem for stem, _, _ in forms.of_family("gemm" if family == KERNELS else family)}
    for path in recordings:
        header, *rows = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
        names = (re.sub(r"^(cublas|cblas_)|(_64|_)$", "", row["call"]["routine"].lower()) for row in rows)
        yield from ((row, header["target"]) for row, name in zip(rows, names, strict=True) if name in stems)


def answers(calls):
    for row, target in calls:
        verdict, result = judged(row, target)
        yield [result.agreement, verdict.prediction.outcome, [list(finding[:3]) for finding in verdict.findings]]


def in_child(job):
    """The catalog caches what it builds, so each change gets a process that has built nothing. None if it fails."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            with os.fdopen(writer, "w") as pipe:
                json.dump(job(), pipe)
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        text = pipe.read()
    os.waitpid(child, 0)
    return json.loads(text or "null")


def apply(mutant):
    holder, key, new, _ = mutant
    holder[key] = new
    for cached in (forms.of_family, forms._inherited, lt.tables.rules):
        cached.cache_clear()


def passes_the_tables(mutant, tables):
    def job():
        apply(mutant)
        with Path(os.devnull).open("w") as sys.stdout:
            return pytest.main([*tables, "-x", "-k", "not exact_allocations and not quick_screen"]) == 0

    return in_child(job)


def first_witness(mutant, calls, expected):
    """The place of the first call that notices a change, -1 for none, or None if the rules no longer load."""

    def job():
        apply(mutant)
        pairs = enumerate(zip(answers(calls), expected, strict=True))
        return next((index for index, (got, wanted) in pairs if got != wanted), -1)

    return in_child(job)


def main(families):
    total = unnoticed = 0
    for family in families or [*files.families(), KERNELS, *LT_FILES]:
        tables = LT_TABLES if family in LT_FILES else TABLES
        calls = list(calls_of(family, RECORDINGS))
        expected = in_child(lambda calls=calls: list(answers(calls)))
        for mutant in mutants(files.conventions("let") if family == KERNELS else files.read(family)):
            total += 1
            if first_witness(mutant, calls, expected) == -1 and passes_the_tables(mutant, tables):
                unnoticed += 1
                print(f"{family}.toml {'.'.join(map(str, mutant[3]))} = {mutant[2]!r}"[:200], flush=True)
    print(f"{total - unnoticed} of {total} changes were noticed")


if __name__ == "__main__":
    main(sys.argv[1:])
