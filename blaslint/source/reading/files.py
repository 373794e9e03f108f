"""A source file as it was saved, and the places in it that reports point to."""

from __future__ import annotations

import io
import json
import re
from bisect import bisect_right
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from blaslint.report.item import Mark
from blaslint.source import SourceError

MAX_BYTES = 16 << 20
WORD = re.compile(r"(?<![\w'\\])[A-Za-z_]\w*", re.ASCII)
_NOT_CODE = re.compile(
    r"""//(?:[^\n\\]++|\\\n?)*+ | /\*.*?(?:\*/|\Z) | \\[ \t]*\n | '(?:\\.|")'
      | "(?<=R")([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z) | "(?:[^"\\\n]++|\\.)*+"?""",
    re.VERBOSE | re.DOTALL,
)
_IGNORE = re.compile(r"(?://|/\*)[ \t]*blaslint:[ \t]*ignore(?:[ \t]*\[([^\]\n]*)\]|(?![\w\[-]))", re.IGNORECASE)


class File:
    def __init__(self, path: Path, data: bytes | None = None) -> None:
        if data is None:
            with path.open("rb") as stream:
                data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise SourceError(f"the file is larger than {MAX_BYTES >> 20} MiB, the limit for source")
        self.path, self.folder = path, str(path.parent)
        self.text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace").read()

    @cached_property
    def code(self) -> str:
        """The text, at the same offsets, with blanks for comments, line splices and the insides of strings."""
        return _NOT_CODE.sub(_blank, self.text)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text) + 1]

    def line(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def ignored(self, start: int, end: int) -> set[str]:
        """The rules that comments switch off on the lines of a stretch, or alone on the line above. `*` is all."""
        first, last = self.line(start), self.line(end)
        above = self._starts[max(first - 2, 0)]
        begin = self._starts[first - 1] if self.code[above : self._starts[first - 1]].strip() else above
        comments = _IGNORE.finditer(self.text, begin, self._starts[last])
        return {rule for comment in comments for rule in re.findall(r"[^\s,]+", (comment[1] or "*").lower())}

    def mark(self, start: int, end: int, label: str) -> Mark:
        line = self.line(start)
        begin, stop = self._starts[line - 1], self._starts[line] - 1
        return Mark(str(self.path), line, start - begin + 1, min(end, stop) - start, self.text[begin:stop], label)


class Span(NamedTuple):
    file: File
    start: int
    end: int

    def mark(self, label: str = "") -> Mark:
        return self.file.mark(self.start, self.end, label)


def _blank(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] == '"' and len(text) > 2:
        return '"' + " " * (len(text) - 2) + '"'
    return text if text[0] in "'\"" else " " * len(text)
