#!/usr/bin/env bash
# Usage: rehearse.sh ATOMCHECK OUT_DIR FUZZ_OPTIONS...
# A small nightly, from the top of a checkout or a bundle: an sm_61 and an sm_86 shard fuzz the
# library and one planted race. It passes if the merged report shows that race and nothing else.
set -euo pipefail

atomcheck=$1
out=$2
# An earlier rehearsal's reports must not stand in for ones that this run fails to write.
rm -f "$out"/shard-{1,2}.json "$out"/nightly.{html,xml}
shard=0
for arch in sm_61 sm_86; do
  shard=$((shard + 1))
  "$atomcheck" fuzz atomics/atomics.toml fleet/planted_race.cuh --arch $arch --shard $shard/2 \
    --corpus "$out/corpus" --json "$out/shard-$shard.json" "${@:3}" >/dev/null || true
done
"$atomcheck" merge "$out"/shard-{1,2}.json --html "$out/nightly.html" --junit "$out/nightly.xml" \
  --save "$out/cases" | tail -n 3 || true

# A test case's name is on the line before its outcome.
planted=$(grep -A 1 '<testcase classname="planted race"' "$out/nightly.xml" | grep -c '<failure ' || true)
tested=$(grep -c '<testcase classname="planted race"' "$out/nightly.xml" || true)
problems=$(grep -cE '<(failure|error) ' "$out/nightly.xml" || true)
echo "the race shows in $planted of its $tested results; other problems: $((problems - planted))"
((tested >= 2 && planted == tested && problems == planted))
