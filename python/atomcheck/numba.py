"""Checks Numba device functions. They are compiled to PTX, which takes no GPU."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy
from numba import cuda, from_dtype

from ._commands import run
from ._options import Options
from ._report import Report

if TYPE_CHECKING:
    from numpy.typing import DTypeLike
    from typing_extensions import Unpack

Update = Callable[..., Any]

_SYMBOL = "numba_subject"


def _format_of(dtype: numpy.dtype[Any]) -> str:
    if dtype.kind == "b":
        return "bool"
    if dtype.kind == "c":
        return f"f{4 * dtype.itemsize}x2"
    if dtype.kind not in "iuf":
        raise TypeError(f"a cell holds a number, and {dtype} is none")
    return f"{dtype.kind}{8 * dtype.itemsize}"


def _capability_of(arch: object) -> tuple[int, int]:
    match = re.fullmatch(r"(?:sm_)?(\d+)\.?(\d)", str(arch))
    if not match:
        raise ValueError(f"arch takes one target, such as 'sm_86', not {arch!r}")
    return int(match[1]), int(match[2])


def _run(command: str, update: Update, dtype: DTypeLike, options: Options) -> Report:
    update = getattr(update, "py_func", update)
    cell = numpy.dtype(dtype)
    cell_format = _format_of(cell)
    value = from_dtype(cell)
    operands = ["{expected}", "{value}"] if options.get("op") == "cas" else ["{value}"]
    ptx, result = cuda.compile_ptx(
        update,
        (value[::1], from_dtype(numpy.dtype("int64")), *[value] * len(operands)),
        device=True,
        abi="c",
        abi_info={"abi_name": _SYMBOL},
        lineinfo=True,
        cc=_capability_of(options.pop("arch", "sm_86")),
    )
    # Saved cases name this file, so it stays with them.
    folder = Path(options.get("save", "atomcheck-cases"))
    folder.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"\W", "", update.__name__)
    file = folder / f"{stem}-{hashlib.sha256(ptx.encode()).hexdigest()[:12]}.ptx"
    file.write_text(ptx, encoding="utf-8")

    # An array is its owner, parent, size, item size, data, shape and stride.
    array = f"0, 0, {{count}}, {cell.itemsize}, {{base}}, {{count}}, {cell.itemsize}"
    subject: Options = {
        "name": f"{update.__name__}<{cell.name}>",
        "call": f"{_SYMBOL}({array}, {{index}}, {', '.join(operands)})",
        "format": cell_format,
    }
    if str(result) == "none":
        subject["returns"] = "none"
    elif str(result) == "bool" and options.get("op") == "cas":
        subject["returns"] = "success"
    elif result != value and options.get("returns") != "none":
        raise TypeError(
            f"{update.__name__} returns {result}, but the cell holds {value}; "
            "convert the result, or pass returns='none'"
        )
    return run(command, [file], subject | options)


def check(update: Update, dtype: DTypeLike, **options: Unpack[Options]) -> Report:
    """`update(a, i, v)` updates `a[i]`, and returns its old value or nothing.

    For op="cas" it is `update(a, i, expected, v)`. The options are those of atomcheck.check.
    """
    return _run("check", update, dtype, options)


def prove(update: Update, dtype: DTypeLike, **options: Unpack[Options]) -> Report:
    """Like check, for all inputs and schedules."""
    return _run("prove", update, dtype, options)
