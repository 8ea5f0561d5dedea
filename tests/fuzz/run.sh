#!/bin/bash
# run.sh FOLDER OPTION...: builds the fuzzer in FOLDER, and runs it on each reader with libFuzzer's options,
# such as -max_total_time=600. What it finds is left in FOLDER.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
mkdir -p "$1"/{kernel,npy,png,exif,pnm,bmp,jpeg,tiff,stack,nifti,expression,recipe}
cd "$1"
shift

# The readers are instrumented. What else they call comes from the library, as it was built.
printf '#include "%s"\n' "$project"/lib/{platform,platform/posix,values,values/loops,files,files/tiff}/*.cpp \
  "$project"/lib/{operations/pointwise/calc_text,graph/expression,execute/recipes/reading}.cpp "$project/tests/fuzz/readers.cpp" \
  "$project"/lib/files/nifti/{codec,header}.cpp >all.cpp
clang++ -std=c++20 ${FUZZ_OPTIMISE:--O1} -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -I"$project/lib" -I"$project/cl" -I"$project/lib/include" -isystem /usr/include/stb -isystem /usr/include/nifti all.cpp \
  -Wl,--allow-multiple-definition "${CLFILTER_BUILD:-$project/build}/lib/libclfilter.a" -lOpenCL -lspng -ljpeg -ltiff -lisal -lz -llcms2 -lpugixml -lnifti2 -o fuzzer

cp "$project"/images/*.{txt,con} kernel
printf 'CONV NORM\n0,25;0,5\r\n"1,5";1/9' >kernel/sheet
printf '3x1+0+0: 1 - nan * 2 + 1' >kernel/magick
printf 'float k[1][2] = (1/2) * np.array({1.f, 2}, dtype=float32); // x' >kernel/literal
printf "\x93NUMPY\1\0\x39\0{'descr': '>i2', 'fortran_order': True, 'shape': (2, 1)}\nabcd" >npy/seed
cp "$project/images/badge.png" png
printf 'Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0\0' >exif/seed
printf 'P5 #\n2 1 300\n\0a\0b' >pnm/seed

printf 'BM\0\0\0\0\0\0\0\0\x3e\0\0\0\x28\0\0\0\3\0\0\0\2\0\0\0\1\0\x08\0\1\0\0\0%020dabc\0def\0\3\1\0\0\0\3\0\1\0\0\0\1' 0 >bmp/seed
printf 'P5 9 9 255 %081d' 1 | "${CLFILTER_BUILD:-$project/build}/bin/clfilter" - - --type u8 --format jpg --device reference >jpeg/seed

"${CLFILTER_BUILD:-$project/build}/bin/clfilter" jpeg/seed tiff/seed.tif --type u16 --compression 0 --device reference
for name in seed.nii seed.nii.gz; do
  "${CLFILTER_BUILD:-$project/build}/bin/clfilter" jpeg/seed nifti/$name --type i16 --device reference
done
printf 'ImageJ=1\nimages=6\nchannels=2\nslices=3\norder=zct\nspacing=2' >stack/imagej
printf '{"shape": [2, 3, 4, 4], "axes": "TZYX"}' >stack/shaped
printf '<OME><Image><Pixels DimensionOrder="XYZCT" SizeZ="3" SizeC="2"><TiffData IFD="3" PlaneCount="3"/><TiffData FirstC="1" IFD="0" PlaneCount="3"/></Pixels></Image></OME>' >stack/ome
printf 'x[0] > 1e2 && !isnan(@in[1]) ? clamp(-x[2] %% 3, 0, pi) : pow(x[1], .5), (2)' >expression/seed
printf '# clfilter recipe 1\n--border=wrap --median 3 \\\n--calc "x + 1" --as a --linear' >recipe/seed

readers=(kernel npy png exif pnm bmp jpeg tiff stack nifti expression recipe)
for reader in "${readers[@]}"; do
  READER=$reader ./fuzzer -max_len=4096 -timeout=10 -artifact_prefix="$reader-" "$@" "$reader" 2>"$reader.log" &
done
status=0
for _ in "${readers[@]}"; do wait -n || status=1; done
tail -n "$((status ? 30 : 1))" ./*.log
exit $status
