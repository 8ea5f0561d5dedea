. "$(dirname "$0")/common.sh"

check() { clfilter check --device "${CLFILTER_DEVICE:-auto}" --only add/weighted/u8 "$@"; }
prints "add  same" check
check --json >good.json
clfilter check --device reference --only add --json >reference.json
prints "4 cases are the same, 0 differ" clfilter check --compare good.json reference.json

sed 's/"same"/"failed"/; s/"hash"/"error"/' good.json >failed.json
clfilter check --device reference --only matmul --json >other.json
for other in failed.json other.json; do
  if clfilter check --compare good.json $other >report; then fail "$other passed"; fi
done

# With one program altered, it fails, and so does the command that it prints.
cp -r "$project/cl" altered
sed -i 's/(a \* b)/(a * b * ALL(1.02f))/' altered/pointwise/operators.cl
export CLFILTER_KERNEL_DIR=altered
if check >report; then fail "an altered program passed"; fi
grep -Eq '^add +differs' report && grep -Eq 'samples differ, by up to .*first at x' report || fail "$(cat report)"
if $(grep 'clfilter check' report) >/dev/null; then fail "the printed command does not reproduce it"; fi
if check --json >bad.json; then fail "an altered program passed as JSON"; fi
if clfilter check --compare good.json bad.json >report; then fail "different reports compare as equal"; fi
grep -q 'add/weighted/u8/53x47x3 differs' report
refuses 1 "not a report" clfilter check --compare good.json gauss7.txt
