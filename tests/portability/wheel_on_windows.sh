#!/bin/bash
# wheel_on_windows.sh BUILD WHEEL: installs the wheel into a Python for Windows under Wine, and uses it with and without
# OpenCL.dll. The results must be those of the clfilter on the PATH, which is this machine's.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
build=$1
export WINEPREFIX=$build/wine WINEDEBUG=-all
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$build/python" "$project/images/card.png" .
"$build/venv/bin/pip" download -q --only-binary :all: --platform win_amd64 --python-version 3.12 -d wheels pip 'numpy<2'
wine winecfg /v win10
# Wine 8 lacks functions that this module of Python's and that NumPy 2 call.
rm python/DLLs/_wmi.pyd
# Python needs streams that Wine can pass on, which a closed terminal is not.
python() { wine python/python.exe "$@" </dev/null 2>&1 | cat; }
python "$(echo wheels/pip-*.whl)/pip" install -q --no-index --no-compile --no-warn-script-location --find-links wheels "$2"

cat >job.py <<'END'
import sys

import clfilter
import clfilter.ndimage

image = clfilter.read_image("card.png")
steps = clfilter.Pipeline().median(3).gaussian(1.5).resize("50%")
clfilter.write_image("python \u00e9.png", steps.run(image, device=sys.argv[1]))
assert clfilter.ndimage.label(image[..., 0] > 128)[1] > 0
assert [device["id"] for device in clfilter.devices()] == sys.argv[2:], clfilter.devices()
END
clfilter card.png here.png --median 3 --gaussian 1.5 --resize 50% --strip
use_on() {
  python job.py "$@"
  wine python/Scripts/clfilter.exe card.png command.png --median 3 --gaussian 1.5 --resize 50% --strip --device "$1"
  cmp here.png command.png
  cmp here.png python*.png
  rm command.png python*.png
}
use_on opencl:0 opencl:0 reference
WINEDLLOVERRIDES=opencl=d use_on auto reference
echo "The wheel works under Wine, on PoCL and without OpenCL.dll."
