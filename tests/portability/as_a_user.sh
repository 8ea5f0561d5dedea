#!/bin/bash
# as_a_user.sh COMMAND...: another system's clfilter, such as `wine clfilter.exe`, does everyday jobs with files, and
# gives the pixels of the clfilter on the PATH.
. "$(dirname "$0")/../command/common.sh"
other() { "${command[@]}" "$@"; }
command=("$@")
# ISA-L packs the same pixels differently on Arm.
same_pixels() { cmp <(on_reference "$1" - --format npy --type u8) <(on_reference "$2" - --format npy --type u8 || echo failed); }
export LC_ALL=C.UTF-8
blur=(--kernel gaussian:1.7)
on_reference card.png expected.png "${blur[@]}"

# The main job, on the best device that it finds.
on_reference card.png main.png --kernel gauss7.txt
other card.png out.png --kernel gauss7.txt --time 2>&1 | grep '^device'
same_pixels out.png main.png
export CLFILTER_DEVICE=reference

# Every format, written there and read here, and the other way round.
for format in png tif npy bmp tga jpg; do
  other card.png "there.$format" "${blur[@]}"
  on_reference card.png "here.$format" "${blur[@]}"
  same_pixels "there.$format" "here.$format"
  on_reference "here.$format" first.npy --type u8
  other "here.$format" second.npy --type u8
  cmp first.npy second.npy
done

# Names in several scripts, with spaces, beyond 16 bits.
folder='Bilder über 写真 🙂'
mkdir "$folder"
cp card.png "$folder/вход.png"
cp gauss7.txt "$folder/πυρήνας.txt"
CLFILTER_CACHE_DIR="$folder/кэш" other "$folder/вход.png" "$folder/出力.png" --kernel "$folder/πυρήνας.txt"
same_pixels "$folder/出力.png" main.png
other "$folder/вход.png" --out-dir "$folder/új" "${blur[@]}"
same_pixels "$folder/új/вход.png" expected.png
refuses 1 "нет.png" other нет.png out.png "${blur[@]}"
refuses 2 "would replace the input" other "$folder/вход.png" --out-dir "$folder" "${blur[@]}"

# Standard input and output are binary, as files and as pipes.
other - - "${blur[@]}" <card.png >redirected.png
same_pixels redirected.png expected.png
# shellcheck disable=SC2002
cat card.png | other - - "${blur[@]}" | cat >piped.png
cmp piped.png redirected.png

# OUT is replaced whole or not at all, and may be IN.
mkdir alone
cp card.png alone/picture.png
head -c 9000 card.png >cut.png
refuses 1 "cut.png" other cut.png alone/picture.png "${blur[@]}"
cmp alone/picture.png card.png
other alone/picture.png alone/picture.png "${blur[@]}"
same_pixels alone/picture.png expected.png
[ "$(ls -A alone)" = picture.png ] || fail "left behind: $(ls -A alone)"
echo "works: everyday jobs with $*"
