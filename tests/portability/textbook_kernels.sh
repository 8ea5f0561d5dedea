#!/bin/bash
# textbook_kernels.sh [OPTION...]: checks five sound kernels with the clfilter on the PATH. The options go to each check.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
images=$here/../../images
options=("$@")
check() { clfilter check --source "$here/kernels/$1.cl" "${@:2}" "${options[@]}"; }

# Compilers may or may not fuse a product with a sum, so sums of floats get a few units in the last place.
check convolve --global 608x400 --local 16x8 --ulps 16 --arg 'in:f32[600x400]' --arg 'out:f32[600x400]' \
  --arg "in:$images/gauss7.txt" --arg i32:600 --arg i32:400 --arg i32:7
check tiled --global 608x400 --local 16x16 --arg 'in:u8[600x400]' --arg 'out:u8[600x400]' --arg local:1600 \
  --arg i32:600 --arg i32:400
check sharpen_image --global 600x400 --arg "image:$images/card.png" --arg 'image-out:u8[600x400x4]'
check reduce --global 100096 --local 128 --arg 'in:f32[100000]' --arg 'out:f32[782]' --arg local:512 --arg u32:100000
check product --global 128x128 --local 16x16 --options '-D TILE=16' --ulps 16 --arg i32:128 --arg 'in:f32[128x128]' \
  --arg 'in:f32[128x128]' --arg 'out:f32[128x128]'
