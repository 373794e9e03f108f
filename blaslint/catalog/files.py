"""The rule files on disk."""

import tomllib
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
def read(stem: str) -> Table:
    with (FOLDER / f"{stem}.toml").open("rb") as file:
        return tomllib.load(file)


@cache
def families() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in FOLDER.iterdir() if path.suffix == ".toml"))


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
