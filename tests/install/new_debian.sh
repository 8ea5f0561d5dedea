# Sourced by tests that need a minimal Debian. They need root.
project=$(realpath "$(dirname "$0")/../..")

# new_debian SUITE: makes one in $root, which goes when the script ends.
new_debian() {
  root=$(mktemp -d)
  trap 'rm -rf --one-file-system "$root"' EXIT
  chmod 755 "$root"
  debootstrap --variant=minbase "$1" "$root" >/dev/null
  cp /etc/resolv.conf /etc/hosts "$root/etc"
  # A mirror that serves a snapshot has release files that are out of date.
  echo 'Acquire::Check-Valid-Until "false";' >"$root/etc/apt/apt.conf.d/snapshot"
}

# inside COMMAND...: runs it there, in a plain environment. The mounts belong to a namespace of their own, and end with it.
inside() {
  # shellcheck disable=SC2016
  unshare --mount sh -c 'mount -t proc proc "$0/proc" && mount --rbind /sys "$0/sys" &&
    chroot "$0" env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive "$@"' "$root" "$@"
}

# quietly COMMAND...: keeps its output in $root/log, and shows that only if it fails.
quietly() { "$@" >"$root/log" 2>&1 || { tail -n 40 "$root/log" && exit 1; }; }
