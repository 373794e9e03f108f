"""The calls in one spec file or log."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import PurePath
from typing import Any, TextIO

from blaslint import catalog
from blaslint.readers import documents
from blaslint.readers.documents import Record
from blaslint.readers.entry import Entry, Problem, ReadError, read_entry
from blaslint.readers.spec import SpecError
from blaslint.readers.text import STDIN, open_text, read_all, read_lines

FORMATS = {".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl", ".yaml": "yaml", ".yml": "yaml", ".toml": "toml"}
MAX_DOCUMENT = 64 << 20
SUFFIXES = frozenset({*FORMATS, ".log"})

_LOG_LINE = re.compile(r"cuBLAS \(v[\d.]+\) function |\]\[cublasLt\]\[")
_JSON_CALL_LINE = re.compile(r'(?=.*"routine")\{.*\}$', re.IGNORECASE)
_OPENS_A_DOCUMENT = re.compile(r'[\[{]$|\[\s*\{|\{\s*"(?:calls|\$schema)"|-[- ]|\w+:$', re.IGNORECASE)
_JSON_START = re.compile(r'[\s\[]*\{\s*"|\s*\[\s*\]')
_TOML_LINE = re.compile(r"^[ \t]*(?:\[\[calls|(?:routine|calls)[ \t]*=)", re.IGNORECASE | re.MULTILINE)
_ROUTINE_KEY = re.compile(r"""\broutine["']?\s*[:=]""", re.IGNORECASE)
_CALLS_KEY = re.compile(r"^(?:calls *[:=]|\[\[calls)", re.IGNORECASE | re.MULTILINE)
_PASTED = {
    "```": "a Markdown fence",
    "\N{NO-BREAK SPACE}": "a no-break space",
    "\N{LEFT DOUBLE QUOTATION MARK}": "curly quotes",
}
_GLANCE = 1 << 20


def suffix(path: str) -> str:
    """`.jsonl` for `calls.JSONL.gz`. Only specs and logs can be packed."""
    name = PurePath(path.lower())
    inner = PurePath(name.stem).suffix
    return inner if name.suffix == ".gz" and inner in SUFFIXES else name.suffix


def read_file(path: str, target: str | None = None, name: str | None = None) -> Iterator[Entry | Problem]:
    """The calls of a file, or of standard input for `-`. Where the name does not give the format, the text does."""
    name = "<stdin>" if (name or path) == STDIN else name or path
    text = ""
    try:
        with open_text(path) as stream:
            format, lines = _open(stream, name)
            if format == "log":
                from blaslint.readers.log import read_log

                yield from read_log(lines, name)
            elif format == "jsonl":
                yield from _entries(documents.read_json_lines(lines), [], name, target)
            else:
                text = "".join(lines)
                yield from _entries(_records(format, text), text.split("\n"), name, target)
    except ReadError as error:
        yield Problem(name, error.line, str(error) + _pasting_damage(text))
    except OSError as error:
        yield Problem(name, None, error.strerror or str(error))


def _pasting_damage(text: str) -> str:
    return "".join(f". The text holds {what}" for mark, what in _PASTED.items() if mark in text)


def holds_calls(path: str) -> bool:
    """Whether a file that nobody named is a log or a spec, well-formed or not. Its first megabyte decides."""
    start = ""
    try:
        with open_text(path) as stream:
            start = stream.read(_GLANCE)
            if suffix(path) not in FORMATS:
                return bool(_LOG_LINE.search(start))
            if not _ROUTINE_KEY.search(start):
                return False
            format = FORMATS[suffix(path)]
            lines = format == "jsonl"
            records = (
                documents.read_json_lines(start.split("\n"))
                if lines
                else _records(format, start + read_all(stream, MAX_DOCUMENT))
            )
            return any(_is_call(data, start) for _, data in islice(records, 100))
    except ReadError as error:
        return _is_call(error, start)
    except OSError:
        return True


def _is_call(data: Any, text: str) -> bool:
    if isinstance(data, ReadError):
        return "args" in text
    keys = {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {}
    if "routine" not in keys or "findings" in keys:
        return False
    try:
        return bool(catalog.find(str(keys["routine"])))
    except catalog.UnknownRoutine:
        return isinstance(keys.get("args"), dict)


def _open(stream: TextIO, path: str) -> tuple[str, Iterable[str]]:
    """The format, and the text in pieces: lines, for the formats that are streamed."""
    format = FORMATS.get(suffix(path))
    if format not in (None, "jsonl"):
        return str(format), [read_all(stream, MAX_DOCUMENT)]
    lines = read_lines(stream)
    head: list[str] = []
    size, nested = 0, False
    for line in lines:
        head.append(line)
        size += len(line)
        start = line.strip()
        nested = nested or bool(_OPENS_A_DOCUMENT.match(start))
        if not nested and start and (format or _JSON_CALL_LINE.match(start)):
            return "jsonl", chain(head, lines)
        if _LOG_LINE.search(line):
            return "log", chain(head, lines)
        if size > MAX_DOCUMENT:
            raise ReadError(f"too large: the limit is {MAX_DOCUMENT >> 20} MiB, but for logs and JSON Lines")
    text = "".join(head)
    if format or _JSON_START.match(text):
        return "json", [text]
    if text.strip() and not _ROUTINE_KEY.search(text) and not _CALLS_KEY.search(text):
        hint = " For an error message, use `blaslint explain`." * ("On entry to" in text or "CUBLAS_STATUS" in text)
        raise ReadError(f"neither a call spec, which has a `routine`, nor a CUBLAS_LOGINFO_DBG log.{hint}")
    return "toml" if _TOML_LINE.search(text) else "yaml", [text]


def _records(format: str, text: str) -> Iterator[Record]:
    if not text.strip():
        raise ReadError("empty: it holds no call")
    if format == "yaml":
        from blaslint.readers.yaml_document import read_yaml

        return read_yaml(text)
    return documents.read_json(text) if format == "json" else documents.read_toml(text)


def _entries(records: Iterable[Record], lines: list[str], path: str, target: str | None) -> Iterator[Entry | Problem]:
    for line, data in records:
        if isinstance(data, ReadError):
            yield Problem(path, data.line or line, str(data))
            continue
        try:
            yield read_entry(data, target, path, line)
        except SpecError as error:
            yield Problem(path, _line_of(error.place, lines, line), str(error))


def _line_of(place: Iterable[object], lines: list[str], first: int) -> int:
    """The line of the innermost key of `place` that is written out in the call which starts at `first`."""
    found = first
    for key in (key for key in place if isinstance(key, str)):
        pattern = re.compile(rf"""^[^#]*(?<![\w-]){re.escape(key[:80])}["']?\s*[:=\].]""", re.IGNORECASE)
        nearby = range(found, min(found + 100, len(lines) + 1))
        found = next((number for number in nearby if pattern.match(lines[number - 1][:1000])), found)
    return found
