// Turns histograms of bytes into the tables of CLAHE. A work-item has one entry.

#define BINS 256

KERNEL make_byte_tables(Grid grid, const __global uint* restrict all_counts, __global int* restrict tables,
                        long entries, long limit) {
  const Item item = item_in(grid);
  if (item.left >= entries) return;
  const int bin = (int)(item.left % BINS);
  const __global uint* counts = all_counts + (item.left - bin);
  uint samples = 0, kept = 0, below = 0;
  UNROLL_BY(16)
  for (int k = 0; k < BINS; k++) {
    const uint limited = min(counts[k], (uint)limit);
    samples += counts[k], kept += limited, below += k <= bin ? limited : 0;
  }
  tables[item.left] = table_entry(bin, BINS, below, samples - kept, samples, BINS - 1);
}
