"""A rule file's tables, expanded into one form for each precision and API."""

from collections.abc import Iterator
from functools import cache, reduce
from typing import NamedTuple

from blaslint.catalog import files
from blaslint.catalog.files import RuleError, Table

_APIS = {
    "v2": ("v2",),
    "_v2": ("v2",),
    "legacy": ("legacy",),
    "fortran": ("fortran",),
    "cblas": ("cblas",),
    "host": ("fortran", "cblas"),
    "_64": (),
}
_API_TAGS = frozenset(("v2", "legacy", "fortran", "cblas"))
_TARGET_TAGS = frozenset(("cublas", "openblas", "netlib"))
_NOT_INHERITED = ("name", "apis", "like")


class Form(NamedTuple):
    family: str
    key: str
    """Its table in the family's file."""
    stem: str
    """The name with no prefix or suffix: `Sgemm`."""
    precision: str
    api: str
    wide: bool
    """It takes 64-bit integers."""
    suffix: str
    """What cuBLAS adds to the exported name."""

    def variant(self, target: str) -> "Variant":
        traits = (self.precision, self.api, target)
        tags = tuple(tags for tags in _inherited(self.family, self.key).get("for", ()) if _applies(tags, traits))
        return Variant(self.family, self.key, self.api, target, tags)

    @property
    def integer(self) -> str:
        return "int64" if self.wide else "int32"


class Variant(NamedTuple):
    """What the forms of one table have in common, if the same `for` tables apply to them."""

    family: str
    key: str
    api: str
    target: str
    tags: tuple[str, ...]

    @property
    def table(self) -> Table:
        table = _inherited(self.family, self.key)
        return reduce(files.merged, (table["for"][tags] for tags in self.tags), table)


@cache
def of_family(family: str) -> dict[tuple[str, str, bool], Form]:
    """By lower-case stem, API and width."""
    return {(form.stem.lower(), form.api, form.wide): form for form in _expand(family)}


def _expand(family: str) -> Iterator[Form]:
    for key in filter("enums".__ne__, files.read(family)):
        table = _inherited(family, key)
        words = table.get("apis", "").split()
        if unknown := set(words) - _APIS.keys():
            raise RuleError(f"{family}.toml, [{key}]: unknown API {', '.join(unknown)}")
        name = table.get("name", "{P}" + key if table.get("precisions") else key)
        for precision in table.get("precisions", "").split() or [""]:
            stem = name[precision] if isinstance(name, dict) else name.format(P=precision, p=precision.lower())
            for api in (api for word in words for api in _APIS[word]):
                suffix = "_v2" if api == "v2" and "_v2" in words else ""
                has_wide = api in _APIS["host"] or (api == "v2" and "_64" in words)
                for wide in (False, True)[: 1 + has_wide]:
                    yield Form(family, key, stem, precision, api, wide, suffix)


@cache
def _inherited(family: str, key: str) -> Table:
    table: Table = files.read(family)[key]
    if "like" not in table:
        return table
    parent = _inherited(family, table["like"])
    return files.merged({name: value for name, value in parent.items() if name not in _NOT_INHERITED}, table)


@cache
def _applies(tags: str, traits: tuple[str, str, str]) -> bool:
    """The key of a `for` table lists precisions, APIs and targets, and each list must fit."""
    words = set(tags.split())
    lists = (words - _API_TAGS - _TARGET_TAGS, words & _API_TAGS, words & _TARGET_TAGS)
    return all(not listed or trait in listed for trait, listed in zip(traits, lists, strict=True))
