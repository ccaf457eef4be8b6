"""Checks and proves CUDA atomics. A thin layer over the atomcheck program and its JSON reports."""

from ._commands import check, prove, scan
from ._options import Options
from ._program import get_cmake_dir, get_include
from ._report import Finding, Report, Verdict

__all__ = [
    "Finding",
    "Options",
    "Report",
    "Verdict",
    "check",
    "get_cmake_dir",
    "get_include",
    "prove",
    "scan",
]
