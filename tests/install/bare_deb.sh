#!/bin/bash
# bare_deb.sh BUILD: installs that build's .deb in a new minimal Debian of this one's release, and blurs a picture there.
set -euo pipefail
. "$(dirname "$0")/new_debian.sh"
new_debian "$(. /etc/os-release && echo "$VERSION_CODENAME")"

quietly cpack --config "$1/CPackConfig.cmake" -B "$root/package"
quietly inside sh -c 'apt-get update && apt-get install -y --no-install-recommends /package/*.deb'
quietly inside clfilter /usr/share/clfilter/images/card.png out.png --kernel /usr/share/clfilter/images/gauss7.txt --time
grep -E '^device .*opencl:0' "$root/log"
"$1/bin/clfilter" "$project/images/card.png" "$root/expected.png" --kernel "$project/images/gauss7.txt" --device reference
cmp "$root/out.png" "$root/expected.png"
echo "works: the .deb on a bare Debian"
