"""What a command found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["pass", "fail", "error", "inconclusive"]


@dataclass(frozen=True)
class Finding:
    subject: str
    arch: str
    kind: str
    severity: Literal["fault", "caveat"]
    message: str
    likely_cause: str
    accepted: bool  # allowed or expected, so it does not fail the run
    case_file: str  # for `atomcheck replay`; empty if none was saved


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    text: str = field(repr=False)  # as the command prints it
    data: Mapping[str, Any] = field(repr=False)  # the JSON report; empty after a bad option

    @property
    def findings(self) -> list[Finding]:
        return [
            Finding(
                subject=result["subject"],
                arch=result["arch"],
                kind=finding["kind"],
                severity=finding["severity"],
                message=finding["message"],
                likely_cause=finding.get("likely_cause", ""),
                accepted=finding.get("accepted", False),
                case_file=finding.get("case", ""),
            )
            for result in self.data.get("results", [])
            for finding in result["findings"]
        ]

    def assert_passes(self) -> None:
        """Raises AssertionError for every verdict but a pass, an inconclusive one too."""
        __tracebackhide__ = True
        if self.verdict != "pass":
            raise AssertionError(f"atomcheck's verdict is {self.verdict}:\n{self.text}")

    def __str__(self) -> str:
        return self.text
