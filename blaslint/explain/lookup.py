"""From what a user typed or pasted to its explanations."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache

from blaslint import catalog
from blaslint.explain import topics
from blaslint.explain.topics import Explanation
from blaslint.readers.messages import IllegalValue, Status, read_messages
from blaslint.readers.rule_names import rule_ids

SHORT = 2000
"""Text of up to so many characters can also be a name, or one message broken over several lines."""


class Unexplained(Exception):
    """The text holds nothing that blaslint knows."""


def explain(lines: Iterable[str], target: str | None = None) -> Iterator[Explanation]:
    """One explanation for each message in the lines, or else of the name that they hold."""
    start, found = "", False
    for line in lines:
        start += line if len(start) <= SHORT else ""
        for message in read_messages(line):
            found = True
            yield _of_message(message)
    if found:
        return
    if len(start) > SHORT or not start.strip():
        raise Unexplained("no BLAS error message or status was found in the text")
    text = " ".join(start.split())
    yield from [_of_message(message) for message in read_messages(text)] or [_of_name(text, target)]


@lru_cache(maxsize=1024)
def _of_message(message: IllegalValue | Status) -> Explanation:
    return topics.of_status(message) if isinstance(message, Status) else topics.of_illegal_value(message)


def _of_name(text: str, target: str | None) -> Explanation:
    word = re.sub(r"^(?:(?:cublas|cuda|status|error|code)[ :=]+)+", "", text.lower()).strip("`'\"().")
    if (rule := re.sub(r"^\w+\[|\]:?$", "", word).replace("_", "-").replace(" ", "-")) in rule_ids():
        return topics.of_rule(rule)
    for name, entry in topics.statuses().items():
        if word in (str(entry["number"]), name.lower(), name.lower().removeprefix("cublas_status_")):
            return topics.of_status(Status(text, name))
    if word.lstrip("-").isdigit():
        raise Unexplained(f"{word[:20]} is not a cuBLAS status")
    if not re.fullmatch(r"[\w-]{1,64}", word):
        raise Unexplained("no BLAS error message or status was found in the text")
    try:
        return topics.of_routine(catalog.find(word, default_target=target))
    except catalog.UnknownRoutine:
        routines = list(catalog.routines(target or "cublas"))
    if family := [
        each
        for each in routines
        if re.fullmatch(
            rf"(?:cublas|cblas_)?(?:i?[sdczh]|hs[hs]|ts[st]|sc|dz)?{word}(?:(?:strided|grouped)?batched)?(?:ex)?_?",
            each.name.lower(),
        )
    ]:
        return topics.of_family(word, family)
    names = [*rule_ids(), *topics.statuses(), *(routine.name for routine in routines)]
    near = get_close_matches(
        word.removeprefix("cublas"), spellings := {name.lower().removeprefix("cublas"): name for name in names}, 1, 0.75
    )
    hint = f"did you mean {spellings[near[0]]}?" if near else "it knows BLAS and cuBLAS, but not LAPACK"
    raise Unexplained(f"blaslint does not know a rule, status or routine {text!r}; {hint}")
