"""Reads the benchmark's measurements and answers questions about them."""

import csv
from dataclasses import dataclass
from pathlib import Path

OURS = "atomcheck::"
THREAD = "atomcheck::fetch"
WARP = "atomcheck::warp::fetch"
WARP_REDUCE = "atomcheck::warp::reduce"
BLOCK_FETCH = "atomcheck::block::fetch"
BLOCK = "atomcheck::block::reduce"
NATIVE = "CUDA's own"
GROUPS = "cooperative groups"
TEXTBOOK = "textbook CAS loop"


@dataclass(frozen=True)
class Case:
    format: str
    op: str
    shape: str


@dataclass(frozen=True)
class Measurement:
    exact: bool
    correct: bool
    milliseconds: float


@dataclass(frozen=True)
class Results:
    card: str
    cases: dict[Case, dict[str, Measurement]]

    def shapes(self) -> list[str]:
        return list(dict.fromkeys(case.shape for case in self.cases))

    def time(self, case: Case, contender: str) -> float:
        return self.cases[case][contender].milliseconds

    def fastest_exact_peer(self, case: Case) -> float:
        return min(
            measurement.milliseconds
            for contender, measurement in self.cases[case].items()
            if measurement.exact and not contender.startswith(OURS)
        )

    def limit(self, shape: str) -> float:
        """The time of the native integer add."""
        return self.time(Case("i32", "add", shape), NATIVE)


def read_results(path: Path) -> Results:
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    cases: dict[Case, dict[str, Measurement]] = {}
    for row in rows:
        contenders = cases.setdefault(Case(row["format"], row["op"], row["shape"]), {})
        contenders[row["contender"]] = Measurement(
            row["exact"] == "1", row["correct"] == "1", float(row["milliseconds"])
        )
    return Results(rows[0]["card"], cases)
