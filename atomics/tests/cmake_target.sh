#!/usr/bin/env bash
# Usage: cmake_target.sh CMAKE GENERATOR
# A project that asks for an older standard builds against atomcheck::atomics.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

"$1" -G "$2" -S "$tests/consumer" -B "$scratch" -DCMAKE_CUDA_COMPILER="$NVCC" \
  -DCMAKE_CUDA_HOST_COMPILER="$CCBIN" -DCMAKE_CUDA_ARCHITECTURES=90-virtual \
  -DCMAKE_CUDA_COMPILER_WORKS=ON -DCMAKE_CUDA_ABI_COMPILED=ON
"$1" --build "$scratch"
