# clfilter check on a user's own kernel and chain, with its reports.
. "$(dirname "$0")/common.sh"

if ! clfilter devices | grep -q 'Portable Computing Language'; then
  echo "SKIPPED: kernels with faults, which are safe to run only on PoCL"
  exit
fi
cp "$project"/tests/portability/kernels/* .
bash "$project/tests/portability/textbook_kernels.sh" --device pocl >report 2>&1 || fail "$(cat report)"

# finds TEXT ARGUMENTS...: the check ends with status 1, and its report holds the text.
finds() {
  local text=$1 status=0
  shift
  clfilter check "$@" >report 2>&1 || status=$?
  [ $status = 1 ] && grep -qF -- "$text" report || fail "status $status, and no '$text' from $*: $(cat report)"
}
list=(--device pocl --global 4096 --local 64 --arg 'in:f32[4096]' --arg 'out:f32[4096]')
planted() { finds "$2" --source faults.cl --entry "$1" "${list[@]}" "${@:3}"; }
planted writes_after "writes outside this buffer of 4096 samples, from sample 4096 to sample 4096"
planted writes_before "from sample -3 to sample -3"
planted reads_after "2 samples, from sample 4094 on, depend on memory outside"
planted leaves_some "96 samples, from sample 4000 on, are left unwritten"
planted adds_to_output "depend on what an output held before"
planted changes_input "argument 1 (in:f32[4096]): the kernel changes this input"
finds "changes none of it" --source faults.cl --entry leaves_some --device pocl --global 64 --arg 'inout:f32[64]' --arg 'out:f32[64]'
planted hangs "no answer for 4 s at a run of the kernel" --timeout 4
planted crashes "at a run of the kernel"
if [ "$(nproc)" -gt 1 ]; then planted races "change from run to run"; else echo "SKIPPED: a race, which needs two cores"; fi
finds "takes at most" --source faults.cl --entry leaves_some "${list[@]}" --global 65536 --local 65536
finds "bytes of local memory" --source reduce.cl --device pocl --global 8 --local 8 --arg 'in:f32[8]' --arg 'out:f32[1]' \
  --arg local:100000000 --arg u32:8

# A build that fails is shown with the user's file and line, however an editor has saved that.
printf '\xef\xbb\xbf// a comment\r\n__kernel void f(__global float* a, __global float* b) {\r\n  b[0] = c;\r\n}' >'my "odd" file.cl'
finds 'my "odd" file.cl:3:10' --source 'my "odd" file.cl' "${list[@]}"

# Wrong usage.
usage() { refuses 2 "$1" clfilter check --source reduce.cl --device pocl --device pocl --global 64 "${@:2}"; }
usage "reduce(global const float* in, global float* sums, local float* parts, uint count) takes 4 arguments" --arg i32:1
usage "'count' of reduce(" --arg 'in:f32[64]' --arg 'out:f32[1]' --arg local:256 --arg f32:64
usage "takes f32 there, but these samples are u8" --arg in:card.png --arg 'out:f32[1]' --arg local:256 --arg u32:64
usage "cannot write it" --arg 'out:f32[64]' --arg 'out:f32[1]' --arg local:256 --arg u32:64
usage "an argument is like" --arg 7
usage "is not a size" --arg 'out:f32[0x3]'
usage "round it up to 96" --local 48
usage "--entry must name a kernel" --entry absent
usage "does not go with --source" --median 3
usage "would overwrite card.png" --arg in:f32:card.png --save ./card.png
usage "would overwrite reduce.cl" --junit reduce.cl
refuses 2 "goes with --source" clfilter check --global 4

# One kernel that gives other results under other options stands for several machines.
mkdir folder
echo '__kernel void gain(__global const float* a, __global float* b) { b[get_global_id(0)] = a[get_global_id(0)] * GAIN; }' |
  cat <(echo '#include "gain.h"') - >folder/gain.cl
machine() { echo "#define GAIN $1" >folder/gain.h && POCL_KERNEL_CACHE=0 clfilter check --source folder/gain.cl "${list[@]}" "${@:2}" 2>/dev/null; }
machine 1 --save one.npy --json >a.json
machine 1 --expect one.npy --json >b.json
machine 1.0000002f --json >c.json
prints "1 cases are the same" clfilter check --compare a.json b.json
finds "where a.json opencl:0 has" --compare c.json a.json b.json --report three.md
grep -q '^| argument 2 | differs | same | same |' three.md && grep -q '####' three.md || fail "$(cat three.md)"
prints "1 are close" clfilter check --compare a.json b.json c.json --ulps 4
if machine 1.0000002f --expect one.npy >report; then fail "another result passed"; fi
machine 1.0000002f --expect one.npy --tolerance 0.001 | grep -q 'argument 2  close' || fail "a close result did not pass"
machine 1 --global 2048 --local 32 --json >other.json || true
finds "other.json has no case in common" --compare a.json b.json other.json

# A check that has run nothing does not pass, and says what it has skipped.
mkdir no-drivers
OCL_ICD_VENDORS=$PWD/no-drivers finds "reference is skipped: it does not run OpenCL C" --source reduce.cl --global 4 --arg i32:1

# A chain on the user's own file.
prints "chain  same" clfilter check card.png --median 3 --kernel '1 2 1' --normalize --device pocl
prints "chain  same" clfilter check card.png --threshold 100 --measure table --device pocl
refuses 2 "one file" clfilter check card.png out.png --median 3
clfilter check --quick --list | grep -q '^median/3x3/u8/53x47x3/wrap$' || fail "--quick --list lacks a case"
