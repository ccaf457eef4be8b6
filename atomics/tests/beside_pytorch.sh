#!/usr/bin/env bash
# Usage: beside_pytorch.sh INCLUDE_DIR
# The library compiles with an extension's flags, next to PyTorch's own atomics.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

[[ -f $1/ATen/cuda/Atomic.cuh ]] || skip "PyTorch's headers are not in $1"
sm=61
can_target $sm || sm=90
compile -arch=sm_$sm -std=c++17 --expt-relaxed-constexpr -isystem "$1" \
  -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__ \
  -D__CUDA_NO_BFLOAT16_CONVERSIONS__ -Xcompiler -Wall,-Wextra,-Werror \
  -c -o "$scratch/out.o" "$tests/beside_pytorch.cu"
