// What the sums across and down of trees.cl share. Their loops take a panel of a few vectors in each round.

#define MOST_LEVELS 7
#define VECTORS 4
#define PANEL (VECTORS * LANES)

typedef __global loose_lanes* Line;

// The samples along one axis are multiplied by `weight`, and so many are summed for each result.
typedef struct {
  int taps;
  real weight, scale, offset;
} Sum;

FUNCTION int longest_part(int count) {
  return min(1 << (31 - (int)clz(max(count / 4, 1))), 1 << MOST_LEVELS);
}

// The address need not be in the image.
FUNCTION void prefetch_panel(const __global uchar* at, int type) {
  for (int k = 0; k < PANEL * SIZE_OF(type); k += 64) PREFETCH(at + k);
}

FUNCTION void write_panel(Plane out, long x, int y, const lanes* totals, Sum sum) {
  __global uchar* to = address(out, x, y);
  const bool is_whole = x + PANEL <= out.length;
  FOR_EACH (v, VECTORS) {
    const lanes result = fma(totals[v], ALL(sum.scale), ALL(sum.offset));
    if (is_whole) {
      write_lanes(to + v * LANES * SIZE_OF(out.type), out.type, result);
    } else if (x + v * LANES < out.length) {
      write_block(out, x + v * LANES, y, &result);
    }
  }
}
