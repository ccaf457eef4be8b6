#!/usr/bin/env bash
# Usage: example_project.sh BUILD_DIR package|git [CMAKE ARGS]
# Copies the example project out of the checkout, and runs its tests: as it is, with a second set
# of tests, with a broken atomic, with an awkward name, and with a broken manifest.
set -euo pipefail

build=$1
checkout=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
project=$scratch/project
cp -r "$checkout/docs/examples/cmake_project" "$project"

fail() {
  cat "$scratch/log"
  echo "FAILED: $*"
  exit 1
}

# expect EXIT_CODE TEXT CTEST_ARGS...
expect() {
  local status=0
  ctest --test-dir "$project/build" -L stress --output-on-failure "${@:3}" >"$scratch/log" 2>&1 ||
    status=$?
  [[ $status == "$1" ]] || fail "ctest ended with $status, not $1"
  grep -qF -- "$2" "$scratch/log" || fail "ctest did not say: $2"
}

unpack_package() {
  cpack --config "$build/CPackConfig.cmake" -B "$scratch/packed"
  tar -xzf "$scratch"/packed/*.tar.gz -C "$scratch"
  prefix="$scratch/café moved"
  mv "$scratch"/atomcheck-* "$prefix"
  ldd "$prefix/bin/atomcheck" >"$scratch/log"
  grep -q "libz3.* => $prefix/" "$scratch/log" || fail "the package does not use its own libraries"
  ! grep -rlF "$checkout" "$prefix/lib/cmake" >"$scratch/log" || fail "the package names the checkout"

  # Only the package's own copy of the library has this function.
  echo '__device__ inline int packaged(int* p, int v) { return atomcheck::fetch_add(p, v); }' \
    >>"$prefix/include/atomcheck/atomics.cuh"
  "$prefix/bin/atomcheck" compile atomcheck/atomics.cuh --function packaged --type int --op add \
    --arch sm_86 >"$scratch/log" 2>&1 || fail "the moved package does not find its library"
}

# Of the files as they are now, committed or not.
make_repository() {
  git init --quiet --initial-branch main "$scratch/origin"
  (cd "$checkout" && git ls-files -z --cached --others --exclude-standard |
    tar --null --ignore-failed-read -T - -c) | tar -x -C "$scratch/origin"
  git -C "$scratch/origin" add .
  git -C "$scratch/origin" -c user.name=test -c user.email=test@example.com commit --quiet -m test
}

if [[ $2 == package ]]; then
  unpack_package
  source=-DCMAKE_PREFIX_PATH=$prefix
else
  make_repository
  source=-DATOMCHECK_GIT=file://$scratch/origin
fi
compiler=$(sed -n 's/^ATOMCHECK_CCBIN:[A-Z]*=//p' "$build/CMakeCache.txt")
cmake -S "$project" -B "$project/build" -G Ninja -DCMAKE_CXX_COMPILER="$compiler" "$source" "${@:3}"
cmake --build "$project/build"

expect 0 'my_mul<float>/sm_86' -N
expect 0 '"RESOURCE_LOCK"' --show-only=json-v1
expect 0 '"TIMEOUT"' --show-only=json-v1
expect 0 '100% tests passed' -R sm_86
grep -q 'out of 2$' "$scratch/log" || fail "there is not one test for each subject"

cat >>"$project/CMakeLists.txt" <<'END'
target_compile_definitions(my_kernels INTERFACE FIRST=1 SECOND)
atomcheck_add_tests(MANIFEST atomics.toml LABELS slow LIBRARIES my_kernels)
END
cmake --build "$project/build"
expect 0 'Total Tests: 4' -N -LE slow
expect 0 '"-DSECOND"' --show-only=json-v1

sed -i 's/while (old != assumed)/while (false)/' "$project/my_atomics.cuh"
expect 8 'lost-update' -R 'mul.*sm_86'

sed -i 's/^op = "max"$/&\nname = "my_mul<float>; [x] \\"y\\""/' "$project/atomics.toml"
expect 0 '100% tests passed' -R 'y"/sm_86'

echo 'typo = 1' >>"$project/atomics.toml"
expect 8 "atomics.toml can be read"
