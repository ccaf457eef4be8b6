#!/usr/bin/env python3
"""Profiles one case of the benchmark with Nsight Compute, and prints a row for each contender."""

import argparse
import csv
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tables import print_table

GLOBAL_REQUESTS = "l1tex__t_requests_pipe_lsu_mem_global_op"

# Each column is the sum of its metrics, over the whole launch.
COLUMNS = {
    "Cycles": ["sm__cycles_elapsed.max"],
    "Warp instructions": ["smsp__inst_executed.sum"],
    "Issue slots used, %": ["smsp__issue_active.avg.pct_of_peak_sustained_active"],
    "Global loads": [f"{GLOBAL_REQUESTS}_ld.sum"],
    "Global atomics": [f"{GLOBAL_REQUESTS}_atom.sum", f"{GLOBAL_REQUESTS}_red.sum"],
    "Shared atomics": ["smsp__inst_executed_op_shared_atom.sum"],
    "Cycles awaiting memory": ["smsp__warps_issue_stalled_long_scoreboard.sum"],
    "Cycles awaiting arithmetic": [
        "smsp__warps_issue_stalled_wait.sum",
        "smsp__warps_issue_stalled_short_scoreboard.sum",
        "smsp__warps_issue_stalled_math_pipe_throttle.sum",
    ],
}


def profile(program: Path, shape: str, op: str, contenders: str) -> list[dict[str, str]]:
    """A contender's second launch is its first on the timed operands."""
    metrics = ",".join(metric for column in COLUMNS.values() for metric in column)
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log.csv")
        ncu = ["ncu", "--csv", "--page", "raw", "--print-units", "base", "--metrics", metrics]
        ncu += ["--clock-control", "none", "--cache-control", "none", "--log-file", str(log)]
        ncu += ["--kernel-name-base", "demangled"]
        ncu += ["--kernel-id", f"::regex:make_.*calls<({contenders})<:2"]
        command = [*ncu, str(program), str(Path(scratch, "lock")), shape, op]
        finished = subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        lines = log.read_text().splitlines()
    launches = [row for row in csv.DictReader(x for x in lines if x.startswith('"')) if row["ID"]]
    if finished.returncode != 0 or not launches:
        sys.exit("\n".join([f"nothing was profiled for {op} on '{shape}':", *lines]))
    return launches


def row_of(launch: dict[str, str]) -> list[str]:
    contender = re.split("[<>]", launch["Kernel Name"])[1]
    sums = (
        sum(float(launch[metric].replace(",", "")) for metric in metrics)
        for metrics in COLUMNS.values()
    )
    return [contender, *(f"{total:,.0f}" for total in sums)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="one of OUTPUT_DIR/programs, after run.sh")
    parser.add_argument("shape", help="such as 'runs of 100'")
    parser.add_argument("op", choices=["add", "mul", "min", "max"])
    parser.add_argument("contenders", nargs="+", help="their names in contenders.cuh")
    options = parser.parse_args()
    launches = profile(options.program, options.shape, options.op, "|".join(options.contenders))
    print_table(["Contender", *COLUMNS], [row_of(launch) for launch in launches])


if __name__ == "__main__":
    main()
