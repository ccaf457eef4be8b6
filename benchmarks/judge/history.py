#!/usr/bin/env python3
"""Times `atomcheck history` on two generated traces, for each of the programs that are given."""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MASK = 2**32 - 1


def write_trace(path: Path, calls: int, threads: int, operand_for: Callable[[int], int]) -> int:
    """Each call overlaps those of about half the other threads. Returns the final value."""
    value = 0
    lines: list[list[str]] = [[] for _ in range(threads)]
    for step in range(calls):
        operand = operand_for(value)
        call = {
            "thread": step % threads,
            "op": "add",
            "operand": hex(operand),
            "returned": hex(value),
            "start": threads + step - random.randrange(threads // 2),
            "end": threads + step + random.randrange(threads // 2),
        }
        lines[step % threads].append(json.dumps(call) + "\n")
        value = (value + operand) & MASK
    path.write_text("".join(line for own in lines for line in own))
    return value


def least_time(command: list[str]) -> str:
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        code = subprocess.run(command, capture_output=True, check=False).returncode
        seconds.append(time.perf_counter() - start)
    return f"{min(seconds):.2f} s" if code == 0 else f"exit {code}"


def main(programs: list[str]) -> None:
    traces: list[tuple[str, int, int, Callable[[int], int]]] = [
        ("a sum", 1_000_000, 1024, lambda _: random.randint(1, 100)),
        ("a counter", 100_000, 64, lambda value: random.choice([1, MASK]) if value else 1),
    ]
    random.seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "trace.jsonl")
        for name, calls, threads, operand_for in traces:
            final = write_trace(path, calls, threads, operand_for)
            options = ["--format", "u32", "--initial", "0x0", "--final", hex(final)]
            times = [least_time([program, "history", str(path), *options]) for program in programs]
            print(f"| {name}, {calls:,} calls | {' | '.join(times)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
