#!/bin/bash
# compile_for_gpus.sh BUILD: compiles every program, in each of its schedules, for NVIDIA, AMD and Intel GPUs.
# It takes one architecture of each, unless CLFILTER_TEST_EFFORT is set.
set -euo pipefail
build=$(realpath "$1")
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

"$build/bin/write-programs" . sm_75 ${CLFILTER_TEST_EFFORT:+sm_120}
# each COMMAND FILE...: runs the shell's command with each file as $0.
each() { printf '%s\n' "${@:2}" | xargs -P "$(nproc)" -I {} bash -c "$1" {}; }
name_of() { echo "$1 ($(grep '^#line' "$1" | tail -n 1 | cut -d'"' -f2))"; }

# What a profile chooses may take so much scratch memory for each work-item on RDNA, and spill so many registers on
# Intel's GPUs. No program may be left with a real call on AMD's.
most_scratch_bytes=192
most_spills=64
status=0

libraries=$(dirname "$(dpkg -L rocm-device-libs | grep '/opencl.bc$')")
for target in gfx1030 ${CLFILTER_TEST_EFFORT:+gfx900}; do
  clang="clang-15 -x cl -cl-std=CL1.2 -w -target amdgcn-amd-amdhsa -mcpu=$target --rocm-device-lib-path=$libraries -S"
  each "$clang -O3 \$0 -o \$0.$target" amd-*.cl
  each "$clang -O1 \$0 -o \$0.$target" other-*.cl
  echo "$(printf '%s\n' ./*.$target | wc -l) programs compile for AMD $target"
done
for program in amd-*.cl; do
  scratch=$(grep -oP 'private_segment_fixed_size: *\K\d+' "$program.gfx1030")
  if [ "$scratch" -gt $most_scratch_bytes ] || grep -q s_swappc "$program.gfx1030"; then
    echo "FAILED: $(name_of "$program") has $scratch bytes of scratch memory on gfx1030, or a call" && status=1
  fi
done

# shellcheck disable=SC2016
each 'ocloc compile -device skl -options -cl-std=CL1.2 -file "$0" >"$0.log" 2>&1 || { cat "$0.log"; exit 255; }' lean-*.cl other-*.cl
echo "$(printf '%s\n' ./*.log | wc -l) programs compile for Intel Gen9"
for program in lean-*.cl; do
  spills=$(grep -oP 'spilled around \K\d+' "$program.log" || echo 0)
  if [ "$spills" -gt $most_spills ]; then echo "FAILED: $(name_of "$program") spills $spills registers on Gen9" && status=1; fi
done
exit $status
