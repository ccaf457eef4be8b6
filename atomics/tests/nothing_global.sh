#!/usr/bin/env bash
# All that the headers declare is inside namespace atomcheck, and no macro outlives them.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

echo '#include <atomcheck/atomics.cuh>' > "$scratch/empty.cu"
compile -arch=sm_90 -E -Xcompiler -dD "$scratch/empty.cu" | awk '
  /^# [0-9]+ "/ { ours = $0 ~ /\/include\/atomcheck\//; next }
  !ours || NF == 0 { next }
  $1 == "#define" { sub(/\(.*/, "", $2); macros[$2]; next }
  $1 == "#undef" { delete macros[$2]; next }
  depth == 0 && /^namespace atomcheck(::[a-z]+)? \{$/ { ++namespaces; ++depth; next }
  depth == 0 { print "global: " $0; failed = 1 }
  { depth += gsub(/\{/, "") - gsub(/\}/, "") }
  END {
    for (name in macros) { print "macro: " name; failed = 1 }
    exit failed || namespaces == 0
  }'
