"""What cuBLASLt's rules can ask about a call's pointers. A pointer that is left out is taken to be right."""

from collections.abc import Mapping
from typing import Any

from blaslint.engine.call import Pointer

_ALLOCATION_ALIGNMENT = 256


class PointerFacts:
    def __init__(self, args: Mapping[str, Any]) -> None:
        self.args = args

    def null(self, name: str) -> bool:
        return self.args.get(name, 0) is None

    def given(self, name: str) -> bool:
        return self.args.get(name) is not None

    def alignment(self, name: str) -> int:
        pointer = self.args.get(name)
        if type(pointer) is not Pointer:
            return _ALLOCATION_ALIGNMENT
        place = (pointer.address or pointer.offset or 0) | _ALLOCATION_ALIGNMENT
        return place & -place

    def same(self, name: str, other: str) -> bool:
        one, two = self.args.get(name), self.args.get(other)
        if type(one) is not Pointer or type(two) is not Pointer:
            return False
        if one.address is not None:
            return one.address == two.address
        return (
            one.buffer is not None and one.offset is not None and (one.buffer, one.offset) == (two.buffer, two.offset)
        )
