#!/bin/bash
# run_on_stand_ins.sh BUILD: runs `clfilter check --quick` on PoCL, under the limits of GPUs that are not here.
set -euo pipefail
build=$(realpath "$1")
PATH=$build/bin:$PATH
. "$(dirname "$0")/../command/common.sh"
export CLFILTER_CACHE_DIR=$PWD/cache
on() { LD_PRELOAD=$build/tests/libstand-in-driver.so STAND_IN=$1 clfilter "${@:2}" --device opencl:0; }

for gpu in rdna:amd gcn:amd iris:lean arc:lean apple:lean mali:lean; do
  prints "the profile ${gpu#*:}-gpu" on "${gpu%:*}" card.png --median 3 --explain
  on "${gpu%:*}" check --quick >report || fail "$(cat report)"
  echo "works: check --quick under the limits of ${gpu%:*}"
done

# The stand-in refuses what such a device would.
echo '__kernel void f(__global float* a) { __local double cells[5000]; cells[get_local_id(0)] = a[0]; barrier(CLK_LOCAL_MEM_FENCE); a[1] = cells[3]; }' >large.cl
refused() { on "$1" check --source large.cl --global 512 --local "$2" --arg 'inout:f32[2]' >report 2>&1 && fail "it has passed"; grep -q "$3" report || fail "$(cat report)"; }
refused gcn 512 "takes at most 256"
refused gcn 256 "40000 bytes of local memory"
refused iris 256 "has no f64"
