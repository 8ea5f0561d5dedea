#!/bin/bash
# Builds, on Debian, a wheel in dist/ that carries all the libraries that it needs, with their licences. It needs
# micromamba, for a Python and a patchelf that are newer than Debian 12's.
set -euo pipefail
project=$(realpath "$(dirname "$0")/..")
work=$project/build-wheel
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
"$project/cmake/setup.sh" packages dpkg-dev
mkdir -p "$work"

[ -d "$work/tools" ] || micromamba create -qy -p "$work/tools" --override-channels -c conda-forge python=3.12 patchelf=0.17
"$work/tools/bin/python" -m venv "$work/venv"
ln -sf "$work/tools/bin/patchelf" "$work/venv/bin"
PATH=$work/venv/bin:$PATH
pip install -q auditwheel wheel scikit-build-core nanobind
cd "$work"

# Debian's libtiff needs JBIG-KIT, whose GPL would then bind the whole wheel. This is the same without it.
if [ ! -d tiff ]; then
  # shellcheck disable=SC1091
  . "$project/cmake/debian.sh"
  start_downloads "$work/apt" "$(dpkg --print-architecture)"
  debian source tiff
  cmake -S tiff-*/ -B built-tiff -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$work/tiff" -DCMAKE_INSTALL_LIBDIR=lib \
    -Djbig=OFF -Dcxx=OFF -Dtiff-{tools,tests,contrib,docs}=OFF >/dev/null
  cmake --build built-tiff --target install >/dev/null
fi

rm -rf plain repaired unpacked
pip wheel -q --no-deps --no-build-isolation -w plain -Cbuild-dir="$work/built" \
  -Ccmake.define.Codecs_tiff_LIBRARY="$work/tiff/lib/libtiff.so" "$project"
LD_LIBRARY_PATH=$work/tiff/lib auditwheel repair -w repaired plain/*.whl 2>auditwheel.log || { cat auditwheel.log && exit 1; }

wheel unpack -d unpacked repaired/*.whl >/dev/null
licences=$(echo unpacked/*/*.dist-info)/licenses/carried
mkdir -p "$licences"
# auditwheel has put a hash into each name, as in libspng-1a2b3c4d.so.0.
shared=$(for library in unpacked/*/clfilter.libs/*; do
  dpkg --search "*/lib/$(c++ -print-multiarch)/$(basename "$library" | sed -E 's/-[0-9a-f]{8}\./\./')" | cut -d: -f1
done)
for package in $shared libstb-dev opencl-c-headers opencl-clhpp-headers libcli11-dev nlohmann-json3-dev; do
  cp "/usr/share/doc/$package/copyright" "$licences/$package.txt"
done
cp venv/lib/*/site-packages/nanobind-*.dist-info/licenses/LICENSE "$licences/nanobind.txt"
# nanobind has a hash map inside, whose licence heads its file.
sed '/\*\//q' venv/lib/*/site-packages/nanobind/ext/robin_map/include/tsl/robin_map.h >"$licences/robin-map.txt"
# Debian's files refer to this one.
cp /usr/share/common-licenses/Apache-2.0 "$licences/Apache-2.0.txt"

mkdir -p "$project/dist"
wheel pack -d "$project/dist" unpacked/*/
