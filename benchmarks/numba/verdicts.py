"""Prints the verdicts of each of Numba's atomics, for the table in docs/libraries.md."""

import tempfile
from collections.abc import Callable, Sequence

import atomcheck.numba
from numba import cuda

UNSIGNED = ("uint32", "uint64")
INTEGERS = ("int32", "int64", *UNSIGNED)
NUMBERS = (*INTEGERS, "float32", "float64")
ATOMICS: Sequence[tuple[str, str, Sequence[str], Callable[..., object]]] = (
    ("add", "add", NUMBERS, lambda a, i, v: cuda.atomic.add(a, i, v)),
    ("sub", "sub", NUMBERS, lambda a, i, v: cuda.atomic.sub(a, i, v)),
    ("min", "min", NUMBERS, lambda a, i, v: cuda.atomic.min(a, i, v)),
    ("max", "max", NUMBERS, lambda a, i, v: cuda.atomic.max(a, i, v)),
    ("nanmin", "min", NUMBERS, lambda a, i, v: cuda.atomic.nanmin(a, i, v)),
    ("nanmax", "max", NUMBERS, lambda a, i, v: cuda.atomic.nanmax(a, i, v)),
    ("and_", "and", INTEGERS, lambda a, i, v: cuda.atomic.and_(a, i, v)),
    ("or_", "or", INTEGERS, lambda a, i, v: cuda.atomic.or_(a, i, v)),
    ("xor", "xor", INTEGERS, lambda a, i, v: cuda.atomic.xor(a, i, v)),
    ("exch", "exch", INTEGERS, lambda a, i, v: cuda.atomic.exch(a, i, v)),
    ("inc", "inc", UNSIGNED, lambda a, i, v: cuda.atomic.inc(a, i, v)),
    ("dec", "dec", UNSIGNED, lambda a, i, v: cuda.atomic.dec(a, i, v)),
    ("cas", "cas", INTEGERS, lambda a, i, e, v: cuda.atomic.cas(a, i, e, v)),
    (
        "compare_and_swap",
        "cas",
        INTEGERS,
        lambda a, i, e, v: cuda.atomic.compare_and_swap(a[i:], e, v),
    ),
)


def main() -> None:
    with tempfile.TemporaryDirectory() as cases:
        for name, op, dtypes, update in ATOMICS:
            for dtype in dtypes:
                checked = atomcheck.numba.check(update, dtype, op=op, save=cases, seed=1)
                proved = atomcheck.numba.prove(update, dtype, op=op, save=cases, seed=1)
                kinds = sorted({finding.kind for finding in checked.findings})
                print(name, dtype, checked.verdict, proved.verdict, *kinds, flush=True)


if __name__ == "__main__":
    main()
