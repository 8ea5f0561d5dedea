// Sums along columns. A work-item moves up its strip. Each row passes through a ring for each length of part,
// which holds the last rows' parts. Upwards, the short parts are the latest, and so their rings are short
// too.

// The ring for a short length has that many rows, and starts at row `length - 1`. That of the longest parts
// follows, and with it there are as many rows as taps.
typedef struct {
  __global real* rows;
  long pitch;
  Parting sum;
  int age;     // How many rows came before this one.
  int newest;  // Its place in the last ring.
} Rings;

FUNCTION int longest_ring_rows(Rings rings) { return rings.sum.taps - rings.sum.longest + 1; }

FUNCTION void move_up(Rings* rings) {
  rings->age++;
  rings->newest = rings->newest + 1 == longest_ring_rows(*rings) ? 0 : rings->newest + 1;
}

FUNCTION __global real* ring_row(Rings rings, int length, int row) {
  return rings.rows + (length - 1 + row) * rings.pitch;
}

// Takes a panel of the new row, at sample x.
FUNCTION void grow_parts_down(Rings rings, long x, lanes* parts) {
  UNROLL
  for (int length = 1; length < 1 << MOST_LEVELS; length *= 2) {
    if (length >= rings.sum.longest) break;
    const Line replaced = (Line)(ring_row(rings, length, rings.age & (length - 1)) + x);
    FOR_EACH (v, VECTORS) {
      const lanes below = replaced[v];
      replaced[v] = parts[v];
      parts[v] += below;
    }
  }
  FOR_EACH (v, VECTORS) ((Line)(ring_row(rings, rings.sum.longest, rings.newest) + x))[v] = parts[v];
}

// The sums of the windows that start at that panel.
FUNCTION void sum_down(lanes* totals, Rings rings, long x) {
  FOR_EACH (v, VECTORS) totals[v] = ALL(0);
  const int taps = rings.sum.taps, longest = rings.sum.longest, short_taps = taps & (longest - 1);
  UNROLL
  for (int length = 1; length < 1 << MOST_LEVELS; length *= 2) {
    if ((short_taps & length) != 0)
      add_panel(totals, ring_row(rings, length, (rings.age - taps) & (length - 1)) + x);
  }
  NO_UNROLL
  for (int at = short_taps; at < taps; at += longest) {
    const int row = rings.newest - at + (at > rings.newest ? longest_ring_rows(rings) : 0);
    add_panel(totals, ring_row(rings, longest, row) + x);
  }
}
