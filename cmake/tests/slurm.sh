#!/usr/bin/env bash
# Runs fleet/slurm.sh against an sbatch that only records its arguments.
set -euo pipefail

script=$(realpath "$(dirname "$0")/../../fleet/slurm.sh")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cat >sbatch <<'END'
#!/bin/sh
echo "$*" >>calls
echo "41;north"
END
chmod +x sbatch

PATH=$scratch:$PATH ATOMCHECK=true "$script" 2 -M south,north -A lab --partition=long -qhigh \
  --gpus 1 --time 8:00:00 -- atomics.toml --time 7h
merge=$(tail -n 1 calls)
echo "$merge"
[[ $merge == *'afterany:41 '*' -A lab --partition=long -qhigh --clusters north '* ]]
[[ $merge != *--gpus* ]]
