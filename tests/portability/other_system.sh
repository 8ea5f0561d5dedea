#!/bin/bash
# other_system.sh windows|arm64 BUILD: builds for that system, runs its tests and its command under Wine or qemu-user,
# on the reference and on PoCL, and holds the results against those of BUILD, which is this machine's.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
system=$1
PATH=$(realpath "$2")/bin:$PATH
build=$project/build-$system
export CLFILTER_CACHE_DIR=$build/test-cache CLFILTER_TEST_SEEDS=6
if [ "$system" = windows ]; then set -- windows_wheel.sh; else set -- setup.sh "$system"; fi
"$project/cmake/cross/$1" "${@:2}" -DBUILD_TESTING=ON -DCLFILTER_WERROR=ON >/dev/null

on_windows() {
  export WINEPREFIX=$build/wine WINEDEBUG=-all
  wineboot --init 2>/dev/null
  # Wine's OpenCL.dll passes the calls on to this machine's PoCL.
  wine "$build/bin/clfilter-tests.exe"
  "$project/tests/portability/as_a_user.sh" wine "$build/bin/clfilter.exe"
  for device in reference pocl; do same_as_here wine "$build/bin/clfilter.exe" check --device $device; done
  "$project/tests/portability/wheel_on_windows.sh" "$build" "$project"/dist/*win_amd64.whl
}

on_arm64() {
  "$project/cmake/setup.sh" packages qemu-user
  if [ ! -e "$build/root/etc/OpenCL/vendors/pocl.icd" ]; then
    . "$project/cmake/debian.sh"
    start_downloads "$build/apt" arm64
    debian install -y --download-only --no-install-recommends pocl-opencl-icd
    unpack_downloads "$build/root"
  fi
  export QEMU_LD_PREFIX=$build/root OCL_ICD_VENDORS=$build/root/etc/OpenCL/vendors QEMU_CPU=cortex-a72
  # Where PoCL finds a linker and libraries for Arm.
  LIBRARY_PATH=$(dirname "$(aarch64-linux-gnu-g++ -print-libgcc-file-name)"):/usr/aarch64-linux-gnu/lib
  export COMPILER_PATH=/usr/aarch64-linux-gnu/bin LIBRARY_PATH
  # An emulated PoCL takes ten times as long to build a program. So the tests of devices are left out, and so is most of its check.
  emulated "$build/bin/clfilter-tests" '--source-file=*/values/*,*/files/*,*/graph/*'
  emulated "$project/tests/portability/as_a_user.sh" "$build/bin/clfilter"
  same_as_here emulated "$build/bin/clfilter" check --device reference
  for only in correlate/{dense/f32,separable/u8/53} srad/region/f32 median/3x3/u8; do
    same_as_here emulated "$build/bin/clfilter" check --device pocl --only "$only"
  done
}

# `check` starts itself again, so the kernel must know to run Arm's programs through qemu. From Linux 6.7 on, a
# namespace can have that rule to itself. PoCL looks for its files with a call that qemu does not redirect.
emulated() {
  local header='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
  local mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
  # shellcheck disable=SC2016
  unshare --user --map-root-user --mount bash -c 'mount -t binfmt_misc none /proc/sys/fs/binfmt_misc &&
    mount --bind "$QEMU_LD_PREFIX/usr/share/pocl" /usr/share/pocl &&
    echo "$0" >/proc/sys/fs/binfmt_misc/register && exec "$@"' ":arm64:M::$header:$mask:/usr/bin/qemu-aarch64:" "$@"
}

same_as_here() {
  "$@" --timeout 900 --json >"$build/there.json" || { cat "$build/there.json" && exit 1; }
  clfilter check --compare "$build/here.json" "$build/there.json"
}

clfilter check --device reference --json >"$build/here.json"
"on_$system"
