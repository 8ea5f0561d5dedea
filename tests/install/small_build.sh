#!/bin/bash
# small_build.sh BUILD FOLDER: builds the command with CLFILTER_CODECS=stb in FOLDER, and compares it with BUILD's.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
full=$(realpath "$1")/bin/clfilter
cmake -S "$project" -B "$2" -DCLFILTER_CODECS=stb -DCLFILTER_CUDA=OFF -DCLFILTER_WERROR=ON -DBUILD_TESTING=OFF \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=32 >/dev/null
cmake --build "$2" --target clfilter_command >/dev/null
small=$(realpath "$2")/bin/clfilter
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed in line $LINENO" >&2' ERR
cd "$work"
export CLFILTER_DEVICE=reference

# It needs the OpenCL loader and the system's own libraries alone.
[ -z "$(ldd "$small" | grep -vE 'vdso|ld-linux|lib(OpenCL|stdc\+\+|gcc_s|m|c|dl|pthread)\.so')" ]

# A PNG has the same pixels and metadata, whichever build reads or writes it.
"$full" "$project/images/badge.png" deep.png --type u16 --gaussian 1
cp "$project"/images/{card,badge,cells}.png .
for name in card badge cells deep; do
  "$full" $name.png full.png --median 3
  "$small" $name.png small.png --median 3
  "$full" small.png again.png --abs
  cmp full.png again.png
done

# Two decoders of JPEG round differently, so the largest difference is compared.
differs_by_at_most() {
  "$full" "$2" difference.npy --calc "abs(x - @other) > $1" --load "other=$3" --type u8 --measure far.csv
  [ "$(wc -l <far.csv)" -eq 1 ]
}
"$full" "$project/images/coffee.jpg" full.png --abs
"$small" "$project/images/coffee.jpg" small.png --abs
differs_by_at_most 4 full.png small.png
"$small" full.png small.jpg --abs --quality 100
differs_by_at_most 8 full.png small.jpg

# A camera's JPEG may declare a preview or a gain map, which does not change the picture.
{ printf '\xFF\xD8\xFF\xE2\x00\x0AMPF\x00II*\x00' && tail -c +3 "$project/images/coffee.jpg"; } >camera.jpg
"$small" camera.jpg camera.png --abs
differs_by_at_most 0 small.png camera.png

is_refused() { ! "$small" "$2" "$3" --abs 2>message && grep -q "$1" message && [ ! -e "$3" ]; }
"$full" card.png card.tif --abs
is_refused CLFILTER_CODECS card.tif out.png
is_refused CLFILTER_CODECS card.png out.nii
head -c 20000 "$project/images/coffee.jpg" >cut.jpg
is_refused 'cut off' cut.jpg out.png
printf '\x55\xAA' | dd of=cells.png bs=1 seek=5000 conv=notrunc status=none
is_refused damaged cells.png out.png
echo "The build on stb gives the same pixels."
