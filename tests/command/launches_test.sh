# Needs FAILING_LIBRARY, made from failing_launch.cpp.
. "$(dirname "$0")/common.sh"

if ! clfilter card.png old.png --kernel box:3 --time 2>&1 | grep -q 'opencl:'; then
  echo "SKIPPED: launches that fail, which need an OpenCL device"
  exit
fi
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0:detect_leaks=0
failing() { LD_PRELOAD=$FAILING_LIBRARY LAUNCH_FAULT=$1 FAILING_LAUNCH=$2 timeout 100 clfilter "${@:3}"; }

# Whichever launch the driver aborts, the run fails and OUT stays as it was.
cp old.png out.png
for launch in 1 2 3; do
  refuses 1 "failed with error" failing aborted $launch card.png out.png --kernel box:3 --kernel box:3 --kernel box:3
done
refuses 1 "failed with error" failing aborted 5 card.png out.png --kernel box:3 --max-memory 200K
refuses 1 "failed with error" failing aborted 1 card.png out.png --srad 2
cmp out.png old.png

# A launch that is refused is tried again in smaller bands, a few times.
refuses 1 "-5 (CL_OUT_OF_RESOURCES)" failing refused 1 card.png out.png --kernel box:3
cmp out.png old.png
clfilter card.png whole.png --kernel box:3
prints " bands, " failing short 1 card.png out.png --kernel box:3 --time
cmp out.png whole.png
