"""The rule files on disk."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parent.parent
FOLDER = _PACKAGE / "rules" if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent / "rules"
"""Inside the package in a wheel, and beside it in a checkout."""

Table = dict[str, Any]


class RuleError(Exception):
    """A rule file that does not make sense."""


@cache
def _text(stem: str) -> str:
    return (FOLDER / f"{stem}.toml").read_text("utf-8")


@cache
def read(stem: str) -> Table:
    return tomllib.loads(_text(stem))


@cache
def families() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in FOLDER.iterdir() if path.suffix == ".toml"))


def likeliest(name: str) -> Iterator[str]:
    """Every family. A file's name lists its routines, so that the right one can be read first."""
    yield from (family for family in families() if _is_named_in(family, name))
    yield from (family for family in families() if not _is_named_in(family, name))


def _is_named_in(family: str, name: str) -> bool:
    return any(map(name.__contains__, family.split("-")))


def may_print(family: str, name: str) -> bool:
    """A family prints its own routines' names, and those that its file spells out with no precision letter."""
    return _is_named_in(family, name) or name.removeprefix("cblas_")[1:] in _text(family).lower()


def conventions(section: str) -> Table:
    table: Table = read("common/conventions")[section]
    return table


def merged(base: Table, changes: Table) -> Table:
    """Tables merge key by key; anything else is replaced."""
    return base | {
        key: merged(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }


def words(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


def refuse_unknown(table: Table, known: frozenset[str], where: str) -> None:
    if unknown := table.keys() - known:
        raise RuleError(f"{where}: unknown key {', '.join(sorted(unknown))}")
