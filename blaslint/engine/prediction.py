"""What the library will do with a call."""

from blaslint.catalog.dtypes import INTEGER_RANGES
from blaslint.catalog.model import Answer
from blaslint.engine import extents, overlap, pointers
from blaslint.engine.call import Call
from blaslint.engine.scene import Scene
from blaslint.engine.verdict import Finding

_FAILURES = ("rejected", "fault", "crash")


def answer(scene: Scene, findings: list[Finding]) -> Answer:
    """Adds a finding where the library fails on a pointer that the call does not need."""
    call = scene.call
    if any(finding.rule in ("integer-overflow", "invalid-flag") for finding in findings):
        scene = scene if (received := as_received(call)) is call else Scene(received)
    if not scene.uses:
        return call.routine.answers[scene.plan.answer(scene.values)]
    defects = list(pointers.defects(scene))
    shared = list(overlap.at_one_address(scene))
    facts = _facts(scene, defects) | {f"same {output.name} {other.name}" for output, other in shared}
    found = call.routine.answers[scene.plan.answer(scene.values | {"facts": facts})]
    if found.outcome in _FAILURES and not any(finding.severity == "error" for finding in findings):
        reason = f"The call does not need it, but {call.routine.library} fails on it all the same."
        needless = [defect.finding for defect in defects] or [overlap.finding(*pair) for pair in shared]
        findings += [finding._replace(reason=reason) for finding in needless]
    return found


def as_received(call: Call) -> Call:
    """C keeps the low bits of a value that is too wide."""
    spans = {param.name: INTEGER_RANGES[param.ctype] for param in call.routine.values if param.ctype in INTEGER_RANGES}
    wrapped = {
        name: (call.args[name] - span.start) % (256 if span.stop == 256 else 2 * span.stop) + span.start
        for name, span in spans.items()
        if not span.start <= call.args[name] < span.stop
    }
    return Call(call.routine, {**call.args, **wrapped}, call.pointer_mode, call.machine) if wrapped else call


def _effect(defect: pointers.Defect) -> str | None:
    """Whether a library follows a pointer that the call does not need can depend on the kernel that it picks."""
    use = defect.use
    if defect.reached:
        return defect.effect if use.scene.value(use.operand.used) else "stray"
    may_look = use.scene.call.pointer_mode == "device" or defect.fact == "misaligned"
    return "stray" if use.side == "device" and (may_look or use.scene.value(use.operand.reached)) else None


def _facts(scene: Scene, defects: list[pointers.Defect]) -> set[str | None]:
    facts: set[str | None] = {*scene.values["facts"]}
    for defect in defects:
        facts |= {"pointer_trouble", f"{defect.fact} {defect.use.name}"}
        if defect.effect == "crashes":
            facts.add(f"unreadable {defect.use.name}")
        facts.add(_effect(defect))
    if len({(defect.fact, defect.effect) for defect in defects if _effect(defect)}) > 1:
        facts.add("several")
    facts.update(f"null {use.name}" for use in scene.uses.values() if use.pointer is None)
    if extents.strays(scene):
        facts.add("stray")
    return facts
