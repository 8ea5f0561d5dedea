#!/bin/sh
# Sets clfilter up on Debian or Ubuntu, and builds it in build/. Further arguments go to CMake.
#
#   cmake/setup.sh run        then blurs a sample picture into out.png
#   cmake/setup.sh test       then runs the tests
#   cmake/setup.sh packages   only installs the packages, and any that are named after it
set -eu
cd "$(dirname "$0")/.."

goal=${1:-}
packages="g++ make cmake clinfo ocl-icd-opencl-dev opencl-clhpp-headers libstb-dev libspng-dev libtiff-dev
          libisal-dev zlib1g-dev liblcms2-dev libpugixml-dev libnifti2-dev
          libjpeg-dev libcli11-dev nlohmann-json3-dev"
case $goal in
  run) shift ;;
  test) shift && packages="$packages doctest-dev" ;;
  packages) shift && packages="$packages $*" ;;
  *) echo "usage: cmake/setup.sh run|test|packages" >&2 && exit 2 ;;
esac

too_old() {
  echo "clfilter needs Debian 12, Ubuntu 24.04 or later: $1 has no libspng-dev." >&2
  echo "On another system, install the libraries that docs/install.md lists, and run CMake." >&2
  exit 1
}

# shellcheck disable=SC1090
release=$(. "${OS_RELEASE:-/etc/os-release}" && echo "${ID:-} ${VERSION_ID:-}")
case $release in
  "debian "[89] | "debian 1"[01] | "ubuntu 1"* | "ubuntu 2"[0-2].*) too_old "$release" ;;
esac

install() {
  missing=
  for package in "$@"; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
  done
  [ -n "$missing" ] || return 0
  echo "Installing with apt-get:$missing"
  as_root=
  [ "$(id -u)" -eq 0 ] || as_root=sudo
  $as_root apt-get update -qq
  # shellcheck disable=SC2086
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

# shellcheck disable=SC2086
install $packages
# A driver may be registered and offer no device. Where there is none, PoCL makes one of the CPU.
clinfo --list 2>/dev/null | grep -q 'Device #' || install pocl-opencl-icd
[ "$goal" != packages ] || exit 0

cmake -S . -B build -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=16 \
  -DBUILD_TESTING="$([ "$goal" = test ] && echo ON || echo OFF)" "$@"
cmake --build build --parallel "$(nproc)"
if [ "$goal" = test ]; then
  ctest --test-dir build --parallel "$(nproc)" --output-on-failure
  # What a device or this machine cannot do.
  grep -ho 'SKIPPED.*' build/Testing/Temporary/LastTest.log | sort -u
else
  build/bin/clfilter images/card.png out.png --kernel images/gauss7.txt --time
  echo "The result is $PWD/out.png, and the command is $PWD/build/bin/clfilter"
fi
