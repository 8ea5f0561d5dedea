// Counts the finite samples of each cell into the histogram of its frame, channel and tile.
//
// BY_KEYS     whether a bin is some bits of a sample's key (to_key), in place of bin_of().
// LOCAL_BINS  up to so many bins are first counted in local memory.

typedef struct {
  real numbers[4];  // For bin_of().
  long first_key, shift;
} BinRule;

// It is -1 for a sample that does not count.
FUNCTION int bin_under(const BinRule* rule, real value, int bins) {
  if (!IS_INTEGER(IN_TYPE) && !(fabs(value) < INFINITY)) return -1;
  if (!BY_KEYS) return bin_of(value, rule->numbers);
  const long key = to_key(value + 0);  // -0 becomes 0.
  const ulong bin = ((ulong)key - (ulong)rule->first_key) >> rule->shift;
  return key >= rule->first_key && bin < (ulong)bins ? (int)bin : -1;
}

FUNCTION void count_nearby(__local uint* counts, int bin) {
  if (bin >= 0 && GROUP > 1) atomic_add(counts + bin, 1U);
  if (bin >= 0 && GROUP == 1) counts[bin]++;
}

KERNEL count_samples(Grid grid, Input in_data, Layout in_layout, Survey survey,
                     const __global BinRule* restrict rules, int bins, __global uint* all_counts) {
  const Item item = item_in(grid);
  const Cell cell = cell_of(item, survey, in_data, in_layout);
  const long channel = (long)item.frame * CHANNELS + cell.channel;
  const BinRule rule = rules[channel];
  const long tile =
      ((channel * survey.axes[2].tiles + cell.deep.tile) * survey.axes[1].tiles + cell.down.tile) *
          survey.axes[0].tiles +
      cell.across.tile;
  __global uint* counts = all_counts + tile * bins;
  SHARED uint nearby[LOCAL_BINS];
  const int local_bins = bins <= LOCAL_BINS ? bins : 0;
  NO_UNROLL
  for (int k = item.index; k < local_bins; k += GROUP) nearby[k] = 0;
  wait_for_group();

  // Most cells have few bins, and rows that the plane holds whole.
  const bool is_plain = local_bins > 0 && cell.across.begin >= survey.axes[0].held_begin &&
                        cell.across.end <= survey.axes[0].held_end;
  // Without local memory, equal bins that follow one another share an atomic, so that a flat area is not
  // slow.
  int last = 0;
  uint run = 0;
  FOR_EACH_ROW_OF_CELL (y, cell, item) {
    const long row = place_in_plane(survey.axes[1], y);
    if (row < 0) continue;
    if (is_plain) {
      const __global uchar* samples = cell.slice + row * in_layout.pitch;
      FOR_EACH_PIXEL_OF_ROW (x, cell, item)
        count_nearby(nearby, bin_under(&rule, sample_in_row(samples, x - survey.axes[0].held_begin), bins));
      continue;
    }
    FOR_EACH_PIXEL_OF_ROW (x, cell, item) {
      const long place = place_in_plane(survey.axes[0], x);
      const int bin =
          place < 0 ? -1 : bin_under(&rule, sample_in_row(cell.slice + row * in_layout.pitch, place), bins);
      if (bin < 0) continue;
      if (local_bins > 0) {
        count_nearby(nearby, bin);
      } else {
        if (bin != last && run > 0) atomic_add(counts + last, run);
        run = bin != last ? 1 : run + 1;
        last = bin;
      }
    }
  }
  if (run > 0) atomic_add(counts + last, run);

  wait_for_group();
  NO_UNROLL
  for (int k = item.index; k < local_bins; k += GROUP) {
    if (nearby[k] > 0) atomic_add(counts + k, nearby[k]);
  }
}
