"""`blaslint.check`."""

from collections.abc import Mapping
from typing import Any

from blaslint.catalog.model import Param
from blaslint.engine import judge
from blaslint.engine.verdict import Verdict
from blaslint.readers import spec, values


def check(
    routine: str,
    /,
    *,
    api: str | None = None,
    target: str | None = None,
    pointer_mode: str | None = None,
    machine: Mapping[str, Any] | None = None,
    notes: bool = False,
    **args: Any,
) -> Verdict:
    """Judge one call without making it.

    The arguments are those of a call spec, and a pointer can also be an array, a tensor, a ctypes pointer or an
    address. A malformed call raises `SpecError`.
    """
    if api is target is pointer_mode is machine is None:
        found = spec.find_routine(routine, None, None)
        return judge(spec.make_call(found, args, _describe), notes)
    settings = {"routine": routine, "api": api, "target": target, "pointer_mode": pointer_mode, "machine": machine}
    return judge(spec.read_call(settings | {"args": args}, describe=_describe), notes)


def _describe(value: Any, param: Param) -> Any:
    return values.scalar(value)
