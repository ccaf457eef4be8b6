# shellcheck shell=bash
# Shared by the test scripts. NVCC and CCBIN name the compilers.
set -euo pipefail

tests=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
: "${NVCC:=nvcc}" "${CCBIN:=c++}"

compile() {
  "$NVCC" -ccbin "$CCBIN" -Wno-deprecated-gpu-targets -I "$tests/../include" "$@"
}

can_target() {
  [[ $("$NVCC" --list-gpu-code) == *"sm_$1"* ]]
}

skip() {
  echo "skipped: $*"
  exit 77
}

fail() {
  echo "failed: $*"
  exit 1
}
