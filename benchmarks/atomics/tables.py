"""Prints all times, then the speed-ups, as Markdown. Exits 1 if a contender's result was wrong."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from results import (
    BLOCK,
    BLOCK_FETCH,
    GROUPS,
    NATIVE,
    OURS,
    TEXTBOOK,
    THREAD,
    WARP,
    WARP_REDUCE,
    Case,
    Measurement,
    Results,
    read_results,
)

FORMATS = ("f16", "bf16", "f32", "f64", "i8")
OPS = ("add", "mul", "min", "max")


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    for row in (header, ["-" * width for width in widths], *rows):
        print("|", " | ".join(text.ljust(width) for text, width in zip(row, widths)), "|")
    print()


def describe(measurement: Measurement | None) -> str:
    if measurement is None:
        return ""
    return f"{measurement.milliseconds:.3g}" + ("" if measurement.correct else " WRONG")


def time_rows(results: Results) -> Iterator[list[str]]:
    rows = dict.fromkeys(
        (case.format, case.op, name, measurement.exact)
        for case, contenders in results.cases.items()
        for name, measurement in contenders.items()
    )
    for format, op, name, exact in sorted(rows, key=lambda row: row[:2]):
        times = (results.cases[Case(format, op, shape)].get(name) for shape in results.shapes())
        yield [f"{format} {op}", name if exact else f"{name} †", *map(describe, times)]


def slowdown_row(
    results: Results, ours: str, peers: Sequence[str], shapes: str, limit: float
) -> list[str]:
    """Our time over the fastest of the peers, in every case whose shape starts with `shapes`."""
    ratios = sorted(
        (contenders[ours].milliseconds / min(times), f"{case.format} {case.op}, {case.shape}")
        for case, contenders in results.cases.items()
        if case.shape.startswith(shapes) and ours in contenders
        if (times := [contenders[peer].milliseconds for peer in peers if peer in contenders])
    )
    within = sum(ratio <= limit for ratio, _ in ratios)
    return [
        ours,
        " or ".join(peers),
        shapes or "all",
        f"{ratios[len(ratios) // 2][0]:.3g}",
        f"{ratios[-1][0]:.3g} ({ratios[-1][1]})",
        f"{within} of {len(ratios)} within {limit:g}",
    ]


def slowdown_rows(results: Results) -> Iterator[list[str]]:
    for shapes in ("runs", "Zipf", "uniform", "shared"):
        yield slowdown_row(results, WARP_REDUCE, [NATIVE, GROUPS], shapes, 1)
    yield slowdown_row(results, WARP_REDUCE, [NATIVE], "distinct", 1.1)
    for level in (WARP, WARP_REDUCE):
        yield slowdown_row(results, level, [THREAD], "shared", 1.1)
    yield slowdown_row(results, THREAD, [TEXTBOOK], "", 1.15)


def speed_up_row(
    results: Results,
    levels: Sequence[str],
    formats: Sequence[str],
    ops: Sequence[str],
    shape: str,
) -> list[str]:
    """Compares with the fastest exact peer; the block level, with the textbook loop."""
    cases = [Case(format, op, shape) for format in formats for op in ops]
    blocks = (BLOCK, BLOCK_FETCH)
    ratios = [
        (results.time(case, TEXTBOOK) if level in blocks else results.fastest_exact_peer(case))
        / results.time(case, level)
        for case in cases
        for level in levels
    ]
    low, high = (f"{ratio:,.{0 if ratio >= 20 else 2}f}×" for ratio in (min(ratios), max(ratios)))
    return [
        ", ".join(level.removeprefix(OURS) for level in levels),
        "all" if formats == FORMATS else ", ".join(formats),
        "all" if ops == OPS else ", ".join(ops),
        shape,
        low if low == high else f"{low} to {high}",
    ]


def speed_up_rows(results: Results) -> Iterator[list[str]]:
    contended = ("25600/1", "25600/32", "1M/1024")
    yield speed_up_row(results, [WARP], ["f16"], ["add"], "25600/1")
    for shape in contended:
        yield speed_up_row(results, [WARP], FORMATS, ["mul"], shape)
    for shape in contended:
        yield speed_up_row(results, [THREAD, WARP], ["f32"], ["min", "max"], shape)
    for format in FORMATS:
        yield speed_up_row(results, [BLOCK_FETCH], [format], ["add", "mul"], "25600/1")
    yield speed_up_row(results, [BLOCK], ["f32"], ["mul"], "25600/1")
    yield speed_up_row(results, [THREAD, WARP], FORMATS, OPS, "4M/4M")


def main() -> int:
    results = read_results(Path(sys.argv[1]))
    print(f"{results.card}. Median milliseconds for calls/cells; † marks looser results.\n")
    print_table(["Operation", "Contender", *results.shapes()], list(time_rows(results)))
    header = ["Function", "Formats", "Operations", "Calls/cells", "Speed-up"]
    print_table(header, list(speed_up_rows(results)))
    header = ["Function", "Peer", "Shapes", "Median time ratio", "Worst", "Cases"]
    print_table(header, list(slowdown_rows(results)))
    checked = [each.correct for case in results.cases.values() for each in case.values()]
    print(f"{sum(checked)} of {len(checked)} results are correct.")
    return 0 if all(checked) else 1


if __name__ == "__main__":
    sys.exit(main())
