#!/usr/bin/env bash
# Usage: on_gpu.sh [NVCC_FLAGS]
# Builds and runs gpu/main.cu for every cell type, with fast math on.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

nvidia-smi -L 2> /dev/null || skip "there is no GPU"
(($# > 0)) || set -- -arch=native

types=(__half __nv_bfloat16 float double __half2 __nv_bfloat162 bool
  int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t)

for type in "${types[@]}"; do
  while (($(jobs -r | wc -l) >= $(nproc))); do wait -n; done
  compile -std=c++17 -O1 --use_fast_math "$@" -DCELL="$type" \
    -o "$scratch/$type" "$tests/gpu/main.cu" &
done
wait

for type in "${types[@]}"; do
  printf '%s: ' "$type"
  "$scratch/$type"
done
