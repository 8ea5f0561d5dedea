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
refuses 1 "CUDA" clfilter card.png out.png --kernel gauss7.txt --device cuda

# Broken drivers do not hide a good one.
export OCL_ICD_VENDORS=$PWD/mixed
MOCK_FAULT=error prints "opencl:" clfilter card.png out.png --kernel gauss7.txt --time
cmp out.png expected.png

# One that crashes or hangs costs its own column of the check.
rm mixed/*
echo "$MOCK_DRIVER" >mixed/mock.icd
for fault in crash hang; do
  if MOCK_FAULT=$fault clfilter check --only add --timeout 2 >report 2>/dev/null; then fail "a $fault passed"; fi
  grep -Eq '^add +failed +same' report && grep -Eq 'crashed|no answer' report || fail "$(cat report)"
done
