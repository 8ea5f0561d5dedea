#!/bin/bash
# bare_wheel.sh BUILD WHEEL PIP: installs the wheel in a new minimal Debian 13, under its Python 3.13 and in a conda
# environment with Python 3.12, and blurs a picture there: first without any OpenCL, and then on drivers.
set -euo pipefail
. "$(dirname "$0")/new_debian.sh"
new_debian trixie
"$1/bin/clfilter" "$project/images/card.png" "$root/expected.png" --kernel "$project/images/gauss7.txt" --device reference
mkdir "$root/wheels"
cp "$2" "$root/wheels"
for version in 3.12 3.13; do "$3" download -q -d "$root/wheels" --only-binary :all: --python-version $version numpy; done

# blurs PREFIX DEVICE [VARIABLE=VALUE...]: the command and Python each take that device unasked.
blurs() {
  local prefix=$1 device=$2 images=$1/share/clfilter/images
  shift 2
  quietly inside "$@" "$prefix/bin/clfilter" "$images/card.png" command.png --kernel "$images/gauss7.txt" --time
  grep -E "^device .*$device" "$root/log"
  quietly inside "$@" "$prefix/bin/python" -c 'import clfilter, sys
clfilter.write_image("python.png", clfilter.correlate(clfilter.read_image(sys.argv[1]), sys.argv[2]))
clfilter.Pipeline().run_file("python.png", "python.tif")
print(clfilter.default_context())' "$images/card.png" "$images/gauss7.txt"
  grep -E "Context on .*$device" "$root/log"
  cmp "$root/command.png" "$root/expected.png"
  cmp "$root/python.png" "$root/expected.png"
  rm "$root"/{command,python}.png
}
install_in() { quietly inside "$1/bin/python" -m pip install --no-index --find-links /wheels clfilter; }

quietly inside sh -c 'apt-get update && apt-get install -y --no-install-recommends python3-venv && python3 -m venv /venv'
if inside ldconfig -p | grep -E 'libOpenCL|libspng|libtiff|libjpeg|libisal|liblcms|libpugixml'; then exit 1; fi
install_in /venv
blurs /venv reference
echo "works: the wheel without OpenCL"

quietly micromamba create -y -p "$root/conda" --relocate-prefix /conda --override-channels -c conda-forge python=3.12 pip intel-opencl-rt
install_in /conda
blurs /conda opencl:0 CONDA_PREFIX=/conda LD_LIBRARY_PATH=/conda/lib
echo "works: the wheel on a conda environment's driver"

quietly inside apt-get install -y --no-install-recommends pocl-opencl-icd
blurs /venv '(pthread|cpu)-'
blurs /conda '(pthread|cpu)-' CONDA_PREFIX=/conda LD_LIBRARY_PATH=/conda/lib
echo "works: the wheel on the system's driver, beside conda's loader too"
