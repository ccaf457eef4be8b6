#!/usr/bin/env bash
# Usage: lint.sh BUILD_DIR
# Formatting, clang-tidy, shellcheck, actionlint, ruff and mypy, on every tracked file of each kind.
set -euo pipefail

build=$1
cd "$(dirname "$0")/.."

for tool in clang-format clang-tidy shellcheck actionlint ruff mypy; do
  type -P "$tool" >/dev/null ||
    { echo "atomcheck: error: no $tool; install micromamba, and ./run provides it" >&2 && exit 2; }
done

files() { git ls-files -z -- "$@"; }
setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

# The build joins each module into one source, so its headers are read once here too.
# Generated sources hold only data, and do not exist before the first build.
tidy_host_code() {
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json" | sort -u |
    grep -v '/generated/[^/]*$' | tr '\n' '\0' |
    xargs -0 -n 1 -P "$(nproc)" clang-tidy --config-file=.clang-tidy --quiet -p "$build"
}

# Left out: sources that are meant not to compile, and the example that needs PyTorch's CUDA build.
tidy_cuda_code() {
  local scratch=$build/lint compiler
  compiler=$(setting ATOMCHECK_CCBIN)
  mkdir -p "$scratch"
  # clang includes this header of cuRAND's whether or not anything uses it.
  touch "$scratch/curand_mtgp32_kernel.h"
  local flags=(-x cuda --cuda-host-only --cuda-gpu-arch=sm_86 -nocudalib -std=c++17 -w
    --cuda-path="$(setting ATOMCHECK_CUDA_INCLUDE_DIR)/.." --target="$("$compiler" -dumpmachine)"
    --gcc-toolchain="${compiler%/bin/*}" --sysroot="$("$compiler" -print-sysroot)"
    -I "$scratch" -I atomics/include -I harness -isystem "$(setting ATOMCHECK_PACKAGES)/include" -DCELL=float
    -DFORMAT='"f32"')
  # Device code mixes the unsigned threadIdx with int, and passes its small types by value.
  local idioms=-bugprone-narrowing-conversions,-performance-unnecessary-value-param

  printf '#include "%s"\n' "$PWD"/harness/{launch/{abi,sweep_abi}.h,probe/{values,probe,sweep}.cuh} \
    >"$scratch/probe.cu"
  local tidy=(xargs -0 -I FILE -P "$(nproc)"
    clang-tidy --quiet --config-file=.clang-tidy --checks="$idioms" FILE -- "${flags[@]}")
  # The worker's kernels share the harness's headers, and so its standard.
  files 'harness/gpu/*.cu' | "${tidy[@]}" -std=c++20
  { printf '%s\0' "$scratch/probe.cu" &&
    files '*.cu' ':!harness/gpu' ':!atomics/tests/rejected' ':!docs'; } | "${tidy[@]}"
}

echo "clang-format"
files '*.h' '*.cpp' '*.cuh' '*.cu' | xargs -0 clang-format --dry-run --Werror
echo "shellcheck"
files '*.sh' run .ci/run | xargs -0 shellcheck --external-sources
echo "actionlint"
actionlint fleet/*.yml
echo "ruff"
files '*.py' | xargs -0 ruff check --quiet --no-cache
files '*.py' | xargs -0 ruff format --quiet --no-cache --diff
echo "mypy"
type_check=(mypy --strict --ignore-missing-imports --cache-dir "$build/mypy")
"${type_check[@]}" python/atomcheck
files '*.py' ':!python' | MYPYPATH=python xargs -0 -n 1 "${type_check[@]}"
echo "clang-tidy"
tidy_host_code
tidy_cuda_code
