#!/usr/bin/env bash
# Usage: rejects.sh SOURCE
# The source earns exactly one error, which holds the words on its first line.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

expected=$(sed -n '1s|^// error: ||p' "$1")
[[ -n $expected ]] || fail "$1 names no error"
target=$(sed -n '2s|^// target: ||p' "$1")
if compile -arch="${target:-sm_90}" -std=c++17 -ptx -o "$scratch/out.ptx" "$1" 2> "$scratch/log"; then
  fail "it compiled"
fi
cat "$scratch/log"
[[ $(grep -c -E ': (error|warning)' "$scratch/log") == 1 ]] || fail "not exactly one diagnostic"
grep -q -F "static assertion failed with \"atomcheck: $expected" "$scratch/log" ||
  fail "expected: $expected"
