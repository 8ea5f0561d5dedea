// A weighted sum of rows, which is one row of a resampling along Y.

// So many neighbouring blocks are summed together, so that a CPU has several sums under way.
#if LANES > 1 && SWEEP % 4 == 0
#define BLOCKS 4
#define UNROLLED_TAPS 1
#else
#define BLOCKS 1
#define UNROLLED_TAPS 2
#endif
#define RUN (BLOCKS * BLOCK)
#define FOR_EACH_VALUE(c) FOR_EACH (c, BLOCKS * COLS)

// On a CPU, each read asks for the samples that lie so much further along its row.
#define READ_AHEAD 384

FUNCTION bool is_whole_run(Plane in, long x) { return LANES > 1 && x + RUN <= in.length; }

FUNCTION void read_whole_run(const __global uchar* at, lanes* values) {
  FOR_EACH (b, BLOCKS) {
    if (b * BLOCK * SIZE_OF(IN_TYPE) % 64 == 0) PREFETCH(at + (b * BLOCK + READ_AHEAD) * SIZE_OF(IN_TYPE));
    values[b] = read_lanes(at + b * BLOCK * SIZE_OF(IN_TYPE), IN_TYPE);
  }
}

// A row of -1 is the border's constant. Blocks beyond the row's end get it too.
FUNCTION void read_run(Plane in, long x, int row, real outside, lanes* values) {
  if (row >= 0 && is_whole_run(in, x)) {
    read_whole_run(address(in, x, row), values);
    return;
  }
  FOR_EACH_VALUE (c) values[c] = ALL(outside);
  FOR_EACH (b, BLOCKS) {
    if (row >= 0 && (b == 0 || x + b * BLOCK < in.length))
      read_block(in, x + b * BLOCK, row, values + b * COLS);
  }
}

FUNCTION void mix_rows(Plane in, long x, Line line, LineTaps taps, const __global real* weights, real outside,
                       lanes* results) {
  read_run(in, x, taps.count > 0 ? place_of_tap(line, taps.first + taps.origin) : -1, outside, results);
  if (taps.count < 2) return;
  lanes values[BLOCKS * COLS], totals[BLOCKS * COLS];
  FOR_EACH_VALUE (c) results[c] = as_origin(results[c]), totals[c] = ALL(0);
  if (is_whole_run(in, x) && taps.first >= 0 && taps.first + taps.count <= line.size) {
    const __global uchar* at = address(in, x, taps.first - line.held_first);
    NO_UNROLL
    for (int k = 0; k < taps.count; k++, at += in.pitch) {
      read_whole_run(at, values);
      FOR_EACH_VALUE (c) totals[c] = fma(ALL(weights[k]), values[c] - results[c], totals[c]);
    }
  } else {
    UNROLL_BY(UNROLLED_TAPS)
    for (int k = 0; k < taps.count; k++) {
      read_run(in, x, place_of_tap(line, taps.first + k), outside, values);
      FOR_EACH_VALUE (c) totals[c] = fma(ALL(weights[k]), values[c] - results[c], totals[c]);
    }
  }
  FOR_EACH_VALUE (c) results[c] += totals[c];
}
