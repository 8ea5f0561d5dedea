#!/bin/bash
# run_on_drivers.sh BUILD CONDA_PREFIX: runs `clfilter check` on Mesa, Intel's CPU runtime and Oclgrind.
# PoCL is the device of the test suite.
set -euo pipefail
PATH=$(realpath "$1")/bin:$PATH
intel=$2
project=$(cd "$(dirname "$0")/../.." && pwd)
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

status=0
verdict='^[a-z_]+ +(same|differs|failed|unsupported)'
# Mesa takes ten minutes to build all programs. So it gets one layout of most methods, unless CLFILTER_TEST_EFFORT is set.
some=(correlate/{dense/f32,separable/u8/53,box,fft/f32,wide/u8,alpha,missing/f32,volume/f32} stencil/heat/f32 srad/{region/f32,auto}
  median/{3x3/u8,large/u8,missing} erode/{5x4/u8,disk/u16} add/weighted/u8 matmul unsharp kuan rescale)
[ -z "${CLFILTER_TEST_EFFORT:-}" ] || some=("")
for only in "${some[@]}"; do
  OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe clfilter check --device rusticl --only "$only" >mesa.txt || { cat mesa.txt && status=1; }
  echo "Mesa, $only: $(grep -E "$verdict" mesa.txt)"
done
# conda-forge's runtime needs the newer C++ library that comes with it.
OCL_ICD_VENDORS=$intel/etc/OpenCL/vendors LD_LIBRARY_PATH=$intel/lib clfilter check --device opencl:0 || status=1

# A user's filter gives the same hashes on each of them as on PoCL.
mine() { clfilter check --program "$project/images/perona_malik.cl" --only program/perona_malik/f32 --json "$@" 2>/dev/null; }
mine --device pocl >pocl.json || status=1
OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe mine --device rusticl >rusticl.json || status=1
OCL_ICD_VENDORS=$intel/etc/OpenCL/vendors LD_LIBRARY_PATH=$intel/lib mine --device opencl:0 >intel.json || status=1
for other in rusticl intel; do clfilter check --compare pocl.json $other.json || status=1; done

# Oclgrind interprets, and so takes a few cases of each program. It reports to a log, which must stay empty.
# It does not know some instructions that LLVM's optimiser and inliner produce, and so both are off.
# After each case stands a limit on its groups, whose work-items may all compute however small the image is.
for entry in correlate/separable/f32/2x7x1/wrap=64 correlate/large/f32/2x7x1/symmetric=4 correlate/long/f32/1x1x1/wrap=64 \
  correlate/alpha/u8/2x7x4/keep=8 stencil/row/f64/2x7x1/keep=8 srad/region/f32/2x7=32 \
  median/3x3/u8/2x7x3/clamp=64 median/large/u8/1x1x1/clamp=64 erode/5x4/u16/2x7x2/wrap=64 dilate/2x5/u8/2x7x4/clamp=64 \
  correlate/box/f32/1x1x1/clamp=16 correlate/fft/f32/2x7x1/wrap=16 correlate/wide/f64/2x7x1/symmetric=4 \
  erode/disk/f32/2x7x1/wrap=16 percentile/diamond/f32/2x7x1/wrap=16 \
  kuan/long/u16/2x7x2/wrap=8 bilateral/colour/u8/2x7x3/wrap=8 \
  add/weighted/f64/2x7=64 matmul/133/f32/2x7=128; do
  only=${entry%=*}
  CLFILTER_CACHE_DIR=cache oclgrind --data-races --uninitialized --check-api --max-wgsize "${entry#*=}" --log oclgrind.log \
    --build-options '-cl-opt-disable -Dalways_inline=' \
    clfilter check --device oclgrind --only "$only" >oclgrind.txt || status=1
  echo "Oclgrind, $only: $(grep -E "$verdict" oclgrind.txt)"
  if [ -s oclgrind.log ]; then head -n 20 oclgrind.log && status=1; fi
done

# Formulas compare a row's padding too, which is never stored. So this case goes without the check for uninitialised values.
CLFILTER_CACHE_DIR=cache oclgrind --data-races --check-api --max-wgsize 8 --log oclgrind.log \
  --build-options '-cl-opt-disable -Dalways_inline=' \
  clfilter check --device oclgrind --only correlate/missing/f32/2x7x1/wrap || status=1
if [ -s oclgrind.log ]; then head -n 20 oclgrind.log && status=1; fi

exit $status
