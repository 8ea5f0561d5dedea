#!/bin/bash
# run.sh STATIC_BUILD SHARED_BUILD: uses clfilter as a new user would, in an empty folder: from a moved prefix,
# through CMake and pkg-config, from a git URL, and from the .deb.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
static=$(realpath "$1")
shared=$(realpath "$2")
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
cp "$project/images/card.png" in.png
cp -r "$project/tests/install" user
"$static/bin/clfilter" in.png expected.png --kernel gaussian:2 --border wrap --device reference

blurs() {
  rm -f out.png
  "$@"
  cmp out.png expected.png
  echo "works: $1"
}
command_blurs() { blurs "$1" in.png out.png --kernel gaussian:2 --border wrap; }

for build in "$static" "$shared"; do
  rm -rf moved user-build
  flags=$(sed -n 's/^CMAKE_CXX_FLAGS:STRING=//p' "$build/CMakeCache.txt")
  cmake --install "$build" --prefix first >/dev/null
  mv first moved
  command_blurs moved/bin/clfilter
  cmake -S user -B user-build -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_CXX_FLAGS="$flags" >/dev/null
  cmake --build user-build >/dev/null
  blurs user-build/blur
  # shellcheck disable=SC2046,SC2086
  c++ -std=c++20 $flags user/blur.cpp $(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags --libs clfilter) -o by-pkg-config
  LD_LIBRARY_PATH=moved/lib blurs ./by-pkg-config
  echo 'an edit' >>moved/share/clfilter/cl/fold/fold.cl
  if moved/bin/clfilter in.png out.png --kernel box:3 --device opencl 2>/dev/null; then echo "the prefix's own programs are not read" && exit 1; fi
done

if [ -n "${CLFILTER_TEST_EFFORT:-}" ]; then
  cmake -S user -B git-build -DCLFILTER_GIT_URL="file://$project" -DCLFILTER_GIT_TAG="$(git -C "$project" rev-parse HEAD)" -DCMAKE_UNITY_BUILD=ON >/dev/null
  cmake --build git-build --parallel "$(nproc)" >/dev/null
  blurs git-build/blur
else
  echo "SKIPPED: the build from a git URL, which compiles the library again, and needs CLFILTER_TEST_EFFORT"
fi

cpack --config "$static/CPackConfig.cmake" >/dev/null
dpkg-deb --field ./*.deb Depends | grep libspng0 | grep opencl-icd
dpkg-deb --extract ./*.deb root
command_blurs root/usr/bin/clfilter
for option in $(root/usr/bin/clfilter --help | grep -oE -- '--[a-z0-9-]+' | sort -u); do
  grep -qF -- "${option//-/\\-}" root/usr/share/man/man1/clfilter.1 || { echo "the man page lacks $option" && exit 1; }
done
# shellcheck disable=SC1091
. root/usr/share/bash-completion/completions/clfilter
COMP_WORDS=(clfilter a b --med) COMP_CWORD=3
_clfilter root/usr/bin/clfilter
[ "${COMPREPLY[*]}" = --median ]
