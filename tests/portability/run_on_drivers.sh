#!/bin/bash
# run_on_drivers.sh BUILD CONDA_PREFIX: runs `clfilter check` on Mesa, Intel's CPU runtime and Oclgrind.
# PoCL is the device of the test suite.
set -euo pipefail
PATH=$(realpath "$1")/bin:$PATH
intel=$2
project=$(cd "$(dirname "$0")/../.." && pwd)
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

check_on_pocl() { clfilter check --device pocl "$@"; }
check_on_mesa() { OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe clfilter check --device rusticl "$@"; }
# conda-forge's runtime needs the newer C++ library that comes with it.
check_on_intel() { OCL_ICD_VENDORS=$intel/etc/OpenCL/vendors LD_LIBRARY_PATH=$intel/lib clfilter check --device opencl:0 "$@"; }

status=0
verdict='^[a-z_]+ +(same|differs|failed|unsupported)'
# To build all programs takes Mesa ten minutes, and Intel's runtime five. So they get one layout of most methods, unless
# CLFILTER_TEST_EFFORT is set.
some=(correlate/{dense/f32,separable/u8/53,oblong/u8,box,word-box,wide-word-box,fft/f32,wide/u8,hidden/u8/53,missing/f32,volume/f32} stencil/heat/f32 srad/{region/f32,auto}
  median/{3x3/u8,large/u8,column/i8,missing} erode/{5x4/u8,disk/u16} add/weighted/u8 matmul unsharp kuan rescale calc crop resize/{larger,smaller/u8} rotate/linear/u8 threshold/otsu/u8 clahe/tiles/u8 nlm/small/u8
  backward/{weights-wrap,dilate-clamp/f32,resize/f32})
[ -z "${CLFILTER_TEST_EFFORT:-}" ] || some=("")
for driver in mesa intel; do
  for only in "${some[@]}"; do
    check_on_$driver --only "$only" >check.txt || { cat check.txt && status=1; }
    echo "$driver, $only: $(grep -E "$verdict" check.txt)"
  done
done

# A user's filter gives the same hashes on each of them as on PoCL.
for driver in pocl mesa intel; do
  check_on_$driver --program "$project/images/perona_malik.cl" --only program/perona_malik/f32 --json >$driver.json 2>/dev/null || status=1
done
for other in mesa intel; do clfilter check --compare pocl.json $other.json || status=1; done

# Ordinary kernels raise no alarm on any of them, and their results agree.
kernels() { "$project/tests/portability/textbook_kernels.sh" --device opencl:0 --json | awk -v name="$1" '/^{/ { n++ } { print > (name "-" n) }'; }
kernels pocl 2>/dev/null || status=1
OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe kernels mesa 2>/dev/null || status=1
OCL_ICD_VENDORS=$intel/etc/OpenCL/vendors LD_LIBRARY_PATH=$intel/lib kernels intel 2>/dev/null || status=1
for k in 1 2 3 4 5; do clfilter check --compare {pocl,mesa,intel}-$k --ulps 16 || status=1; done

# Oclgrind interprets, and so takes a few cases of each program, one of them for over a minute. It reports to a log, which must stay empty.
# It does not know some instructions that LLVM's optimiser and inliner produce, and so both are off.
# After each case stands a limit on its groups, whose work-items may all compute however small the image is.
for entry in correlate/separable/f32/2x7x1/wrap=64 correlate/large/f32/2x7x1/symmetric=4 correlate/long/f32/1x1x1/wrap=64 \
  correlate/hidden/u8/2x7x4/keep=8 stencil/row/f64/2x7x1/keep=8 srad/region/f32/2x7=32 \
  median/3x3/u8/2x7x3/clamp=64 median/large/u8/1x1x1/clamp=64 erode/5x4/u16/2x7x2/wrap=64 dilate/2x5/u8/2x7x4/clamp=64 \
  correlate/box/f32/1x1x1/clamp=16 correlate/word-box/u16/2x7x1/wrap=16 correlate/wide-word-box/i16/2x7x2/wrap=16 \
  correlate/fft/f32/2x7x1/wrap=16 correlate/wide/f64/2x7x1/symmetric=4 \
  erode/disk/f32/2x7x1/wrap=16 percentile/diamond/f32/2x7x1/wrap=16 median/column/i8/1x4099x1/wrap=16 \
  kuan/long/u16/2x7x2/wrap=8 bilateral/colour/u8/2x7x3/wrap=8 \
  add/weighted/f64/2x7=64 matmul/133/f32/2x7=128; do
  only=${entry%=*}
  CLFILTER_CACHE_DIR=cache oclgrind --data-races --uninitialized --check-api --max-wgsize "${entry#*=}" --log oclgrind.log \
    --build-options '-cl-opt-disable -Dalways_inline=' \
    clfilter check --device oclgrind --only "$only" --timeout 600 >oclgrind.txt || { cat oclgrind.txt && status=1; }
  echo "Oclgrind, $only: $(grep -E "$verdict" oclgrind.txt)"
  if [ -s oclgrind.log ]; then head -n 20 oclgrind.log && status=1; fi
done

# Expressions compare a row's padding too, which is never stored. So this case goes without the check for uninitialised values.
CLFILTER_CACHE_DIR=cache oclgrind --data-races --check-api --max-wgsize 8 --log oclgrind.log \
  --build-options '-cl-opt-disable -Dalways_inline=' \
  clfilter check --device oclgrind --only correlate/missing/f32/2x7x1/wrap || status=1
if [ -s oclgrind.log ]; then head -n 20 oclgrind.log && status=1; fi

exit $status
