. "$(dirname "$0")/common.sh"

# A release without the packages is told so, before anything is installed.
for release in 'ID=ubuntu VERSION_ID="22.04"' 'ID=debian VERSION_ID="11"'; do
  echo "$release" >os-release
  if OS_RELEASE=$PWD/os-release "$project/cmake/setup.sh" packages 2>said; then fail "$release was taken"; fi
  grep -q "Debian 12, Ubuntu 24.04 or later" said || fail "$(cat said)"
done

# The first example of the help needs nothing but a picture.
mkdir elsewhere
cp card.png elsewhere/in.png
cd elsewhere
example=$(clfilter --help | grep -m 1 'clfilter in.png')
CLFILTER_DEVICE=reference $example
[ -s out.png ] || fail "no result from $example"
