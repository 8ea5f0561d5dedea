# Needs MOCK_DRIVER, the library made from mock_driver.cpp.
. "$(dirname "$0")/common.sh"

on_reference card.png expected.png --kernel gauss7.txt
mkdir none mixed
cp "${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}"/*.icd mixed
echo "$MOCK_DRIVER" >mixed/mock.icd
echo /no/such/library.so >mixed/absent.icd
export CUDA_VISIBLE_DEVICES=
unset CLFILTER_DEVICE OCL_ICD_FILENAMES

# No platform, and a platform with no device.
for vendors in none "$MOCK_DRIVER"; do
  MOCK_FAULT=empty OCL_ICD_VENDORS=$vendors prints "install" clfilter card.png out.png --kernel gauss7.txt
  cmp out.png expected.png
done
OCL_ICD_VENDORS=none CONDA_PREFIX=$PWD prints "ocl-icd-system" clfilter card.png out.png --kernel gauss7.txt

# A check that found only the reference fails, unless that was asked for, and so does a comparison with its report.
for asked in "" "--device auto"; do
  OCL_ICD_VENDORS=none refuses 1 "only the reference" clfilter check --only add --json $asked >alone.json
done
OCL_ICD_VENDORS=none clfilter check --only add --json --device reference >asked.json
if clfilter check --compare asked.json alone.json >report; then fail "a report without a device passed"; fi

refuses 1 "CUDA" clfilter card.png out.png --kernel gauss7.txt --device cuda

# Broken drivers do not hide a good one.
export OCL_ICD_VENDORS=$PWD/mixed
MOCK_FAULT=error prints "opencl:" clfilter card.png out.png --kernel gauss7.txt --time
cmp out.png expected.png

# One that crashes or hangs costs its own column of the check.
rm mixed/*
echo "$MOCK_DRIVER" >mixed/mock.icd
for fault in crash hang; do
  if MOCK_FAULT=$fault clfilter check --only add --timeout 5 >report 2>/dev/null; then fail "a $fault passed"; fi
  grep -Eq '^add +failed +same' report && grep -Eq 'crashed|no answer' report || fail "$(cat report)"
done
MOCK_FAULT=crash clfilter check --only add --json >crashed.json 2>/dev/null || true
if clfilter check --compare asked.json crashed.json >report; then fail "a report of a crash passed"; fi
grep -q 'crashed.json opencl:0 failed' report && grep -q 'asked.json reference' report || fail "$(cat report)"
