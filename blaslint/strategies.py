"""Hypothesis strategies for BLAS calls, made from the rules."""

from typing import Any

from hypothesis import strategies as st

from blaslint import catalog, generate
from blaslint.catalog import build, files, forms
from blaslint.catalog.model import Routine
from blaslint.generate.legal import is_awkward
from blaslint.readers.spec import find_routine, write_call


class Spec(dict[str, Any]):
    """A call spec. `blaslint.check` takes it, and `json.dump` saves it for the command line."""

    @property
    def routine(self) -> str:
        return str(self["routine"])

    @property
    def args(self) -> dict[str, Any]:
        """The sizes, flags, types and scalars, by name. There are no pointers."""
        return dict(self["args"])


def calls(
    name: str, legal: bool = True, *, awkward: bool = False, api: str | None = None, target: str | None = None
) -> st.SearchStrategy[Spec]:
    """Calls to one routine (`cublasSgemm`, `cblas_dgemv`), or to every precision of one (`gemm`, `trsmBatched`).

    They are legal, or else have exactly one fault. `awkward` ones are legal: non-square, padded, transposed, empty.
    """
    if awkward and not legal:
        raise ValueError("awkward=True gives legal calls, so it cannot go with legal=False")
    make = generate.awkward if awkward else generate.legal if legal else generate.with_one_fault
    made = st.builds(make, st.sampled_from(_routines(name, api, target)), st.randoms(use_true_random=False))
    return made.filter(is_awkward if awkward else bool).map(lambda call: Spec(write_call(call)))  # type: ignore[arg-type]


def _routines(name: str, api: str | None, target: str | None) -> list[Routine]:
    usual = api or next((each for each, targets in catalog.APIS.items() if target in (*targets, None)), "")
    targets = [each for each in catalog.APIS.get(usual, ()) if target in (each, None)]
    precisions = [
        build.routine(form, targets[0])
        for family in files.families()
        for form in forms.of_family(family).values()
        if targets and (form.key.lower(), form.api, form.wide) == (name.lower(), usual, False)
    ]
    return precisions or [find_routine(name, api, target)]
