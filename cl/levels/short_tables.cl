// Turns histograms of 256 bins into the tables of CLAHE. A work-item has one entry.

#define BINS 256

// A bin keeps at most `share` / 2^63 of its tile's samples.
KERNEL make_short_tables(Grid grid, const __global uint* restrict all_counts, __global int* restrict tables,
                         long entries, ulong share, int top) {
  const Item item = item_in(grid);
  if (item.left >= entries) return;
  const int bin = (int)(item.left % BINS);
  const __global uint* counts = all_counts + (item.left - bin);
  uint samples = 0, kept = 0, below = 0;
  UNROLL_BY(16)
  for (int k = 0; k < BINS; k++) samples += counts[k];
  const uint limit = max((uint)mul_hi(2 * (ulong)samples, share), 1U);
  UNROLL_BY(16)
  for (int k = 0; k < BINS; k++) {
    const uint limited = min(counts[k], limit);
    kept += limited, below += k <= bin ? limited : 0;
  }
  tables[item.left] = table_entry(bin, BINS, below, shared_out(samples - kept, BINS), samples, top);
}
