#!/bin/bash
# compile_for_gpus.sh BUILD: compiles every program, in each of its schedules, for NVIDIA, AMD and Intel GPUs.
# It takes one architecture of each, unless CLFILTER_TEST_EFFORT is set.
set -euo pipefail
build=$(realpath "$1")
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

"$build/bin/write-programs" . sm_75 ${CLFILTER_TEST_EFFORT:+sm_120}
each() { printf '%s\n' ./*.cl | xargs -P "$(nproc)" -I {} "$@"; }
count=$(printf '%s\n' ./*.cl | wc -l)

libraries=$(dirname "$(dpkg -L rocm-device-libs | grep '/opencl.bc$')")
for target in gfx1030 ${CLFILTER_TEST_EFFORT:+gfx900}; do
  each clang-15 -x cl -cl-std=CL1.2 -O1 -w -target amdgcn-amd-amdhsa -mcpu=$target --rocm-device-lib-path="$libraries" -c {} -o {}.$target
  echo "$count programs compile for AMD $target"
done
each sh -c 'ocloc compile -q -device skl -options "-cl-std=CL1.2 -w" -file "$0" >"$0.log" || { cat "$0.log"; exit 255; }' {}
echo "$count programs compile for Intel Gen9"
