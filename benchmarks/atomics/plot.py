"""Draws a panel per operation: each contender's time, from one cell to no contention."""

import sys
from pathlib import Path

from matplotlib import pyplot, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from results import BLOCK, NATIVE, TEXTBOOK, THREAD, WARP, Case, Results, read_results

PANELS = ("f16 add", "bf16 add", "i8 add", "f32 mul", "f64 mul", "f32 max")
SHAPES = ("25600/1", "25600/32", "1M/1024", "4M/4M")
COLOURS = {
    TEXTBOOK: "#c9c9c9",
    NATIVE: "#969696",
    "cuda::atomic_ref": "#5f5f5f",
    "PyTorch gpuAtomic": "#e08a3c",
    THREAD: "#9ecae1",
    WARP: "#2b7bba",
    BLOCK: "#08306b",
}
BAR_WIDTH = 0.13


def draw_panel(axes: Axes, results: Results, title: str) -> None:
    format, op = title.split()
    for position, shape in enumerate(SHAPES):
        case = Case(format, op, shape)
        names = [name for name in COLOURS if name in results.cases[case]]
        for index, name in enumerate(names):
            centre = position + (index - (len(names) - 1) / 2) * BAR_WIDTH
            axes.bar(centre, results.time(case, name), BAR_WIDTH, color=COLOURS[name], label=name)
        axes.plot(
            [position - 0.44, position + 0.44],
            [results.limit(shape)] * 2,
            "k--",
            linewidth=1,
            label="native integer add",
        )
    axes.set(title=title, yscale="log", xticks=range(len(SHAPES)), xticklabels=SHAPES)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    results = read_results(Path(sys.argv[1]))
    rcParams["svg.fonttype"] = "none"
    figure, _ = pyplot.subplots(2, 3, figsize=(12, 6.5), sharey=True, layout="constrained")
    legend: dict[str, Artist] = {}
    for axes, title in zip(figure.axes, PANELS):
        draw_panel(axes, results, title)
        handles, labels = axes.get_legend_handles_labels()
        legend.update(zip(labels, handles))
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=4)
    figure.suptitle(f"{results.card}: time by calls/cells (lower is better)")
    figure.supylabel("milliseconds")
    figure.savefig(sys.argv[2], metadata={"Date": None})


if __name__ == "__main__":
    main()
