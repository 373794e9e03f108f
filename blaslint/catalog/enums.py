"""The flags' enums in each API, and the status codes."""

from functools import cache

from blaslint.catalog import files
from blaslint.catalog.model import Enum

ROW_MAJOR = 101
"""CblasRowMajor."""

STATUS = {
    0: "CUBLAS_STATUS_SUCCESS",
    1: "CUBLAS_STATUS_NOT_INITIALIZED",
    3: "CUBLAS_STATUS_ALLOC_FAILED",
    7: "CUBLAS_STATUS_INVALID_VALUE",
    8: "CUBLAS_STATUS_ARCH_MISMATCH",
    11: "CUBLAS_STATUS_MAPPING_ERROR",
    13: "CUBLAS_STATUS_EXECUTION_FAILED",
    14: "CUBLAS_STATUS_INTERNAL_ERROR",
    15: "CUBLAS_STATUS_NOT_SUPPORTED",
    16: "CUBLAS_STATUS_LICENSE_ERROR",
}


@cache
def enum(name: str) -> Enum:
    """An enum of `rules/common/enums.toml`, or `family/name` for one in a family's own `enums` table."""
    family, _, key = name.rpartition("/")
    table = (files.read(family)["enums"] if family else files.read("common/enums"))[key]
    values: dict[str, int] = table["values"] | {
        run["name"].format(index): run["first"] + index
        for run in table.get("runs", ())
        for index in range(run["count"])
    }
    long = {short: table.get("names", {}).get(short, short) for short in values}
    words = {word: values[short] for word, short in (table.get("also", {}) | {long[s]: s for s in long}).items()}
    spellings = values | words | {table["prefix"] + word: value for word, value in words.items()}
    included = enum(table["includes"]) if "includes" in table else Enum("", {}, {}, {})
    return Enum(
        table["ctype"],
        {value: table["prefix"] + long[short] for short, value in values.items()} | dict(included.names),
        {value: short for short, value in values.items()} | dict(included.short),
        dict(included.spellings) | {word.upper(): value for word, value in spellings.items()},
    )


@cache
def letters(name: str) -> Enum:
    """The same flag where it is passed as a letter, in either case. OpenBLAS writes CONJG as R."""
    shorts = {short[0] if len(short) == 1 else "R": short for short in enum(name).short.values() if short != "FULL"}
    codes = {ord(cased): short for letter, short in shorts.items() for cased in (letter, letter.lower())}
    return Enum("char", {code: repr(chr(code)) for code in codes}, codes, {letter: ord(letter) for letter in shorts})


def for_api(name: str, api: str) -> Enum:
    return enum(name) if api == "v2" else enum(f"cblas-{name}") if api == "cblas" else letters(name)


@cache
def constants() -> dict[str, int]:
    """The value of every enum constant, by its name in C."""
    tables = files.read("common/enums")
    return {
        table["prefix"] + word: enum(name).spellings[word.upper()]
        for name, table in tables.items()
        for word in (*(c.removeprefix(table["prefix"]) for c in enum(name).names.values()), *table.get("also", ()))
        if (table["prefix"] + word).upper() in enum(name).spellings
    }
