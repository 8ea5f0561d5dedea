#!/bin/bash
# run_on_drivers.sh BUILD INTEL_RUNTIME: runs `clfilter check` on PoCL, Mesa, Intel's CPU runtime and Oclgrind.
set -euo pipefail
PATH=$(realpath "$1")/bin:$PATH
intel=$2
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

OCL_ICD_VENDORS=pocl.icd clfilter check --device pocl >pocl.txt &
pocl=$!
status=0
OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe clfilter check --device rusticl || status=1
OCL_ICD_VENDORS=$intel clfilter check --device opencl:0 || status=1

# Oclgrind interprets, and so takes a few cases of each program. It reports to a log, which must stay empty.
for only in correlate/separable/u8/2x7x3/wrap correlate/{large/f32,long/f32}/2x7x1/symmetric correlate/alpha/u8/2x7x4/keep \
  stencil/heat/f32/53x47x1/reflect101 srad/region/f32/53 median/{3x3/u8/53x47x3,large/u8/2x7x1}/clamp \
  erode/5x4/u16/53x47x2/valid add/weighted/f64/53 matmul/133/f32/53; do
  CLFILTER_CACHE_DIR=cache oclgrind --data-races --uninitialized --check-api --log oclgrind.log \
    clfilter check --device oclgrind --only "$only" >oclgrind.txt || status=1
  echo "Oclgrind, $only: $(tail -n 1 oclgrind.txt)"
  if [ -s oclgrind.log ]; then head -n 20 oclgrind.log && status=1; fi
done

wait $pocl || status=1
cat pocl.txt
exit $status
