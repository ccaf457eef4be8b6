#!/usr/bin/env bash
# Usage: slurm.sh SHARDS [SBATCH OPTIONS] -- FUZZ ARGUMENTS
# Submits a job array of `fuzz --shard`, and a `merge` for when it has ended, however it ends. Run
# it in a folder that the nodes share. ATOMCHECK names the program; the default is the one on PATH.
set -euo pipefail

atomcheck=${ATOMCHECK:-atomcheck}

# Prints those of sbatch's options that say where a job runs and who pays, each ended by a zero byte.
placement_among() {
  while (($# > 0)); do
    case $1 in
      -[Apq] | --account | --partition | --qos | --reservation) printf '%s\0' "$1" "${2-}" ;;
      -[Apq]?* | --account=* | --partition=* | --qos=* | --reservation=*) printf '%s\0' "$1" ;;
    esac
    shift
  done
}

submit() {
  local shards=$1 options=() placement array folder
  shift
  while (($# > 0)) && [[ $1 != -- ]]; do
    options+=("$1")
    shift
  done
  if [[ ! $shards =~ ^[1-9][0-9]*$ ]] || (($# < 2)); then
    echo "usage: slurm.sh SHARDS [SBATCH OPTIONS] -- FUZZ ARGUMENTS" >&2
    exit 2
  fi
  # A launcher builds now, so that the nodes need not.
  "$atomcheck" --version >/dev/null
  folder=$(mktemp -d "nightly-$(date +%F)-XXXX")
  chmod go+rx "$folder"
  array=$(sbatch --parsable --job-name atomcheck-fuzz --array "1-$shards" \
    --output "$folder/shard-%a.log" "${options[@]}" "$0" fuzz "$folder" "$shards" "${@:2}")
  mapfile -d '' placement < <(placement_among "${options[@]}")
  # sbatch answers "JOB;CLUSTER" if it was given clusters to choose from.
  [[ $array != *';'* ]] || placement+=(--clusters "${array#*;}")
  sbatch --job-name atomcheck-merge --dependency "afterany:${array%;*}" \
    --output "$folder/merge.log" "${placement[@]}" "$0" merge "$folder"
  echo "The page will be $folder/nightly.html"
}

fuzz() {
  local options=(--shard "$SLURM_ARRAY_TASK_ID/$2" --json "$1/shard-$SLURM_ARRAY_TASK_ID.json")
  # A task that was given a GPU must not pass without it.
  [[ -z ${SLURM_JOB_GPUS-} || " ${*:3}" == *' --engine'* ]] || options+=(--engine both)
  exec "$atomcheck" fuzz "${options[@]}" "${@:3}"
}

case ${1-} in
  fuzz) fuzz "${@:2}" ;;
  merge) exec "$atomcheck" merge "$2"/shard-*.json --html "$2/nightly.html" --junit "$2/nightly.xml" ;;
  *) submit "${1-}" "${@:2}" ;;
esac
