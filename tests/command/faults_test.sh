. "$(dirname "$0")/common.sh"

on_reference card.png new.png --kernel gauss7.txt
mkdir out
cp speckle.png out/old.png
still_old() { cmp out/old.png speckle.png && [ "$(ls -A out)" = old.png ]; }

# A write that runs out of room, and a closed pipe.
refuses 1 "cannot write" bash -c 'ulimit -f 4; clfilter card.png out/old.png --kernel gauss7.txt --device reference'
still_old
refuses 1 "standard output" bash -c 'clfilter card.png - --type u16 --compression 0 --device reference | true; exit ${PIPESTATUS[0]}'

# Ctrl-C stops long work.
status=0
timeout --preserve-status -k 20 -s INT 0.5 clfilter card.png out/old.png --stencil heat.txt --steps 1000000000 --device reference || status=$?
[ $status = 130 ] || fail "status $status after Ctrl-C"
still_old

# A kill at any moment leaves the old file or the new one.
for delay in 0.004 0.008 0.012 0.016 0.02 0.024 0.028 0.032 0.04 0.05; do
  cp speckle.png killed.png
  timeout --foreground -s KILL $delay clfilter card.png killed.png --kernel gauss7.txt --device reference || true
  cmp -s killed.png speckle.png || cmp killed.png new.png
done

# Six processes fill one empty cache at once.
for k in 1 2 3 4 5 6; do CLFILTER_CACHE_DIR=cache clfilter card.png $k.png --kernel gauss7.txt & done
wait
for k in 1 2 3 4 5 6; do cmp $k.png new.png; done
CLFILTER_CACHE_DIR=cache prints "0 programs built" clfilter card.png 1.png --kernel gauss7.txt --time

# A file past a limit is refused under a cap on processor time and on memory.
if ldd "$(command -v clfilter)" | grep -q libasan; then
  echo "SKIPPED: the cap on memory, which AddressSanitizer's reservations exceed"
  exit
fi
capped() { (ulimit -t 1 -v 600000 && exec clfilter --device reference "$@"); }
printf 'P5 60000 60000 255\nabc' >wide.pgm
on_reference card.png long.bmp --strip
truncate -s 5G long.bmp
truncate -s 40M long.txt
yes 1 | head -c 20000000 >many.txt
refuses 1 "limit of 2^30" capped wide.pgm x.png --median 3
refuses 1 "limit of 4096 MiB" capped long.bmp x.png --median 3
refuses 1 "limit of 32 MiB" capped card.png x.png --kernel long.txt
refuses 1 "limit of 1025 x 1025" capped card.png x.png --kernel many.txt
refuses 2 "1 to 65535" capped card.png x.png --kernel box:100000
refuses 2 "4097" capped card.png x.png --median 4098x4098
refuses 2 "radius" capped card.png x.png --erode disk:100000
refuses 2 "empty" capped card.png x.png --open '0 0; 0 0'
refuses 2 "100" capped card.png x.png --percentile 3 --percent 101
