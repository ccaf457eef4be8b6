#!/usr/bin/env bash
# Usage: compiles.sh SM STANDARD
# Every function compiles without a warning, and fast math leaves no inexact instruction in it.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

can_target "$1" || skip "this nvcc cannot target sm_$1"
compile -arch="sm_$1" -std="c++$2" --use_fast_math -Werror all-warnings -cubin \
  --keep --keep-dir "$scratch" -o "$scratch/out.cubin" "$tests/every_function.cu"

ptx=$scratch/every_function.ptx
grep -q 'div\.rn\.f32' "$ptx" || fail "no exact division in the PTX"
if grep -E '\.(ftz|approx|full)\b|\bfma\.|\b(add|sub|mul)\.b?f(16|32|64)\s.*%' "$ptx" |
  grep -v -E '\b(atom|red)\.'; then
  fail "these instructions may flush, fuse or approximate"
fi
