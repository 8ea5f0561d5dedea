#!/bin/bash
# bare_debian.sh SUITE: runs the README's first command in a new minimal Debian, such as trixie. It needs root.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

debootstrap --variant=minbase "$1" "$root" >/dev/null
cp /etc/resolv.conf /etc/hosts "$root/etc"
# A mirror that serves a snapshot has release files that are out of date.
echo 'Acquire::Check-Valid-Until "false";' >"$root/etc/apt/apt.conf.d/snapshot"
# A driver that is registered and offers no device must not keep PoCL out.
mkdir -p "$root/etc/OpenCL/vendors" "$root/clfilter"
echo libabsent.so >"$root/etc/OpenCL/vendors/absent.icd"
git -C "$project" ls-files -z | tar -C "$project" --null -T - -c | tar -C "$root/clfilter" -x

# The mounts belong to a namespace of their own, and end with it.
# shellcheck disable=SC2016
unshare --mount sh -c 'mount -t proc proc "$0/proc" && mount --rbind /sys "$0/sys" &&
  chroot "$0" env -i PATH=/usr/sbin:/usr/bin HOME=/root /clfilter/cmake/setup.sh run' "$root" >"$root/log" 2>&1 ||
  { tail -n 40 "$root/log" && exit 1; }
grep -E '^device .*opencl:0' "$root/log"
chroot "$root" /clfilter/build/bin/clfilter /clfilter/images/card.png /expected.png \
  --kernel /clfilter/images/gauss7.txt --device reference
cmp "$root/clfilter/out.png" "$root/expected.png"
echo "works: cmake/setup.sh run on Debian $(cat "$root/etc/debian_version")"
