#!/usr/bin/env bash
# Usage: run.sh OUTPUT_DIR [NVCC_FLAGS]
# Builds the benchmark for this machine's GPU, runs it, prints the tables and draws the plot.
# PyTorch's atomics take part if python3 has torch, or if the flags say -I where ATen/ is.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
output=${1:?usage: run.sh OUTPUT_DIR [NVCC_FLAGS]}
shift
programs=$output/programs
mkdir -p "$programs"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

flags=(-std=c++17 -O2 -arch=native --expt-relaxed-constexpr -I "$here/../../atomics/include")
find_torch='from importlib.util import find_spec; print(find_spec("torch").origin)'
if torch=$(python3 -c "$find_torch" 2> /dev/null); then
  flags+=(-isystem "$(dirname "$torch")/include")
fi

formats=(i32:int f16:__half bf16:__nv_bfloat16 f32:float f64:double i16:int16_t i8:int8_t)
builds=()
for entry in "${formats[@]}"; do
  "${NVCC:-nvcc}" "${flags[@]}" "$@" -DFORMAT="\"${entry%:*}\"" -DCELL="${entry#*:}" \
    -o "$programs/${entry%:*}" "$here/main.cu" &
  builds+=($!)
done
for build in "${builds[@]}"; do wait "$build"; done

runs=()
for entry in "${formats[@]}"; do
  "$programs/${entry%:*}" "$scratch/lock" > "$scratch/${entry%:*}.csv" &
  runs+=($!)
done
for run in "${runs[@]}"; do wait "$run"; done

{
  echo card,format,op,shape,contender,exact,correct,milliseconds
  for entry in "${formats[@]}"; do cat "$scratch/${entry%:*}.csv"; done
} > "$output/results.csv"

python3 -B "$here/tables.py" "$output/results.csv"
python3 -B "$here/plot.py" "$output/results.csv" "$output/speed.svg"
