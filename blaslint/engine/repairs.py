"""Mistakes that span several arguments, each offered as a corrected call that the checks have passed."""

import itertools
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from blaslint.catalog.model import Routine, Transposition
from blaslint.engine import checks, meaning
from blaslint.engine.call import Call, Pointer
from blaslint.engine.plan import Plan
from blaslint.engine.scene import Scene
from blaslint.engine.verdict import Finding

LAYOUT_RULES = frozenset(("leading-dimension", "out-of-bounds", "array-layout", "overlap"))

_OPPOSITES = {"N": ("T", "C"), "T": ("N",), "C": ("N",), "L": ("U", "R"), "U": ("L",), "R": ("L",)}
_ROW_MAJOR = "the arrays are row-major"

Args = Mapping[str, Any]


class _Guess(NamedTuple):
    cause: str
    sources: tuple[tuple[str, str], ...]
    """Each parameter that changes, and the one whose value it takes."""
    flips: tuple[str, ...] = ()
    needs_sizes: bool = False
    """Too easily true by chance, unless the allocations bear it out."""


def improve(scene: Scene, findings: list[Finding]) -> list[Finding]:
    """The same findings, with fixes that the checks have passed."""
    layout = [finding for finding in findings if finding.rule in LAYOUT_RULES]
    if not layout or any(finding.rule in ("invalid-flag", "negative-size", "batch-count") for finding in findings):
        return findings
    call = scene.call
    if call.routine.variants:  # Descriptors state each matrix's shape and order, so there is nothing to guess.
        return findings
    is_described = any(use.pointer and _is_sized(use.pointer) for use in scene.uses.values())
    if not is_described:
        found = layout[0].rule == "leading-dimension" and next(_tight_guesses(scene, False), None)
        if not found:
            return findings
        fix = f"{layout[0].fix}; or, if {found[0]}: {_spelled(call, *found[1:])}"
        return [finding._replace(fix=fix) if finding is layout[0] else finding for finding in findings]
    plain = {name: value for finding in layout for name, value in (finding.changes or {}).items()}
    left = _layout_findings(call, {**call.args, **plain}) if plain else layout
    candidates = itertools.chain(_by_shape(scene), _tight_guesses(scene, True) if left else ())
    for cause, args, sources in candidates:
        if not _layout_findings(call, args):
            changes = {name: value for name, value in args.items() if value != call.args.get(name)}
            fix = f"{cause}: {_spelled(call, args, sources)}"
            return [each._replace(fix=fix, changes=changes) if each in layout else each for each in findings]
    also = "".join(f"; then {each.fix}" for each in left if each.rule == "out-of-bounds" and plain)
    return [each._replace(fix=each.fix + also) if each in layout and each.changes else each for each in findings]


def _is_sized(pointer: Pointer) -> bool:
    entries = pointer.entries if isinstance(pointer.entries, list) else [pointer.entries]
    return any(each and (each.bytes is not None or each.shape) for each in (pointer, *entries))


def _layout_findings(call: Call, args: Args) -> list[Finding]:
    scene = Scene(Call(call.routine, args, call.pointer_mode, call.machine))
    return [
        finding for finding in checks.findings(scene) if finding.rule in LAYOUT_RULES or finding.rule == "invalid-flag"
    ]


@cache
def _guesses(routine: Routine) -> list[_Guess]:
    def exchanges(names: list[str], needs_sizes: bool) -> Iterator[_Guess]:
        for order in itertools.permutations(names):
            if moved := tuple((name, source) for name, source in zip(names, order, strict=True) if name != source):
                listed = [name for name, _ in moved]
                cause = f"{', '.join(listed[:-1])} and {listed[-1]} are exchanged"
                yield _Guess(cause, moved, needs_sizes=needs_sizes and "k" in listed)

    sizes = [param.name for param in routine.values if param.name in ("m", "n", "k", "rows", "cols", "nrhs")]
    found = [*exchanges(sizes, True), *exchanges([each.name for each in routine.values if each.kind == "ld"], False)]
    found.sort(key=lambda guess: len(guess.sources))
    if routine.transposed:
        found.insert(0, _row_major(routine.transposed, routine))
    return found


def _row_major(transposed: Transposition, routine: Routine) -> _Guess:
    if routine.api == "cblas":
        return _Guess("the layout is the other one", (), ("layout",))
    return _Guess(_ROW_MAJOR, tuple(swap for pair in transposed.swaps for swap in (pair, pair[::-1])), transposed.flips)


def _applied(routine: Routine, args: Args, guess: _Guess) -> dict[str, Any] | None:
    changed = dict(args)
    for name, source in guess.sources:
        if source in args:
            changed[name] = args[source]
        else:
            changed.pop(name, None)
    for name in guess.flips:
        changed[name] = _opposite(routine, name, changed[name])
        if changed[name] is None:
            return None
    return changed


@cache
def _opposite(routine: Routine, name: str, value: int) -> int | None:
    """None where no flag undoes it, as for the conjugate transpose of complex data."""
    param = routine.by_name[name]
    assert param.enum
    short = param.enum.short
    if name == "layout":
        return next(code for code in param.legal if code != value)
    is_complex = any("complex" in operand.dtype for operand in routine.operands)
    if short[value] == "C" and is_complex and len(set(map(short.get, param.legal))) > 2:
        return None
    return next((code for code in param.legal if short[code] in _OPPOSITES.get(short[value], ())), None)


@cache
def _is_tight(plan: Plan) -> Any:
    tests = [f"{operand.ld} == {operand.min_ld} > 0" for operand in plan.routine.operands if operand.ld]
    return plan.compile(f"return {' and '.join(tests) or False}")


def _tight_guesses(scene: Scene, is_described: bool) -> Iterator[tuple[str, Args, _Guess]]:
    """Guesses after which no matrix has padding, or every allocation is just filled."""
    call, is_tight = scene.call, _is_tight(scene.plan)
    for guess in _guesses(call.routine):
        if is_described or not guess.needs_sizes:
            args = _applied(call.routine, call.args, guess)
            if args and (is_tight(args) or (is_described and _fills(call, args))):
                yield guess.cause, args, guess


def _fills(call: Call, args: Args) -> bool:
    uses = Scene(Call(call.routine, args, call.pointer_mode, call.machine)).uses.values()
    fits = [
        0
        <= pointer.bytes - use.footprint.span()[1]
        <= (use.footprint.pitch - use.footprint.rows) * use.footprint.itemsize
        for use in uses
        for _, pointer in use.targets()
        if pointer and pointer.bytes is not None and use.operand.ld and use.footprint
    ]
    return bool(fits) and all(fits)


def _orders(scene: Scene) -> dict[str, tuple[bool, int]]:
    """For each matrix with a known shape: whether it is row-major, and its pitch."""
    found = {}
    for use in scene.uses.values():
        _, pointer = next(use.targets(), ("", None))
        if pointer and use.operand.storage == "matrix":
            itemsize = scene.value(use.operand.itemsize)
            if (order := meaning.is_row_major(pointer, itemsize)) is not None:
                found[use.name] = order, meaning.axes(pointer, itemsize)[1].step
    return found


def _by_shape(scene: Scene) -> Iterator[tuple[str, Args, _Guess]]:
    """The call that reads each array in its own order. An operand with no transpose flag decides the call's order."""
    routine, orders = scene.call.routine, _orders(scene)
    matrices = {operand.name: operand for operand in routine.operands if operand.ld}
    by_rows = scene.values.get("layout") == 101
    foreign = {name for name, (order, _) in orders.items() if order != by_rows}
    if not foreign:
        return
    args = {**scene.call.args, **{str(matrices[name].ld): pitch for name, (_, pitch) in orders.items()}}
    fixed = [name for name in orders if not matrices[name].trans]
    turns = any(name in foreign for name in fixed) if fixed else len(foreign) == len(orders)
    flips = tuple(str(matrices[name].trans) for name in orders if matrices[name].trans and (name in foreign) != turns)
    changed = _applied(routine, args, guess := _Guess(_ROW_MAJOR, (), flips))
    if changed and turns and routine.transposed:
        changed = _applied(routine, changed, guess := _row_major(routine.transposed, routine))
    if changed:
        names = sorted(foreign)
        yield (
            f"{' and '.join(names)} {'are' if names[1:] else 'is'} {'column' if by_rows else 'row'}-major",
            changed,
            guess,
        )


def _spelled(call: Call, args: Args, guess: _Guess) -> str:
    params = call.routine.by_name
    pointers = {frozenset(pair): pair for pair in guess.sources[::-1] if params[pair[0]].kind == "pointer"}
    parts = [f"exchange {first} and {second}" for first, second in pointers.values()]
    for param in call.routine.values:
        if (value := args[param.name]) != call.args[param.name]:
            parts.append(f"{param.name} = {param.enum.names.get(value, value) if param.enum else value}")
    return ", ".join(parts)
