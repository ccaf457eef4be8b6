#!/usr/bin/env python3
"""Measures whole atomcheck commands, each beside its baseline.

latency     a default check against compiling its probe, with nothing cached
throughput  calls generated, run and judged each second, on one core and on all
memory      the resident memory of a 20-minute fuzz of every specimen, minute by minute
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LATENCY_SPECIMENS = ["half_add_as_integer", "half_max_word_cas", "add_guessing_zero"]
REPEATS = 3
FUZZ_MINUTES = 20


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float
    calls: int
    device: str


def measure(program: Path, arguments: list[str]) -> Measurement:
    """Runs one command with an empty cache. Memory is that of its largest process."""
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        start = time.perf_counter()
        child = subprocess.Popen(
            [program, *arguments, "--json", report],
            env=os.environ | {"ATOMCHECK_CACHE": scratch},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"this did not pass: {program} {' '.join(arguments)}")
        results = json.loads(report.read_text())["results"]
    calls = sum(result["operations"] for result in results)
    return Measurement(seconds, usage.ru_maxrss / 1024, calls, results[0]["device"])


def median_of(program: Path, arguments: list[str]) -> Measurement:
    runs = [measure(program, arguments) for _ in range(REPEATS)]
    middle = statistics.median_low(run.seconds for run in runs)
    return next(run for run in runs if run.seconds == middle)


def latency(program: Path, extra: list[str]) -> None:
    print("| Specimen | compile | check | Ratio | Peak memory |\n|---|---|---|---|---|")
    for name in LATENCY_SPECIMENS:
        subject = [str(ROOT / "properties/specimens" / f"{name}.cuh"), *extra]
        compiled = median_of(program, ["compile", *subject])
        checked = median_of(program, ["check", *subject, "--engine", "sim"])
        print(
            f"| `{name}` | {compiled.seconds:.2f} s | {checked.seconds:.2f} s "
            f"| {checked.seconds / compiled.seconds:.1f} | {checked.megabytes:.0f} MB |"
        )


def throughput(program: Path, extra: list[str]) -> None:
    print(
        "| Engine | Subjects | Cores | Calls | Time | Calls a second |\n|---|---|---|---|---|---|"
    )
    common = ["check", str(ROOT / "benchmarks/campaign/throughput.toml"), "--cases", "100"]
    for cores, pattern in [(1, "add<float>"), (len(os.sched_getaffinity(0)), "*")]:
        run = measure(program, [*common, "--jobs", str(cores), "--only", pattern, *extra])
        print(
            f"| {run.device} | `{pattern}` | {cores} | {run.calls / 1e6:.0f}M "
            f"| {run.seconds:.1f} s | {run.calls / run.seconds / 1e6:.1f}M |"
        )


def memory(program: Path, extra: list[str]) -> None:
    print("| Minute | Resident memory |\n|---|---|")
    specimens = sorted((ROOT / "properties/specimens").glob("*.cuh"))
    with tempfile.TemporaryDirectory() as corpus:
        fuzz = ["fuzz", *map(str, specimens), "--time", f"{FUZZ_MINUTES}m5s", "--corpus", corpus]
        child = subprocess.Popen([program, *fuzz, *extra], stdout=subprocess.DEVNULL)
        for minute in range(1, FUZZ_MINUTES + 1):
            time.sleep(60)
            pages = int(Path(f"/proc/{child.pid}/statm").read_text().split()[1])
            print(f"| {minute} | {pages * os.sysconf('SC_PAGESIZE') / 2**20:.0f} MB |", flush=True)
        if child.wait() != 0:
            sys.exit("the specimens did not get their verdicts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to atomcheck.")
    benchmarks = {"latency": latency, "throughput": throughput, "memory": memory}
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/atomcheck")
    options, extra = parser.parse_known_args()
    benchmarks[options.benchmark](options.program, extra)


if __name__ == "__main__":
    main()
