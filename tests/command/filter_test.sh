. "$(dirname "$0")/common.sh"

# The main job is silent, and gives the reference's bytes.
clfilter card.png out.png --kernel gauss7.txt >said 2>&1
[ ! -s said ] || fail "success printed $(cat said)"
on_reference card.png expected.png --kernel gauss7.txt
cmp out.png expected.png
if cmp -s out.png card.png; then fail "nothing was blurred"; fi
prints "0 programs built" clfilter card.png out.png --kernel gauss7.txt --time
prints "separable-7-u8" clfilter card.png out.png --kernel gauss7.txt --time --max-memory 0.5M
cmp out.png expected.png

# Standard input and output, OUT as IN, and a kernel as the command prints it.
on_reference - - --kernel gauss7.txt <card.png | cmp - expected.png
clfilter kernel gauss7.txt >printed.txt
grep -q "size 7x7, anchor 3,3, sum 1, separable" printed.txt
cp card.png same.png
on_reference same.png same.png --kernel printed.txt
cmp same.png expected.png

# An option belongs to the step before it, or to all steps if it comes first.
on_reference card.png a.npy --border wrap --kernel '-1 1 1' --offset -3 --median 3x1 --border zero --dilate 2
on_reference card.png b.npy --kernel '-1 1 1' --border wrap --offset -3 --median 3x1 --border zero --dilate 2 --border wrap
on_reference card.png c.npy --kernel '-1 1 1' --border wrap --offset -3 --median 3x1 --border zero --dilate 2
cmp a.npy b.npy
if cmp -s a.npy c.npy; then fail "a step's border reached the next step"; fi
on_reference card.png twice.npy --add card.png --weights 3,-2
on_reference card.png plain.npy --type u8
cmp twice.npy plain.npy

prints "sum to 9" on_reference card.png out.png --kernel ones:3
prints "Examples:" clfilter --help
prints "backends: opencl" clfilter --version
prints '"backend": "reference"' clfilter devices --json
prints "max allocation" clfilter devices

# Bad input leaves OUT as it was.
cp expected.png out.png
head -c 2000 card.png >cut.png
printf '1 2 1\n2 4\n' >ragged.txt
refuses 1 "missing.png: cannot read" clfilter missing.png out.png --kernel box:3
refuses 1 "cut.png: the PNG is cut off" clfilter cut.png out.png --kernel box:3
refuses 1 "gauss7.txt: not an image" clfilter gauss7.txt out.png --kernel box:3
refuses 1 "ragged.txt, line 2" clfilter card.png out.png --kernel ragged.txt
refuses 1 "the devices are" clfilter card.png out.png --kernel box:3 --device abacus
refuses 1 "out.png: PNG cannot hold f32" clfilter card.png out.png --kernel box:3 --type f32
refuses 1 "600 x 400 image" clfilter card.png out.png --srad 1 --roi 590,0,20,20
refuses 1 "no folder" clfilter card.png none/out.png --kernel box:3
refuses 2 "anchor 3,0 lies outside" clfilter card.png out.png --kernel box:3 --anchor 3,0
refuses 2 "unknown option --blur" clfilter card.png out.png --blur 3
refuses 2 "--steps follows --kernel" clfilter card.png out.png --kernel box:3 --steps 2
refuses 2 "'1.5' is not a whole number" clfilter card.png out.png --srad 1.5
refuses 2 "no step" clfilter card.png out.png
refuses 2 "--out-dir" clfilter card.png out.png speckle.png --kernel box:3
cmp out.png expected.png

# --explain builds, runs and writes nothing.
CLFILTER_CACHE_DIR=unused prints 'a separable sum of 7x7' clfilter card.png explained.png --kernel gaussian:1 --explain
CLFILTER_CACHE_DIR=unused prints 'pass 1' clfilter card.png --out-dir explained --srad 3 --explain
[ ! -e explained.png ] && [ ! -e explained ] && [ ! -e unused ] || fail "--explain has written something"
