"""Runs the program's commands."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ._options import File, Options, arguments_for
from ._program import PROGRAM
from ._report import Report, Verdict

if TYPE_CHECKING:
    from typing_extensions import Unpack

_VERDICTS: dict[int, Verdict] = {0: "pass", 1: "fail", 3: "inconclusive"}


def run(command: str, files: Sequence[File], options: Options) -> Report:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"{command}() has no option {min(unknown)!r}")
    flags = options.get("flags", ())
    if isinstance(flags, str):
        raise TypeError("flags takes a list, with one word in each item")
    names = [os.fspath(file) for file in files]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(options.get("json", Path(folder, "report.json")))
        finished = subprocess.run(
            [
                PROGRAM,
                command,
                *("./" + name if name.startswith("-") else name for name in names),
                *arguments_for({**options, "json": report, "flags": None}),
                *(["--", *flags] if flags else []),
            ],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        verdict = _VERDICTS.get(finished.returncode, "error")
        try:
            data = json.loads(report.read_bytes())
        except (OSError, ValueError):
            verdict, data = "error", {}
    # Standard error is mostly progress.
    return Report(verdict, finished.stdout + (finished.stderr if verdict == "error" else ""), data)


def check(*files: File, **options: Unpack[Options]) -> Report:
    """Searches for an input that breaks the atomics of a header, a PTX file or manifests."""
    return run("check", files, options)


def prove(*files: File, **options: Unpack[Options]) -> Report:
    """Proves the same subjects for all inputs and schedules. The verdict of a proof is "pass"."""
    return run("prove", files, options)


def scan(*paths: File, **options: Unpack[Options]) -> Report:
    """Finds the atomics in files and folders, and checks them."""
    return run("scan", paths, options)
