#!/bin/bash
# Builds, on Debian, a wheel for 64-bit Windows in dist/, for Python 3.12 and later. It needs micromamba, which brings
# a Python for Windows to link to, and Wine, which runs the generator. Further arguments go to CMake.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
build=$project/build-windows
"$project/cmake/setup.sh" packages wine wine64 python3-venv
mkdir -p "$build"
export WINEPREFIX=$build/wine WINEDEBUG=-all

[ -d "$build/python" ] ||
  micromamba create -qy -p "$build/python" --platform win-64 --override-channels -c conda-forge python=3.12
python3 -m venv "$build/venv"
"$build/venv/bin/pip" install -q wheel scikit-build-core nanobind
nanobind=$(echo "$build"/venv/lib/*/site-packages/nanobind)
"$project/cmake/cross/setup.sh" windows -DCLFILTER_BUILD_PYTHON=ON -DCLFILTER_TARGET_PYTHON="$build/python" \
  -DCLFILTER_NANOBIND="$nanobind" "$@"

# The same files as in the wheel that pip builds.
files=$build/wheel
rm -rf "$files" && mkdir -p "$files"
info=$(cd "$project" && "$build/venv/bin/python" -c \
  'import sys, scikit_build_core.build as b; print(b.prepare_metadata_for_build_wheel(sys.argv[1]))' "$files" | tail -1)
data=$files/${info%.dist-info}.data
mkdir -p "$files/clfilter/share/clfilter" "$data"/{scripts,data/share/clfilter} "$files/$info/licenses/carried"
cp -r "$project"/lib/python/clfilter/* "$build"/generated/python/* "$build/lib/python/_core.pyd" "$files/clfilter"
cp -r "$project/cl" "$files/clfilter/share/clfilter"
cp -r "$project"/{cl,images} "$data/data/share/clfilter"
cp "$build/bin/clfilter.exe" "$data/scripts"
x86_64-w64-mingw32-strip "$files/clfilter/_core.pyd" "$data/scripts/clfilter.exe"
find "$files" -name __pycache__ -prune -exec rm -r {} +
printf '%s\n' 'Wheel-Version: 1.0' 'Generator: clfilter' 'Root-Is-Purelib: false' 'Tag: cp312-abi3-win_amd64' >"$files/$info/WHEEL"

# All libraries are linked in, and so their licences go along.
licences=$files/$info/licenses/carried
for copyright in "$build"/sources/*/debian/copyright; do cp "$copyright" "$licences/$(basename "${copyright%/debian/*}").txt"; done
for copyright in "$build"/root/usr/share/doc/*/copyright /usr/share/doc/{libz-mingw-w64,mingw-w64-common,gcc-mingw-w64-base}/copyright; do
  cp "$copyright" "$licences/$(basename "$(dirname "$copyright")").txt"
done
cp "$nanobind"-*.dist-info/licenses/LICENSE "$licences/nanobind.txt"
sed '/\*\//q' "$nanobind/ext/robin_map/include/tsl/robin_map.h" >"$licences/robin-map.txt"
cp /usr/share/common-licenses/Apache-2.0 "$licences/Apache-2.0.txt"

mkdir -p "$project/dist"
"$build/venv/bin/wheel" pack -d "$project/dist" "$files"
