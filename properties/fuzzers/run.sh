#!/usr/bin/env bash
# Usage: CXX=clang++ properties/fuzzers/run.sh SECONDS READER...      readers: ptx case manifest history report
# Fuzzes each reader under ASan and UBSan. Corpora and failing inputs stay in build-fuzz/.
set -euo pipefail

seconds=${1:?give the seconds for each reader, then the readers}
shift
cd "$(dirname "$0")/../.."
build='build-fuzz'
environment=${ATOMCHECK_ENVIRONMENT:-$PWD/.env}
export PATH=$PATH:$environment/bin
# Each input is written to a file, and a disk would take most of the time.
export TMPDIR=/dev/shm

configure() {
  local flags=(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
    '-fsanitize=address,undefined,fuzzer-no-link')
  cmake -S . -B $build -G Ninja -DCMAKE_CXX_COMPILER="${CXX:-clang++}" \
    -DCMAKE_PREFIX_PATH="$environment" -DATOMCHECK_TESTS=OFF -DCMAKE_BUILD_TYPE=Fuzz \
    -DCMAKE_CXX_FLAGS="${flags[*]}" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
}

seed() {
  local reader=$1 corpus=$2
  case $reader in
    ptx)
      local nvcc=("$environment/bin/nvcc" -ccbin "$environment/bin/$(uname -m)-conda-linux-gnu-g++")
      "${nvcc[@]}" -ptx -arch=sm_86 -lineinfo properties/fuzzers/seed.cu -o "$corpus/lines.ptx"
      "${nvcc[@]}" -ptx -arch=sm_75 properties/fuzzers/seed.cu -o "$corpus/plain.ptx"
      "${nvcc[@]}" -ptx -arch=sm_90 -G properties/fuzzers/seed.cu -o "$corpus/debug.ptx"
      ;;
    case) cp fuzz_corpora/*/*.json "$corpus" ;;
    report)
      local file
      for file in fuzz_corpora/*/*.json; do
        ${ATOMCHECK:-./run} replay "$file" --json "$corpus/${file##*/}" >/dev/null || true
      done
      ;;
    manifest) cp atomics/atomics.toml properties/specimens/*.cuh "$corpus" ;;
    history) grep '^{"thread"' docs/histories.md >"$corpus/example.jsonl" ;;
  esac
}

# The words that a reader knows are the short strings in its source.
words_of() {
  local module=codec
  [[ $1 != manifest ]] || module=manifest
  [[ $1 != ptx ]] || module=ptx
  grep -ohE '"[-.%A-Za-z0-9_:]{2,24}"' harness/{"$module",model}/*.{cpp,h} | sort -u
}

[[ -f $build/build.ninja ]] || configure
for reader in "$@"; do
  cmake --build $build --target "fuzz_$reader"
  corpus=$build/corpus/$reader
  [[ -d $corpus ]] || { mkdir -p "$corpus" && seed "$reader" "$corpus"; }
  words_of "$reader" >"$corpus.dict"
  time "$build/bin/fuzz_$reader" "$corpus" -dict="$corpus.dict" -max_total_time="$seconds" \
    -max_len=16384 -timeout=60 -print_final_stats=1 -artifact_prefix="$build/$reader-"
done
