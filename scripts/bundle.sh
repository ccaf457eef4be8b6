#!/usr/bin/env bash
# Usage: bundle.sh BUILD_DIR BUNDLE_DIR
# Packs what a runner with a driver and nothing else needs: programs, their libraries, compiled
# subjects, the corpus, and a CTest file. Every path in the bundle is relative.
set -euo pipefail

build=$1
bundle=$(realpath --canonicalize-missing "$2")
cd "$(dirname "$0")/.."

if [[ -e $bundle && ! -f $bundle/.atomcheck-kit && -n $(ls -A "$bundle") ]]; then
  echo "atomcheck: error: $bundle holds other files; name a new folder" >&2
  exit 2
fi
rm -rf "$bundle"
mkdir -p "$bundle"/{bin,lib}
touch "$bundle/.atomcheck-kit"

# These tests compile with other flags, so they need a compiler.
left_out='*InADebugBuild*:*WithFastMath*'

copy_programs() {
  local program library
  for program in atomcheck atomcheck-gpu-worker properties_tests; do
    strip -o "$bundle/bin/$program" "$build/bin/$program"
  done
  # The C library stays the runner's own, since the driver was built against it.
  ldd "$build"/bin/{atomcheck,atomcheck-gpu-worker,properties_tests} |
    sed -n 's/.* => \(.*\) (0x.*/\1/p' | sort -u |
    grep -Ev '/lib(c|m|dl|rt|pthread)\.so' |
    while read -r library; do strip -o "$bundle/lib/${library##*/}" "$library"; done
}

compile_into_bundle() {
  "$build/bin/atomcheck" compile "$@" --prebuilt "$bundle/prebuilt" >"$build/bundle.log" ||
    { cat "$build/bundle.log" && exit 2; }
}

copy_subjects() {
  cp -r --parents atomics/include atomics/{atomics.toml,references.cuh} properties/{specimens,pairs} \
    properties/lemma_forms.cuh fuzz_corpora fleet LICENSE "$bundle"
  compile_into_bundle atomics/atomics.toml properties/{specimens,pairs}/*.cuh fleet/planted_race.cuh
}

# Other projects' headers stay behind; the suites need only the probes that are made from them.
copy_other_libraries() {
  local packages cupy
  packages=$(sed -n 's/^ATOMCHECK_PACKAGES:[A-Z]*=//p' "$build/CMakeCache.txt")
  cupy=("$packages"/lib/python*/site-packages/cupy/_core/include)
  cp -r manifests "$bundle"
  if [[ ! -d ${TORCH_INCLUDE:-$packages/include}/ATen || ! -d ${CUPY_INCLUDE:-${cupy[0]}} ]]; then
    echo "atomcheck: PyTorch and CuPy are left out; set TORCH_INCLUDE and CUPY_INCLUDE" >&2
    left_out+=':*/pytorch:*/cupy'
    compile_into_bundle manifests/{libcudacxx,vendor}.toml
    return
  fi
  TORCH_INCLUDE=${TORCH_INCLUDE:-$packages/include} CUPY_INCLUDE=${CUPY_INCLUDE:-${cupy[0]}} \
    compile_into_bundle manifests/*.toml
}

# GPU tests take turns, so that one's deadlines are not spent on another's kernels.
write_test_file() {
  local suite line name lock
  "$bundle/bin/properties_tests" --gtest_list_tests --gtest_filter="Stress*:Corpus*-$left_out" |
    while IFS= read -r line; do
      [[ $line == ' '* ]] || { suite=$line && continue; }
      read -r name _ <<<"$line"
      lock=
      [[ $suite != *OnGpu* ]] || lock='RESOURCE_LOCK gpu'
      echo "add_test([[$suite$name]] bin/properties_tests [[--gtest_filter=$suite$name]])"
      echo "set_tests_properties([[$suite$name]] PROPERTIES LABELS stress ENVIRONMENT ATOMCHECK_BUNDLE=."
      echo "  TIMEOUT 3600 SKIP_REGULAR_EXPRESSION [=[\\[  SKIPPED \\]]=] $lock)"
    done >"$bundle/CTestTestfile.cmake"
  cat >>"$bundle/CTestTestfile.cmake" <<'END'
add_test(NightlyRehearsalOnGpu fleet/rehearse.sh bin/atomcheck rehearsal
  --prebuilt prebuilt --engine both --time 4m)
set_tests_properties(NightlyRehearsalOnGpu PROPERTIES LABELS nightly RUN_SERIAL TRUE TIMEOUT 3600)
END
}

copy_programs
copy_subjects
copy_other_libraries
write_test_file
echo "atomcheck: the bundle is in $bundle ($(du -sh "$bundle" | cut -f 1)); there, run: ctest -L stress" >&2
