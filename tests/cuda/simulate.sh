#!/bin/bash
# simulate.sh BUILD PYTHON [OPTION...]: runs this folder's Python tests without a card, on the simulated driver and on
# stand-ins for CuPy and PyTorch. The options go to pytest.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
driver=$(realpath "$1")/simulated-cuda
if [ ! -d "$driver" ]; then
  echo "SKIPPED: arrays on CUDA devices, because this build has no CUDA backend"
  exit
fi
LD_LIBRARY_PATH=$driver PYTHONPATH=$here/stand_ins${PYTHONPATH:+:$PYTHONPATH} "$2" -m pytest -q "$here" "${@:3}"
