#!/bin/bash
# bare_debian.sh SUITE: runs the README's two commands in a new minimal Debian, such as trixie.
set -euo pipefail
. "$(dirname "$0")/new_debian.sh"
new_debian "$1"

# A driver that is registered and offers no device must not keep PoCL out.
mkdir -p "$root/etc/OpenCL/vendors" "$root/clfilter"
echo libabsent.so >"$root/etc/OpenCL/vendors/absent.icd"
git -C "$project" ls-files -z | tar -C "$project" --null -T - -c | tar -C "$root/clfilter" -x

quietly inside /clfilter/cmake/setup.sh run
grep -E '^device .*opencl:0' "$root/log"
inside /clfilter/build/bin/clfilter /clfilter/images/card.png /expected.png --kernel /clfilter/images/gauss7.txt --device reference
cmp "$root/clfilter/out.png" "$root/expected.png"
echo "works: cmake/setup.sh run on Debian $(cat "$root/etc/debian_version")"

quietly inside /clfilter/cmake/setup.sh test
grep -E 'tests passed|SKIPPED' "$root/log"
echo "works: cmake/setup.sh test on Debian $(cat "$root/etc/debian_version")"
