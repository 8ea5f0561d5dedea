#!/bin/sh
# Sets clfilter up on Debian or Ubuntu, and builds it in build/. Further arguments go to CMake.
#
#   cmake/setup.sh run        then blurs a sample picture into out.png
#   cmake/setup.sh test       then runs the tests
#   cmake/setup.sh packages   only installs the packages, and any that are named after it
set -eu
cd "$(dirname "$0")/.."

goal=${1:-}
packages="g++ make cmake ocl-icd-opencl-dev opencl-clhpp-headers libstb-dev libdeflate-dev libspng-dev
          libjpeg-dev libcli11-dev nlohmann-json3-dev"
case $goal in
  run) shift ;;
  test) shift && packages="$packages doctest-dev" ;;
  packages) shift && packages="$packages $*" ;;
  *) echo "usage: cmake/setup.sh run|test|packages" >&2 && exit 2 ;;
esac
# Without a registered OpenCL driver, PoCL makes a device of the CPU.
ls /etc/OpenCL/vendors/*.icd >/dev/null 2>&1 || packages="$packages pocl-opencl-icd"

missing=
for package in $packages; do
  dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
if [ -n "$missing" ]; then
  echo "Installing with apt-get:$missing"
  as_root=
  [ "$(id -u)" -eq 0 ] || as_root=sudo
  $as_root apt-get update -qq
  # shellcheck disable=SC2086
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi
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
