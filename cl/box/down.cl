// Sums along columns. A work-item moves up one panel after another. Each row passes through a ring for each
// length of part, which holds the last rows' parts, and so narrow rings stay in the first cache. Upwards, the
// short parts are the latest, and so their rings are short too.

#define ROWS_AHEAD 12

// `row` has been through remap().
FUNCTION void read_panel(lanes* values, Plane in, long x, int row, real outside) {
  if (row >= 0 && x + PANEL <= in.length) {
    FOR_EACH (v, VECTORS) values[v] = read_lanes(address(in, x + v * LANES, row), in.type);
    return;
  }
  FOR_EACH (v, VECTORS) {
    values[v] = ALL(outside);
    if (row >= 0 && x + v * LANES < in.length) read_block(in, x + v * LANES, row, values + v);
  }
}

// Takes the row that is `age` rows above the first. Gives the sum of the short parts of the window that
// starts there, and leaves its longest part in `parts`.
FUNCTION void sum_short_parts_down(lanes* totals, lanes* parts, Line rings, int taps, int longest, int age) {
  FOR_EACH (v, VECTORS) totals[v] = ALL(0);
  UNROLL
  for (int length = 1; length < 1 << MOST_LEVELS; length *= 2) {
    if (length >= longest) break;
    const Line ring = rings + (length - 1) * VECTORS, replaced = ring + (age & (length - 1)) * VECTORS;
    lanes below[VECTORS];
    FOR_EACH (v, VECTORS) below[v] = replaced[v], replaced[v] = parts[v];
    if ((taps & length) != 0) {
      FOR_EACH (v, VECTORS) totals[v] += ring[((age - taps) & (length - 1)) * VECTORS + v];
    }
    FOR_EACH (v, VECTORS) parts[v] += below[v];
  }
}

// Fills `out` with the sums of the windows that start from row `top` of the bordered plane on. It needs two
// lines of scratch memory: for the rings, and for the rows that the bordered rows stand for.
FUNCTION void sum_down(Plane in, int border, real outside, long top, Plane out, Sum sum, __global real* line,
                       int line_pitch) {
  const int longest = longest_part(sum.taps), ring_rows = sum.taps - longest + 1;
  const Line rings = (Line)line, longest_parts = rings + (longest - 1) * VECTORS;
  for (int k = 0; k < sum.taps * VECTORS; k++) rings[k] = ALL(0);
  const int oldest = out.height + sum.taps - 2;
  __global int* sources = (__global int*)(line + line_pitch);
  for (int age = 0; age <= oldest; age++) sources[age] = (int)remap(top + oldest - age, in.height, border);

  NO_UNROLL
  for (long x = 0; x < out.length; x += PANEL) {
    int newest = 0;
    NO_UNROLL
    for (int age = 0; age <= oldest; age++) {
      const int y = oldest - age;
      prefetch_panel(address(in, x, sources[min(age + ROWS_AHEAD, oldest)]), in.type);
      if (y - ROWS_AHEAD < out.height) prefetch_panel(address(out, x, y - ROWS_AHEAD), out.type);
      lanes parts[VECTORS], totals[VECTORS];
      read_panel(parts, in, x, sources[age], outside);
      FOR_EACH (v, VECTORS) parts[v] *= sum.weight;
      sum_short_parts_down(totals, parts, rings, sum.taps, longest, age);
      newest = newest + 1 == ring_rows ? 0 : newest + 1;
      FOR_EACH (v, VECTORS) longest_parts[newest * VECTORS + v] = parts[v];
      if (y >= out.height) continue;
      NO_UNROLL
      for (int at = sum.taps & (longest - 1); at < sum.taps; at += longest) {
        const int row = newest - at + (at > newest ? ring_rows : 0);
        FOR_EACH (v, VECTORS) totals[v] += longest_parts[row * VECTORS + v];
      }
      write_panel(out, x, y, totals, sum);
    }
  }
}
