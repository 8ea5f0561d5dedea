# The host gives the device's bytes on any number of threads, and with each level of vectors that it has.
. "$(dirname "$0")/common.sh"

clfilter check --device reference --json >best.json
threads=(1 2 7)
for vectors in baseline avx2 avx512; do
  if ! CLFILTER_VECTORS=$vectors clfilter devices >/dev/null 2>&1; then
    echo "SKIPPED: $vectors vectors, which this processor lacks"
    continue
  fi
  CLFILTER_VECTORS=$vectors CLFILTER_THREADS=${threads[0]} clfilter check --device reference --json >other.json
  threads=("${threads[@]:1}")
  grep -q "with $vectors vectors" other.json || fail "the report does not name $vectors"
  prints " 0 differ" clfilter check --compare best.json other.json
done

# Under auto, a program that does not build sends the job to the next device. A named device fails.
cp -r "$project/cl" broken
echo 'not a program' >>broken/common/dialect.cl
export CLFILTER_KERNEL_DIR=broken
clfilter card.png wanted.png --kernel gauss7.txt --device reference
clfilter card.png out.png --kernel gauss7.txt --device auto --time 2>said
cmp wanted.png out.png
[ "$(grep -c 'cannot do this job' said)" = 1 ] && grep -Eq '^device .*reference' said || fail "$(cat said)"
if clfilter card.png out.png --kernel gauss7.txt --device opencl 2>said; then fail "a named device fell back"; fi
grep -q "does not build" said || fail "$(tail -n 3 said)"
