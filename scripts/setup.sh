# shellcheck shell=bash
# The set-up behind ./run: a toolchain from conda-forge, or else from the system, and a build.
# All of its output goes to standard error, and any failure is exit code 2.

: "${root:?set root to the checkout}"
packages=$root/.packages
build=$root/build
conda=$(type -P micromamba mamba conda | head -n 1 || true)

system_packages=(cmake ninja-build g++ libboost-dev libcli11-dev libfmt-dev libgmock-dev
  libgtest-dev libmpfr-dev librapidcheck-dev libsimdjson-dev libtomlplusplus-dev libz3-dev
  libclang-dev nlohmann-json3-dev)

# conda's gcc and nvcc put their own paths into commands without quotes.
suits_a_toolchain() { [[ ${1//[\/._+@~-]/} != *[[:space:][:punct:]]* ]]; }

environment=$root/.env
if ! suits_a_toolchain "$root"; then
  environment=${XDG_CACHE_HOME:-$HOME/.cache}/atomcheck-toolchains/$(echo "$root" | sha256sum | cut -c 1-12)
fi

say() { printf 'atomcheck: %s\n' "$*" >&2; }

fail() {
  say "error: $*"
  exit 2
}

# Runs a command with its output in a log, and shows the log's end if it fails.
quietly() {
  local what=$1
  shift
  "$@" >"$build/setup.log" 2>&1 </dev/null && return
  tail -n 25 "$build/setup.log" >&2
  fail "$what failed; the whole log is $build/setup.log"
}

# An environment holds its own path, so one that was moved is as stale as one that is out of date.
environment_stamp() { echo "$environment" | cat - "$root/environment.yml"; }

environment_is_current() { environment_stamp | cmp -s - "$environment/.stamp"; }

create_environment() {
  suits_a_toolchain "$environment" ||
    fail "the compilers cannot work in $environment; set XDG_CACHE_HOME to a folder without blanks or punctuation"
  say "creating the toolchain in $environment with ${conda##*/} (once; about 3 GB)"
  rm -rf "$environment" "$build/CMakeCache.txt" "$build/CMakeFiles" "$build/build.ninja"
  # Older condas have no --yes here.
  quietly "creating the environment" env MAMBA_ALWAYS_YES=true CONDA_ALWAYS_YES=true \
    "$conda" env create --prefix "$environment" --file "$root/environment.yml"
  environment_stamp >"$environment/.stamp"
}

# Other projects' headers, which some tests include, and so the lint reads.
fetch_packages() {
  local specs=('libtorch=2.9.1=cpu*' 'cupy-core=14.0.1')
  [[ -n $conda && $(cat "$packages/.stamp" 2>/dev/null) != "${specs[*]}" ]] || return 0
  say "fetching PyTorch's and CuPy's headers for the tests"
  rm -rf "$packages"
  quietly "fetching the headers" "$conda" create --yes --prefix "$packages" --no-deps \
    --override-channels --channel conda-forge "${specs[@]}"
  echo "${specs[*]}" >"$packages/.stamp"
}

install_system_packages() {
  local missing=() package as_root=()
  local other_way="or install micromamba, and ./run sets up everything itself"
  type -P nvcc /usr/local/cuda/bin/nvcc >/dev/null ||
    fail "there is no nvcc; install the CUDA toolkit (12.9 or older for sm_61), $other_way"
  type -P dpkg-query >/dev/null ||
    fail "install what Debian calls ${system_packages[*]} and build with cmake, $other_way"

  for package in "${system_packages[@]}"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if [[ $(id -u) != 0 ]]; then
    sudo -n true 2>/dev/null ||
      fail "packages are missing; run: sudo apt-get install ${missing[*]}; $other_way"
    as_root=(sudo -n)
  fi
  say "installing ${missing[*]}"
  quietly "apt-get update" "${as_root[@]}" apt-get update
  quietly "apt-get install ${missing[*]}" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends "${missing[@]}"
}

use_toolchain() {
  if environment_is_current; then export PATH=$environment/bin:$PATH; fi
}

configure() {
  local settings=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=32)
  if environment_is_current; then
    # Flags from another activated environment would mix its libraries in.
    unset CFLAGS CPPFLAGS CXXFLAGS LDFLAGS CMAKE_PREFIX_PATH
    settings+=(-DCMAKE_PREFIX_PATH="$environment" -DATOMCHECK_WERROR=ON
      -DCMAKE_CXX_COMPILER="$environment/bin/$(uname -m)-conda-linux-gnu-g++")
  fi
  quietly "configuring" cmake -S "$root" --preset default --fresh "${settings[@]}"
}

compile() {
  # The heaviest source files take about 1 GB each.
  local jobs memory
  memory=$(awk '/MemAvailable/ { print int($2 / 1000000) }' /proc/meminfo)
  jobs=$(($(nproc) < memory ? $(nproc) : memory))
  ninja -C "$build" -j "$((jobs > 0 ? jobs : 1))" "$1" |
    sed -uE '/^ninja: (Entering|no work)|Re-checking globbed/d' >&2 || fail "the build failed"
}

# prepare TARGET: under a lock, so that runs started together take turns.
prepare() (
  { mkdir -p "$build" && touch "$build/.lock"; } || fail "cannot write to $build"
  exec 9>"$build/.lock"
  flock --nonblock 9 || { say "waiting for another ./run to finish building" && flock 9; } ||
    fail "cannot lock $build/.lock; put the checkout on a file system that has locks"

  if [[ -z $conda ]] && ! environment_is_current; then
    install_system_packages
  elif ! environment_is_current; then
    create_environment
  fi
  [[ $1 == atomcheck ]] || fetch_packages
  use_toolchain
  [[ -f $build/build.ninja ]] || configure
  compile "$1"
)
