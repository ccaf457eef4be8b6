#!/usr/bin/env bash
# Usage: installed.sh BUILD_DIR NVCC CCBIN
# Packs the build as a wheel, installs that in a new environment, and runs the tests there.
set -euo pipefail

source=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

python3 -m venv venv
venv/bin/pip wheel --quiet --no-deps --config-settings "cmake.define.ATOMCHECK_BUILD_DIR=$1" "$source"
wheels=(atomcheck-*.whl)
# One of the tests expects a fault that this version of Numba has.
venv/bin/pip install --quiet --no-compile "${wheels[0]}[numba]" numba-cuda==0.30.4 pytest
cp "$source/python/tests/test_wheel.py" .
CUDA_HOME=$(dirname "$2")/.. NVCC_CCBIN=$3 venv/bin/pytest --quiet -p no:cacheprovider test_wheel.py
