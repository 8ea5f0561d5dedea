. "$(dirname "$0")/common.sh"

# Through TIFF and back, by pipes too, nothing changes.
on_reference badge.png direct.png --strip
on_reference badge.png - --strip --format tif | on_reference - back.png --strip
cmp direct.png back.png
on_reference badge.png badge.tif --type u16
prints "axes      YXC" clfilter info badge.tif
grep -Eq '^alpha +yes' printed && grep -Eq '^type +u16' printed || fail "$(cat printed)"
refuses 1 "absent.tif: cannot read" clfilter info absent.tif

# An image of several chunks, which may be written over itself.
(printf 'P5 2000 1500 255\n' && seq 600000 | head -c 3000000) >large.pgm
on_reference large.pgm large.tif --strip
on_reference large.pgm whole.npy --dilate 2x2
cp large.tif own.tif
on_reference own.tif own.tif --dilate 2x2
on_reference own.tif own.npy --strip
cmp whole.npy own.npy

# A disk that fills up halfway leaves the old file, and no other.
mkdir out
for extension in png tif jpg npy; do
  echo old >out/old.$extension
  refuses 1 "cannot write" bash -c "ulimit -f 100; clfilter large.tif out/old.$extension --strip --device reference"
  [ "$(cat out/*)" = old ] && [ "$(ls -A out)" = old.$extension ] || fail "$(ls -lA out)"
  rm out/*
done
head -c 200000 large.tif >cut.tif
refuses 1 "cut off" on_reference cut.tif out/new.png --median 3
[ -z "$(ls -A out)" ]
