"""The routines that blaslint knows, by any of their spellings."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from blaslint.catalog import build, files, forms
from blaslint.catalog.model import Routine

TARGETS = ("cublas", "openblas", "netlib")
APIS = {"v2": TARGETS[:1], "legacy": TARGETS[:1], "fortran": TARGETS[1:], "cblas": TARGETS[1:]}
"""Each API, with the targets that have it."""

_SPELLING = re.compile(r"(?:scipy_)?(cublas|cblas_)?(\w+?)(_v2)?(_64|_?64_)?(_)?")
_OTHER_LIBRARIES = ("cublasXt", "cuSOLVER", "cuSPARSE", "LAPACKE", "hipBLAS", "rocBLAS")


class UnknownRoutine(LookupError):
    def __init__(self, name: str, problem: str = "") -> None:
        self.name = name
        self.problem = problem

    def __str__(self) -> str:
        if self.problem:
            return f"{self.name} {self.problem}"
        return f"unknown routine {self.name[:64]!r}{_hint(self.name[:64].lower())}"


def _hint(name: str) -> str:
    import difflib

    if library := next((each for each in _OTHER_LIBRARIES if name.startswith(each.lower())), None):
        return f"; there are no rules for {library}"
    known = {stem: form for family in files.families() for (stem, *_), form in forms.of_family(family).items()}
    match = _SPELLING.fullmatch(name)
    given = match[2] if match else name
    precisions = [letter + given for letter in "sdcz" if letter + given in known]
    near = precisions or difflib.get_close_matches(given, known, n=1)
    is_host = match and (match[1] == "cblas_" or match[5])
    spelled = [name.replace(given, stem) if is_host else f"cublas{known[stem].stem}" for stem in near]
    return f"; did you mean {' or '.join(spelled)}?" if near else ""


@lru_cache(maxsize=4096)
def find(name: str, api: str | None = None, target: str | None = None, default_target: str | None = None) -> Routine:
    """`target` must fit the name. `default_target` gives way to a name that belongs to another library."""
    if name[:8].lower() == "cublaslt" and api in ("lt", None) and target in ("cublas", None):
        return _find_lt(name[:64])
    match = _SPELLING.fullmatch(name.lower()) if len(name) <= 64 else None
    if not match:
        raise UnknownRoutine(name)
    prefix, stem, v2, wide, underscore = match.groups()
    if prefix == "cblas_":
        possible = ["cblas"]
    elif prefix or v2:
        possible = ["v2"] if v2 else ["v2", "legacy"]
    else:
        possible = ["fortran"] if underscore or (wide or "").endswith("_") else ["v2", "legacy", "fortran", "cblas"]
    possible = [each for each in possible if api in (each, None) and target in (*APIS[each], None)]
    if not possible:
        raise UnknownRoutine(
            name,
            "does not belong to " + " and ".join(filter(None, (api and f"api {api}", target and f"target {target}"))),
        )
    api = next((each for each in possible if default_target in APIS[each]), possible[0])
    target = target or (default_target if default_target in APIS[api] else APIS[api][0])
    for family in files.likeliest(stem):
        known = forms.of_family(family)
        if form := known.get((stem, api, bool(wide))):
            return build.routine(form, target)
        form = known.get((stem, "v2", bool(wide)))
        if form and api == "legacy" and not form.variant(target).table.get("handle", True):
            return build.routine(form, target)
        if any(key[0] == stem for key in known):
            raise UnknownRoutine(name, f"has no {'64-bit ' * bool(wide)}{api} form")
    raise UnknownRoutine(name)


def _find_lt(name: str) -> Routine:
    from blaslint.catalog import lt

    if routine := lt.find(name):
        return routine
    raise UnknownRoutine(name, f"is not one of the cuBLASLt routines that have rules: {', '.join(lt.names())}")


def routines(target: str | None = None, families: Iterable[str] | None = None) -> Iterator[Routine]:
    """Every entry point that takes no descriptors, family by family. `catalog.lt.routines` has the others."""
    for family in files.families() if families is None else families:
        for form in forms.of_family(family).values():
            yield from (build.routine(form, each) for each in APIS[form.api] if target in (each, None))
