#!/usr/bin/env bash
# Usage: lint.sh BUILD_DIR
# Formatting, clang-tidy, shellcheck and mypy, on every tracked file of each kind.
set -euo pipefail

build=$1
cd "$(dirname "$0")/.."

for tool in clang-format clang-tidy shellcheck mypy; do
  type -P "$tool" >/dev/null ||
    { echo "atomcheck: error: no $tool; install micromamba, and ./run provides it" >&2 && exit 2; }
done

files() { git ls-files -z -- "$@"; }
in_parallel() { xargs -0 -n 1 -P "$(nproc)" "$@"; }
setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

# The build joins each module into one source, so its headers are read once here too.
tidy_host_code() {
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json" | sort -u | tr '\n' '\0' |
    in_parallel clang-tidy --quiet -p "$build"
}

tidy_cuda_code() {
  local flags=(-x cuda --cuda-device-only --cuda-gpu-arch=sm_86 -nocudalib -std=c++17
    -Wno-unknown-cuda-version -I atomics/include
    --cuda-path="$(setting ATOMCHECK_CUDA_INCLUDE_DIR)/..")
  echo "$@"
}

echo "clang-format"
files '*.h' '*.cpp' '*.cuh' '*.cu' | xargs -0 clang-format --dry-run --Werror
echo "shellcheck"
files '*.sh' run .ci/run | xargs -0 shellcheck --external-sources
echo "mypy"
files '*.py' | xargs -0 mypy --strict --ignore-missing-imports --cache-dir "$build/mypy"
echo "clang-tidy"
tidy_host_code
tidy_cuda_code
