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
    found = call.routine.answers[scene.plan.answer(scene.values | {"facts": _facts(scene, defects)})]
    if found.outcome in _FAILURES and not any(finding.severity == "error" for finding in findings):
        reason = f"The call does not need it, but {call.routine.library} fails on it all the same."
        findings += [defect.finding._replace(reason=reason) for defect in defects]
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


def _facts(scene: Scene, defects: list[pointers.Defect]) -> set[str | None]:
    facts: set[str | None] = {*scene.values["facts"]}
    for defect in defects:
        facts |= {"pointer_trouble", f"{defect.fact} {defect.use.name}"}
        if defect.effect == "crashes":
            facts.add(f"unreadable {defect.use.name}")
        if defect.reached:
            facts.add(defect.effect)
        elif defect.use.side == "device" and ("device_mode" in facts or scene.value(defect.use.operand.reached)):
            facts.add("stray")
    if len({(defect.fact, defect.effect) for defect in defects if defect.reached}) > 1:
        facts.add("several")
    for use in scene.uses.values():
        if use.pointer is None:
            facts.add(f"null {use.name}")
        elif place := overlap.position(use.pointer):
            others = (scene.uses.get(name) for name, _ in use.operand.in_place)
            facts.update(
                f"same {use.name} {other.name}"
                for other in others
                if other and other.pointer and overlap.position(other.pointer) == place
            )
    if extents.strays(scene):
        facts.add("stray")
    return facts
