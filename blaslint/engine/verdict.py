"""What the engine says of a call: how it breaks the contract, and what the library will do with it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from blaslint.catalog.model import Outcome, Severity


class Finding(NamedTuple):
    rule: str
    severity: Severity
    param: str
    message: str
    """One line, with the parameter and its value."""
    reason: str
    fix: str
    changes: Mapping[str, Any] | None = None
    """The fix as new argument values, where it can be put that way."""


class Prediction(NamedTuple):
    outcome: Outcome
    library: str
    """The version that this was confirmed on."""
    status: int | None = None
    parameter: int | None = None
    printed: str | None = None
    info: int | None = None


class Verdict(NamedTuple):
    findings: tuple[Finding, ...]
    prediction: Prediction

    @property
    def ok(self) -> bool:
        """No error and no warning."""
        return not self.findings or all(finding.severity == "note" for finding in self.findings)
