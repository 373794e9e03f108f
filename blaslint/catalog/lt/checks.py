"""A cuBLASLt routine's constraints, and the library's answers, which come from one list of checks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from blaslint.catalog import constraints, files, flag_rules
from blaslint.catalog.files import RuleError, Table
from blaslint.catalog.lt.language import Language
from blaslint.catalog.lt.tables import expanded, rules
from blaslint.catalog.model import Answer, Constraint, Param, Source

_KEYS = frozenset(("when", "gives", "rule", "param", "message", "reason", "fix", "repair", "severity"))
_VERDICT = re.compile(r"\b(?!(?:and|or|in|facts|True)\b)\w+\b(?![\w ]*' in facts)")
"""A word that checks give, and not one of Python's or of a fact."""


def build(
    routine: Table, params: tuple[Param, ...], language: Language
) -> tuple[tuple[Constraint, ...], tuple[Answer, ...]]:
    described = language.source("described")
    found = list(_by_kind(params))
    gives: dict[str, list[Source]] = defaultdict(list)
    gives["unconfirmed"] = [f"not {described}", *(each.broken for each in found if each.rule == "invalid-flag")]
    for check in expanded((check for group in routine["groups"] for check in rules()[group]), routine):
        files.refuse_unknown(check, _KEYS, f"rules/lt, {check['when']}")
        broken = language.source(check["when"])
        if "gives" in check:
            gives[check["gives"]].append(broken)
        if "rule" in check:
            found.append(_constraint(check, broken, language))
    if unknown := gives.keys() - {word for step in rules()["answers"] for word in _VERDICT.findall(step["when"])}:
        raise RuleError(f"rules/lt: no answer uses {', '.join(unknown)}")
    answers = tuple(Answer(**step | {"when": _spelled_out(step["when"], gives)}) for step in rules()["answers"])
    guarded = (replace(each, broken=f"({each.broken}) and {described}") for each in found)
    return (*(_missing(name, language) for name in routine.get("required", ())), *guarded), answers


def _by_kind(params: tuple[Param, ...]) -> Iterator[Constraint]:
    for param in params:
        if param.enum and param.legal:
            yield flag_rules.constraint(param.name, param.enum, param.legal)
        elif param.kind in ("size", "count", "ld", "stride"):
            yield constraints.too_wide(param.name, param.ctype, "v2")


def _constraint(check: Table, broken: Source, language: Language) -> Constraint:
    param, repair = check["param"], check.get("repair")
    fix = check.get("fix") or f"{param} = {{{language.shown(param, repair or '')}}}"
    texts = (language.text(text) for text in (check["message"], check["reason"], fix))
    message, reason, fix = texts
    severity = check.get("severity", "error")
    return Constraint(check["rule"], param, broken, message, reason, fix, repair and language.source(repair), severity)


def _missing(name: str, language: Language) -> Constraint:
    fix = f"create {name}, and check the status of the call that creates it"
    return Constraint(
        "null-pointer", name, language.source(f"null({name})"), f"{name} is NULL", "The call needs it.", fix
    )


def _spelled_out(when: str, gives: dict[str, list[Source]]) -> Source:
    return _VERDICT.sub(lambda word: f"({' or '.join(f'({each})' for each in gives[word[0]]) or False})", when)
