#!/bin/bash
# Builds clfilter on Debian for another system, in build-SYSTEM/. Further arguments go to CMake.
#
#   cmake/cross/setup.sh windows   with MinGW-w64, as programs that need no DLL but Windows' own
#   cmake/cross/setup.sh arm64     for 64-bit Arm Linux
#   cmake/cross/setup.sh macos     the small build for a Mac on Arm, with Zig from conda-forge, through micromamba
#
# The other system's libraries come from Debian too, and are kept under root/ in that folder.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
system=${1:-}
case $system in
  windows) tools="g++-mingw-w64-x86-64-posix libz-mingw-w64-dev nasm dpkg-dev" ;;
  arm64) tools="g++-aarch64-linux-gnu" ;;
  macos) tools="" ;;
  *) echo "usage: cmake/cross/setup.sh windows|arm64|macos" >&2 && exit 2 ;;
esac
shift
build=$project/build-$system
root=$build/root
toolchain=$project/cmake/cross/$system.cmake
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# shellcheck disable=SC2086
"$project/cmake/setup.sh" packages $tools

# shellcheck disable=SC1091
. "$project/cmake/debian.sh"

headers_only=(opencl-c-headers opencl-clhpp-headers libstb-dev libcli11-dev nlohmann-json3-dev doctest-dev)

unpack_headers() {
  mkdir -p "$build/sources" && cd "$build/sources"
  debian download "${headers_only[@]}"
  for package in ./*.deb; do dpkg-deb --extract "$package" "$root"; done
}

opencl_functions() { grep -oE '^cl[A-Za-z0-9]+' "$root/usr/include/CL/cl.h" | sort -u; }

libraries_for_macos() {
  unpack_headers
  micromamba create -qy -p "$root/zig" --override-channels -c conda-forge zig
  mkdir -p "$root"/usr/{lib,include/sys}
  # Zig lacks this header of Apple's, of which one function is used.
  echo 'extern "C" long listxattr(const char*, char*, unsigned long, int);' >"$root/usr/include/sys/xattr.h"
  # Linking to Apple's OpenCL takes only the names of its functions.
  ln -sfn CL "$root/usr/include/OpenCL"
  cat >"$root/usr/lib/libOpenCL.tbd" <<END
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: /System/Library/Frameworks/OpenCL.framework/Versions/A/OpenCL
exports:
  - targets: [ arm64-macos ]
    symbols: [ $(opencl_functions | sed 's/^/_/' | paste -sd, | sed 's/,/, /g') ]
...
END
}

libraries_for_arm64() {
  debian install -y --download-only --no-install-recommends "${headers_only[@]}" libstdc++6 \
    ocl-icd-opencl-dev libspng-dev libtiff-dev libisal-dev zlib1g-dev liblcms2-dev libpugixml-dev libjpeg-dev libnifti2-dev
  unpack_downloads "$root"
}

# Debian has no codecs for MinGW but zlib, so they are built from its sources.
libraries_for_windows() {
  local prefix=$root/usr host=x86_64-w64-mingw32
  unpack_headers
  debian source libspng tiff libisal lcms2 pugixml libjpeg-turbo nifticlib
  with_cmake() {
    cmake -S "$1" -B "$1/built" --toolchain "$toolchain" -DCMAKE_FIND_ROOT_PATH="$root" -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_INSTALL_PREFIX="$prefix" -DBUILD_SHARED_LIBS=OFF "${@:2}"
    cmake --build "$1/built" --target install
  }
  with_cmake libjpeg-turbo-*/ -DENABLE_SHARED=OFF -DWITH_TURBOJPEG=OFF
  with_cmake tiff-*/ -Dcxx=OFF -Dtiff-{tools,tests,contrib,docs}=OFF
  with_cmake pugixml-*/

  $host-gcc -O2 -DSPNG_STATIC -c libspng-*/spng/spng.c
  $host-ar rcs "$prefix/lib/libspng.a" spng.o
  $host-gcc -O2 -I"$(echo lcms2-*/include)" -c lcms2-*/src/*.c
  $host-ar rcs "$prefix/lib/liblcms2.a" cms*.o
  $host-gcc -O2 -I"$(echo nifticlib-*/znzlib)" -c nifticlib-*/{nifti2/nifti2_io,znzlib/znzlib}.c
  $host-ar rcs "$prefix/lib/libnifti2.a" nifti2_io.o znzlib.o
  cp nifticlib-*/{nifti2/nifti*,znzlib/znzlib}.h "$prefix/include"
  cp libspng-*/spng/spng.h lcms2-*/include/lcms2.h "$prefix/include"
  make -C libisal-*/ -f Makefile.unx -j "$(nproc)" arch=mingw AS=nasm units="igzip crc" lib isa-l.h
  cp libisal-*/bin/isa-l.a "$prefix/lib/libisal.a"
  cp libisal-*/isa-l.h "$prefix/include"
  cp -r libisal-*/include "$prefix/include/isa-l"

  # OpenCL.dll comes with a GPU's driver. Linking to it takes only the names of its functions, and it is loaded at the first call.
  { echo EXPORTS && opencl_functions; } >OpenCL.def
  $host-dlltool --input-def OpenCL.def --dllname OpenCL.dll --output-delaylib "$prefix/lib/libOpenCL.a"
}

if [ ! -e "$root/complete" ]; then
  echo "Getting the libraries for $system; $build/libraries.log has the details."
  mkdir -p "$root"
  start_downloads "$build/apt" arm64
  ("libraries_for_$system") >"$build/libraries.log" 2>&1
  touch "$root/complete"
fi
cmake -S "$project" -B "$build" --toolchain "$toolchain" -DCMAKE_FIND_ROOT_PATH="$root" -DCLFILTER_CUDA=OFF \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=16 -DBUILD_TESTING=OFF "$@"
cmake --build "$build"
echo "The command is in $build/bin"
