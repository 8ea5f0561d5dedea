// Ranks on an image of one row. Each column of the footprint sees a single sample there, which counts as
// often as the column has pixels. The result is the greatest key with at most `rank` of them below it. It is
// sought among the window's own keys if they are few, and otherwise bit by bit.
//
// TILE      the outputs of a group.
// CAPACITY  the keys that its line has room for.

#define AT_ONCE 4
#define KEY_BITS (IS_NARROW_INTEGER(IN_TYPE) ? 8 * SIZE_OF(IN_TYPE) : 8 * REAL_SIZE)
#define LEAST_KEY (IS_NARROW_INTEGER(IN_TYPE) ? (integer)LOWEST_OF(IN_TYPE) : ~INTEGER_MAX)

typedef struct {
  int width, anchor;
  int rank;
  int constants;  // The footprint's pixels that see the border's constant, wherever the window is.
} RowRanking;
HAS_SIZE(RowRanking, 16);

// Unlike those of keys.cl, these keys are as wide as the counts.
FUNCTION integers wide_keys_of(lanes samples) {
  if (IS_NARROW_INTEGER(IN_TYPE)) return CONVERT(integer, samples);
  return IS_INTEGER(IN_TYPE) ? SORTABLE(AS_INTEGERS(samples)) : to_key(samples);
}

FUNCTION lanes samples_with(integers wide_keys) {
  return IS_NARROW_INTEGER(IN_TYPE) ? CONVERT(real, wide_keys) : AS_LANES(SORTABLE(wide_keys));
}

// A work-item's windows start GROUP * LANES samples apart.
FUNCTION integers tap_of(const __local integer* first, int window, int column) {
  return *(const __local loose_integers*)(first + window * GROUP * LANES + column * CHANNELS);
}

// Each trial that is not too great takes the place of a lesser result.
FUNCTION void try_keys(integers* results, const integers* trials, const __local integer* first,
                       RowRanking window, const __global int* counts, integers outside) {
  integers below[AT_ONCE];
  FOR_EACH (w, AT_ONCE) below[w] = outside < trials[w] ? (integers)(window.constants) : (integers)(0);
  NO_UNROLL
  for (int column = 0; column < window.width; column++) {
    const integers count = (integers)(counts[column]);
    FOR_EACH (w, AT_ONCE) below[w] += tap_of(first, w, column) < trials[w] ? count : (integers)(0);
  }
  FOR_EACH (w, AT_ONCE)
    results[w] = below[w] <= (integers)(window.rank) && results[w] < trials[w] ? trials[w] : results[w];
}

FUNCTION void find_ranks(integers* results, const __local integer* first, RowRanking window,
                         const __global int* counts, integers outside) {
  FOR_EACH (w, AT_ONCE) results[w] = (integers)(LEAST_KEY);
  integers trials[AT_ONCE];
  if (window.width < KEY_BITS) {
    NO_UNROLL
    for (int column = window.constants > 0 ? -1 : 0; column < window.width; column++) {
      FOR_EACH (w, AT_ONCE) trials[w] = column < 0 ? outside : tap_of(first, w, column);
      try_keys(results, trials, first, window, counts, outside);
    }
    return;
  }
  NO_UNROLL
  for (int bit = KEY_BITS - 1; bit >= 0; bit--) {
    // The first trial is in the middle of all keys, which for signed ones is 0.
    const bool is_zero = bit == KEY_BITS - 1 && LEAST_KEY < 0;
    FOR_EACH (w, AT_ONCE) trials[w] = is_zero ? (integers)(0) : results[w] + ((integer)1 << bit);
    try_keys(results, trials, first, window, counts, outside);
  }
}

KERNEL rank_one_row(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                    Layout out_layout, RowRanking window, const __global int* restrict counts) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  SHARED integer line[CAPACITY];
  const long left = (long)item.group_x * TILE;
  NO_UNROLL
  for (int k = item.index * LANES; k < TILE + (window.width - 1) * CHANNELS; k += GROUP * LANES)
    *(__local loose_integers*)(line + k) =
        wide_keys_of(lanes_at(&in, left + k - window.anchor * CHANNELS, 0));
  wait_for_group();

  NO_UNROLL
  for (int k = item.index * LANES; k < TILE; k += AT_ONCE * GROUP * LANES) {
    integers results[AT_ONCE];
    find_ranks(results, line + k, window, counts, wide_keys_of(ALL(outside)));
    FOR_EACH (w, AT_ONCE) {
      const long x = left + k + w * GROUP * LANES;
      const lanes samples = samples_with(results[w]);
      if (x < out.length) write_block(out, x, 0, &samples);
    }
  }
}
