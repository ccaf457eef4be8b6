#!/usr/bin/env bash
# Usage: under_nvrtc.sh CUDA_INCLUDE_DIR
# The header compiles at run time, where there is no standard library.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

[[ -f $1/nvrtc.h ]] || skip "this toolkit has no NVRTC"
compile -o "$scratch/compile" "$tests/under_nvrtc.cu" -lnvrtc -Xlinker -rpath,"$1/../lib"
"$scratch/compile" -I"$tests/../include" -I"$1" -arch=compute_86 -std=c++17
