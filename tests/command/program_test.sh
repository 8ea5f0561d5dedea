. "$(dirname "$0")/common.sh"

clfilter speckle.png mine.png --program sharpen.cl --set amount=1
clfilter speckle.png kernel.png --kernel sharpen
cmp mine.png kernel.png
# As an editor on Windows saves it, under a name that is no C.
(printf '\xef\xbb\xbf' && sed 's/$/\r/' sharpen.cl) >'a "b" \.cl'
clfilter speckle.png saved.png --program 'a "b" \.cl' --set amount=1
cmp mine.png saved.png
refuses 2 "no parameter 'amout'; use amount" clfilter speckle.png out.png --program sharpen.cl --set amout=1
refuses 2 "is not a number" clfilter speckle.png out.png --program sharpen.cl --set 'amount=1;x'
refuses 1 "cannot run sharpen.cl" on_reference speckle.png out.png --program sharpen.cl

# The second device is held against the first. Here it is the same one.
both=(--device "${CLFILTER_DEVICE:-auto}" --device "${CLFILTER_DEVICE:-auto}")
sed 's/w->amount \*/1 \/ w->amount */' sharpen.cl >divides.cl
prints "divides.cl:8: '/' rounds differently" clfilter check --program divides.cl "${both[@]}" --only program/divides/u8 --junit report.xml
grep -Eq '^program +same +same' printed && grep -q 'tests="6" failures="0"' report.xml || fail "$(cat printed report.xml)"

# Each of several programs is checked, with the options that follow it.
sed 's/w->amount/nonsense/' sharpen.cl >broken.cl
if clfilter check --program broken.cl --program sharpen.cl --set amount=2 speckle.png "${both[@]}" >report; then
  fail "a broken program passed before a sound one"
fi
grep -q 'program/broken/' report && ! grep -q 'program/sharpen/' report || fail "$(cat report)"

# A planted difference is shown with its values, and its bundle shows it without clfilter.
cp -r "$project/cl" altered
sed -i 's/(a \* b)/(a * b * ALL(1.000001f))/' altered/pointwise/operators.cl
if CLFILTER_KERNEL_DIR=altered clfilter check "${both[@]:0:2}" --only add/weighted/f32/53 --bundle bundle --junit report.xml >report; then
  fail "an altered program passed"
fi
grep -Eq 'where reference has .* ulp\)' report && grep -q 'not the installed ones: pointwise/operators.cl' report || fail "$(cat report)"
grep -q '<failure message="[0-9]* samples differ' report.xml
refuses 2 "not empty" clfilter check --bundle bundle
if grep -q '^cuda' report; then
  echo "SKIPPED: replaying a bundle, which for CUDA needs nvcc"
  exit
fi
cd bundle
eval "$(grep ' cc ' README.txt)"
if ./replay >../replayed; then fail "the bundle shows no difference"; fi
grep -q "^$(grep -Eo '[0-9]+ samples differ' ../report | cut -d' ' -f1) of 2491 samples differ" ../replayed || fail "$(cat ../replayed)"
sed -i 's/ \* ALL(1.000001f)//' pointwise-*.cl
prints "0 of 2491 samples differ" ./replay
