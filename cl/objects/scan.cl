// One level of a prefix sum. A work-item has FAN counts, replaces each by the sum of those before it, and
// puts their total into the next level, which follows this one in the list.

KERNEL scan_level(Grid grid, __global uint* levels, uint first, uint count) {
  const Item item = item_in(grid);
  FOR_EACH_BLOCK (k, item, (count + FAN - 1) / FAN) {
    const uint start = FAN * (uint)k;
    uint own[FAN], total = 0;
    FOR_EACH (n, FAN) own[n] = start + n < count ? levels[first + start + n] : 0;
    FOR_EACH (n, FAN) {
      if (start + n < count) levels[first + start + n] = total;
      total += own[n];
    }
    levels[first + count + k] = total;
  }
}
