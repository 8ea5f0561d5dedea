# Needs MOCK_CUDA, the library made from mock_cuda.cpp.
. "$(dirname "$0")/common.sh"

if [ -z "${MOCK_CUDA:-}" ]; then
  echo "SKIPPED: old and new CUDA cards, because this build has no CUDA backend"
  exit
fi
on_reference card.png expected.png --kernel box:3
mkdir mock none
ln -s "$MOCK_CUDA" mock/libcuda.so.1
export LD_LIBRARY_PATH=$PWD/mock OCL_ICD_VENDORS=$PWD/none CLFILTER_CACHE_DIR=cache
unset CLFILTER_DEVICE OCL_ICD_FILENAMES

# A card that is older than NVRTC is passed over, with the reason.
export MOCK_CAPABILITY=20
clfilter card.png out.png --kernel box:3 2>/dev/null
cmp out.png expected.png
prints "this card is sm_20" clfilter devices
refuses 1 "this card is sm_20" clfilter card.png out.png --kernel box:3 --device cuda

# One that NVRTC knows gets machine code, and a newer one PTX.
MOCK_CAPABILITY=80 prints "machine code" clfilter card.png out.png --kernel box:3
MOCK_CAPABILITY=990 prints "PTX" clfilter card.png out.png --kernel box:3

# NVRTC outside the system's search path finds the library beside it.
loader=$(ldd "$(command -v clfilter)" | grep -o '/.*/ld-linux[^ ]*')
MOCK_CAPABILITY=86 prints "machine code" "$loader" --inhibit-cache "$(command -v clfilter)" card.png out.png --kernel box:3
