"""Builds the scatter-add with PyTorch's extension builder and compares it with index_add_."""

from pathlib import Path

import torch
from torch.utils import cpp_extension

HERE = Path(__file__).resolve().parent


def build() -> None:
    cpp_extension.load(
        name="atomcheck_example",
        sources=[str(HERE / "scatter_add.cu")],
        extra_include_paths=[str(HERE.parents[2] / "atomics" / "include")],
        is_python_module=False,
    )


def compare(cells: int, index: torch.Tensor, source: torch.Tensor) -> None:
    ours = torch.ones(cells, dtype=source.dtype, device="cuda")
    theirs = ours.clone().index_add_(0, index, source)
    torch.ops.atomcheck_example.scatter_add_(ours, index, source)
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
    print(f"{source.dtype}: {len(index):,} calls on {cells:,} cells match index_add_")


def main() -> None:
    build()
    for dtype in (torch.float32, torch.float64, torch.float16):
        # Sums of a few small integers are exact in any order, so equality is the right test.
        for calls, cells in ((2_000, 1), (25_601, 33), (1_000_000, 1_023)):
            index = torch.randint(cells, (calls,), device="cuda")
            compare(cells, index, torch.randint(-1, 3, (calls,), device="cuda").to(dtype))
        # With one call per cell, any operands are: this checks the rounding.
        index = torch.randperm(100_001, device="cuda")
        compare(len(index), index, torch.randn(len(index), dtype=dtype, device="cuda"))


if __name__ == "__main__":
    main()
