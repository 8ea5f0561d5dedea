# Sourced by each test of the command, which runs in a new folder with clfilter on the PATH.
set -eu
project=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$project"/images/* .

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# refuses STATUS TEXT COMMAND...: the command ends with that status, and with one line that holds the text.
refuses() {
  local wanted=$1 text=$2 status=0
  shift 2
  "$@" 2>errors || status=$?
  [ "$status" = "$wanted" ] || fail "status $status from $*: $(cat errors)"
  [ "$(wc -l <errors)" = 1 ] && grep -qF -- "$text" errors || fail "no '$text' from $*: $(cat errors)"
}

# prints TEXT COMMAND...: the command succeeds, and its output or its errors hold the text.
prints() {
  local text=$1
  shift
  "$@" >printed 2>&1 || fail "$* failed: $(cat printed)"
  grep -qF -- "$text" printed || fail "no '$text' from $*: $(cat printed)"
}

# on_reference ARGUMENTS...: for what does not depend on a device.
on_reference() { clfilter --device reference "$@"; }
