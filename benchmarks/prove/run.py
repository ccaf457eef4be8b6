#!/usr/bin/env python3
"""Times the proof of each thread-level function against compiling its probe alone.

A first run with an empty cache compiles and proves, and a second only proves. Times are CPU
seconds, for one target and both memory spaces.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

MANIFEST = Path(__file__).resolve().parents[2] / "atomics/atomics.toml"


@dataclass(frozen=True)
class Timing:
    name: str
    proof: float
    compile: float
    megabytes: float


def thread_level_names(program: Path, only: str) -> list[str]:
    with tempfile.NamedTemporaryFile() as listing:
        command = [str(program), "list", str(MANIFEST), "--only", only, "--json", listing.name]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return [each["name"] for each in json.loads(Path(listing.name).read_text())["subjects"]]


def prove(program: Path, name: str, arch: str, cache: str) -> tuple[float, float]:
    child = subprocess.Popen(
        [program, "prove", MANIFEST, "--subject", name, "--arch", arch],
        env=os.environ | {"ATOMCHECK_CACHE": cache},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{name} is not proved for {arch}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def time_proof(program: Path, name: str, arch: str) -> Timing:
    with tempfile.TemporaryDirectory() as cache:
        both, _ = prove(program, name, arch, cache)
        proof, megabytes = prove(program, name, arch, cache)
    return Timing(f"{name}, {arch}", proof, both - proof, megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the atomcheck binary")
    parser.add_argument("--only", default="thread *", help="a pattern for the functions' names")
    parser.add_argument("--every", type=int, default=1, help="time one function in so many")
    parser.add_argument("--arch", default="sm_90", help="the target")
    arguments = parser.parse_args()

    names = thread_level_names(arguments.program, arguments.only)[:: arguments.every]
    timings = [time_proof(arguments.program, name, arguments.arch) for name in names]
    median = statistics.median_low(timing.proof for timing in timings)
    print("| | Function | Proof | Compile | Ratio |\n|---|---|---|---|---|")
    for label, timing in (
        ("Median", next(timing for timing in timings if timing.proof == median)),
        ("Slowest", max(timings, key=lambda timing: timing.proof)),
    ):
        print(
            f"| {label} | `{timing.name}` | {timing.proof:.2f} s | {timing.compile:.2f} s "
            f"| {timing.proof / timing.compile:.2f} |"
        )
    print(f"\n{len(timings)} proofs, in at most {max(t.megabytes for t in timings):.0f} MB")


if __name__ == "__main__":
    main()
