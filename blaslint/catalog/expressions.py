"""The rule files' expressions: turning them into plain Python, and running that."""

import itertools
import re
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from types import CodeType
from typing import Any

from blaslint.catalog import enums
from blaslint.catalog.dtypes import DTYPES
from blaslint.catalog.files import RuleError
from blaslint.catalog.model import Enum, Source

UNKNOWN = float("nan")
"""The value of a scalar that is not known: it equals nothing, not even itself."""

_COMPARISON = re.compile(r"\b([A-Za-z_]\w*) (==|!=|in|not in) (\(\w*[A-Z]\w*(?:, \w+)*\)|\w*[A-Z]\w*\b)")
_FACT = re.compile(r"\b(null|misaligned|unreadable|unreachable|same)\(([\w, ]+)\)")
_STATE = re.compile(r"\b(device_mode|other_gpu|pointer_trouble|several|crashes|faults|stray)\b")
_WORD = re.compile(r"[A-Za-z_]\w*")


def _dtype_names() -> dict[int, str]:
    codes = enums.enum("datatype").spellings
    return {codes[dtype.cuda]: name for name, dtype in DTYPES.items() if dtype.cuda}


GLOBALS: dict[str, Any] = {
    "UNKNOWN": UNKNOWN,
    "dtype_of": _dtype_names().get,
    "size_of": {name: dtype.size for name, dtype in DTYPES.items()}.get,
}

_CONSTANTS: dict[object, str] = {}
_serial = itertools.count()


def constant(value: object) -> Source:
    """A name by which expressions can reach an object."""
    key = value if isinstance(value, Hashable) else id(value)
    name = _CONSTANTS.setdefault(key, f"constant_{next(_serial)}")
    GLOBALS[name] = value
    return name


class Dialect:
    """Translates expressions for one signature: its parameters' names and its flags' numbers."""

    def __init__(self, flags: Mapping[str, Enum], renames: Mapping[str, str]) -> None:
        self.flags = flags
        self.renames = renames
        self._done: dict[str, Source] = {}

    def __call__(self, text: str) -> Source:
        if text not in self._done:
            source = _COMPARISON.sub(self._comparison, self.rename(text))
            self._done[text] = _STATE.sub(r"('\1' in facts)", _FACT.sub(_fact, source))
        return self._done[text]

    def rename(self, text: str) -> str:
        if not self.renames:
            return text
        # A flag's value can look like an operand's name, as the C of `trans == C` does.
        pieces = re.split(r"((?:==|!=| in) (?:\([\w, ]+\)|[A-Z]\b))", text)
        pieces[::2] = [_WORD.sub(lambda word: self.renames.get(word[0], word[0]), piece) for piece in pieces[::2]]
        return "".join(pieces)

    def _comparison(self, match: re.Match[str]) -> str:
        name, operator, wanted = match.groups()
        shorts = wanted.strip("()").split(", ")
        if name not in self.flags or shorts[0] in self.flags:
            return match[0]
        known = self.flags[name].short
        if missing := set(shorts) - set(known.values()):
            raise RuleError(f"{match[0]}: {name} has no value {', '.join(missing)}")
        codes = tuple(code for code in known if known[code] in shorts)
        negated = operator in ("!=", "not in")
        if len(codes) == 1:
            return f"{name} {'!=' if negated else '=='} {codes[0]}"
        return f"{name} {'not in' if negated else 'in'} {codes}"


@cache
def dialect(flags: tuple[tuple[str, Enum], ...], renames: tuple[tuple[str, str], ...]) -> Dialect:
    """Precisions and `_64` forms share one, and with it their translations."""
    return Dialect(dict(flags), dict(renames))


def _fact(match: re.Match[str]) -> str:
    fact, names = match[1], match[2].split(", ")
    subjects = [" ".join(names)] if fact == "same" else names
    return "(" + " or ".join(f"'{fact} {subject}' in facts" for subject in subjects) + ")"


@cache
def names_in(source: Source) -> frozenset[str]:
    """Every word that could be a parameter's name."""
    return frozenset(_WORD.findall(re.sub(r"'[\w ]+' in facts", "facts", source)))


@cache
def _code(source: Source) -> CodeType:
    return compile(source, "<rule>", "eval")


def evaluate(source: Source, values: Mapping[str, Any]) -> Any:
    """The value of an expression. `engine.values.environment` gives the values of a call."""
    return eval(_code(source), GLOBALS, values)


@cache
def function(body: str, inputs: tuple[str, ...], scalars: tuple[str, ...] = ()) -> Callable[[Mapping[str, Any]], Any]:
    """Compile statements into a function of a mapping, from which they read their names."""
    used = names_in(body)
    lines = [f"{name} = values[{name!r}]" for name in inputs if name in used]
    lines += [f"{name} = values.get({name!r}, UNKNOWN)" for name in scalars if name in used]
    lines += ["facts = values.get('facts', ())"] * ("facts" in used)
    scope: dict[str, Any] = {}
    exec("def rule(values):\n " + "\n ".join([*lines, *body.splitlines()]), GLOBALS, scope)
    compiled: Callable[[Mapping[str, Any]], Any] = scope["rule"]
    return compiled
