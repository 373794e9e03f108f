"""Every check, in the order in which its findings are shown."""

from collections.abc import Callable, Iterable

from blaslint.engine import elements, extents, meaning, overlap, pointers
from blaslint.engine.scene import Scene
from blaslint.engine.verdict import Finding


def values(scene: Scene) -> list[Finding]:
    return [scene.plan.finding(index, scene.values) for index in scene.plan.broken(scene.values)]


CHECKS: tuple[Callable[[Scene], Iterable[Finding]], ...] = (
    values,
    pointers.check,
    elements.check,
    extents.check,
    overlap.check,
    meaning.check,
)


def findings(scene: Scene) -> list[Finding]:
    return [finding for check in CHECKS for finding in check(scene)] if scene.uses else values(scene)
