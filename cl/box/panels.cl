// What the sums across and down of trees.cl share. Their loops take a panel of a few vectors in each round,
// which stays in registers.
//
// VECTORS  how many a panel has.

#define MOST_LEVELS 7
#define PANEL (VECTORS * LANES)

typedef __global loose_lanes* Line;

// A sum along one axis: its short parts have the bits of `taps` below `longest`.
typedef struct {
  int taps, longest;
} Parting;

FUNCTION Parting parting_of(int taps) {
  const Parting parting = {taps, min(1 << (31 - (int)clz(max(taps / 4, 1))), 1 << MOST_LEVELS)};
  return parting;
}

FUNCTION void clear(__global real* samples, long count) {
  for (long k = 0; k < count; k += LANES) *(Line)(samples + k) = ALL(0);
}

FUNCTION void add_panel(lanes* totals, const __global real* from) {
  FOR_EACH (v, VECTORS) totals[v] += ((Line)from)[v];
}

// The address need not be in the image.
FUNCTION void prefetch_panel(const __global uchar* at, int type) {
  FOR_EACH (k, (PANEL * SIZE_OF(type) + 63) / 64) PREFETCH(at + 64 * k);
}

// `row` has been through remap().
FUNCTION void read_panel(lanes* values, Plane in, long x, long row, real outside) {
  if (row >= 0 && x + PANEL <= in.length) {
    FOR_EACH (v, VECTORS) values[v] = read_lanes(address(in, x + v * LANES, row), in.type);
    return;
  }
  FOR_EACH (v, VECTORS) {
    values[v] = ALL(outside);
    if (row >= 0 && x + v * LANES < in.length) read_block(in, x + v * LANES, row, values + v);
  }
}

FUNCTION void write_panel(Plane out, long x, int y, const lanes* totals, bool streams) {
  if (streams && x + PANEL <= out.length) {
    FOR_EACH (v, VECTORS) stream_lanes(address(out, x + v * LANES, y), totals[v]);
    return;
  }
  if (x + PANEL <= out.length) {
    FOR_EACH (v, VECTORS) write_lanes(address(out, x + v * LANES, y), out.type, totals[v]);
    return;
  }
  FOR_EACH (v, VECTORS) {
    if (x + v * LANES < out.length) write_block(out, x + v * LANES, y, totals + v);
  }
}
