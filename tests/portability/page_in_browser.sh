#!/bin/bash
# page_in_browser.sh BUILD: has Chromium load a report in which names and a compiler's log look like markup.
set -euo pipefail
PATH=$(realpath "$1")/bin:$PATH
. "$(dirname "$0")/../command/common.sh"

name='<img src=x onerror=document.title=1>&amp;.cl'
printf '#error </pre><script>document.title = 2</script><b id="bold">\n' >"$name"
if clfilter check --source "$name" --global 1 --arg 'out:f32[1]' --json >"$name.json" 2>/dev/null; then fail "it has built"; fi
clfilter check --source "$project/tests/portability/kernels/faults.cl" --entry leaves_some --global 4096 \
  --arg 'in:f32[64x64]' --arg 'out:f32[64x64]' --json >gaps.json 2>/dev/null || true
clfilter check --compare "$name.json" gaps.json --report page.html >/dev/null || true

# Without its policy, so that only the escaping is tested.
sed -i '/Content-Security-Policy/d' page.html
chromium --headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir="$PWD/profile" --dump-dom "file://$PWD/page.html" >dom 2>/dev/null
for wanted in '<title>clfilter check: 3 findings</title>' '&lt;script&gt;document.title = 2' '<th>&lt;img src=x' '<path d="M' '>unwritten</td>'; do
  grep -qF -- "$wanted" dom || fail "no $wanted in: $(cat dom)"
done
if grep -Eq '<(script|img|b)[ >]' dom; then fail "text has become markup: $(cat dom)"; fi
echo "works: the report's page in $(chromium --version 2>/dev/null | cut -d' ' -f1,2)"
