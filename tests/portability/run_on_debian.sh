#!/bin/bash
# run_on_debian.sh SUITE BUILD: runs the whole `clfilter check` on the PoCL and the Mesa of another Debian.
set -euo pipefail
. "$(dirname "$0")/../install/new_debian.sh"
command=$(realpath "$2")/bin/clfilter
new_debian "$1"
quietly inside apt-get update
quietly inside apt-get install -y --no-install-recommends pocl-opencl-icd mesa-opencl-icd ocl-icd-libopencl1

# The command brings the libraries that are not there.
mkdir "$root/clfilter"
cp -r "$command" "$project/cl" "$root/clfilter"
for library in $(ldd "$command" | grep -o '=> /[^ ]*' | cut -c4-); do
  [ -e "$root$library" ] || cp "$library" "$root/clfilter"
done

check_on() {
  inside env LD_LIBRARY_PATH=/clfilter CLFILTER_KERNEL_DIR=/clfilter/cl RUSTICL_ENABLE=llvmpipe OCL_ICD_VENDORS="$1.icd" \
    /clfilter/clfilter check --device "$1" --timeout 300 >"$root/$1.txt" 2>&1
}
status=0
check_on pocl &
check_on rusticl || status=1
wait $! || status=1
cat "$root/pocl.txt" "$root/rusticl.txt"
exit $status
