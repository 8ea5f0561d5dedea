# The memory that a file takes must not grow as the picture shrinks.
. "$(dirname "$0")/common.sh"

# AddressSanitizer reserves terabytes of addresses.
if ldd "$(command -v clfilter)" | grep -q libasan; then
  echo "SKIPPED: tiny images under a cap on memory, which AddressSanitizer does not allow"
  exit
fi
export MALLOC_ARENA_MAX=1
ulimit -s 8192 -v 600000
for size in '1 1 7' '2 1 7 7' '1 2 7 7' '2 2 7 7 7 7'; do
  read -r width height samples <<<"$size"
  printf 'P2\n%s %s\n255\n%s\n' "$width" "$height" "$samples" >tiny.pgm
  for format in png jpg tif bmp tga npy; do
    on_reference tiny.pgm first.$format --kernel gauss7.txt
    on_reference first.$format second.$format --median 3
    cmp first.$format second.$format
  done
done
