// Moves a patch to local memory, with few instructions for each sample.
//
// The operation supplies `cell`, the type of a tile's entries, and cell_of().
//
// RUN_BATCH  the samples that a work-item loads at a time. More hide the wait for memory, and take registers.
// RUN_WIDTH  the work-items that share a row, where there are several rows. Fewer have longer runs.

// Where a patch lies in local memory.
typedef struct {
  __local cell* first;
  int column_pitch, row_pitch;
} TileLayout;

// A work-item's share of a rectangle is runs, whose samples are a fixed distance apart. Neighbouring
// work-items have neighbouring columns. A narrow rectangle's runs go down, and a wide one's across.
typedef struct {
  int column, row;   // Where the first run starts.
  int across, down;  // The work-items along each axis.
  bool goes_down;
} Runs;

FUNCTION Runs runs_in(int columns, int rows, int item) {
  Runs runs;
  runs.goes_down = columns <= 64 && rows > 8;
  runs.across = min(columns <= 4                 ? 4
                    : columns <= 16              ? 16
                    : rows >= 8 || columns <= 32 ? RUN_WIDTH
                                                 : GROUP,
                    GROUP);
  runs.down = GROUP / runs.across;
  runs.column = item & (runs.across - 1);
  runs.row = item / runs.across;
  return runs;
}

// Those of a patch's columns and rows that are in the image, from the first up to the end.
typedef struct {
  int left, right, top, bottom;
} Inner;

FUNCTION Inner inner_part(const Source* in, Patch patch) {
  Inner inner = {0, patch.columns, 0, patch.rows};
  if (patch.inside) return inner;
  const long span = (long)patch.columns * patch.step;
  inner.left = ((int)min(max(-patch.left, 0L), span) + patch.step - 1) / patch.step;
  inner.right = ((int)min(max(in->length - patch.left, 0L), span) + patch.step - 1) / patch.step;
  inner.top = (int)min(max(-patch.top, 0L), (long)patch.rows);
  inner.bottom = (int)min(max(in->height - patch.top, 0L), (long)patch.rows);
  return inner;
}

FUNCTION void stage_inner(TileLayout tile, const Source* in, Patch patch, Inner inner, real weight,
                          int item) {
  const int columns = inner.right - inner.left, rows = inner.bottom - inner.top;
  const Runs runs = runs_in(columns, rows, item);
  const long column_bytes = patch.step * SIZE_OF(IN_TYPE);
  const long from_step = runs.goes_down ? runs.down * in->pitch : runs.across * column_bytes;
  const int to_step = runs.goes_down ? runs.down * tile.row_pitch : runs.across * tile.column_pitch;
  const int length = runs.goes_down ? rows - runs.row : columns - runs.column;
  const int step = runs.goes_down ? runs.down : runs.across;
  NO_UNROLL
  for (int column = runs.column, row = runs.row; column < columns && row < rows;) {
    const __global uchar* from =
        patch.corner + (inner.top + row) * in->pitch + (inner.left + column) * column_bytes;
    __local cell* to =
        tile.first + (inner.top + row) * tile.row_pitch + (inner.left + column) * tile.column_pitch;
    NO_UNROLL
    for (int left = length; left > 0;
         left -= RUN_BATCH * step, from += RUN_BATCH * from_step, to += RUN_BATCH * to_step) {
      // All of a batch's loads are under way before the first is needed.
      real samples[RUN_BATCH];
      UNROLL
      for (int k = 0; k < RUN_BATCH; k++)
        samples[k] = k * step < left ? read_sample(from + k * from_step, IN_TYPE) : 0;
      UNROLL
      for (int k = 0; k < RUN_BATCH; k++) {
        if (k * step < left) to[k * to_step] = cell_of(samples[k], weight);
      }
    }
    if (runs.goes_down) column += runs.across;
    if (!runs.goes_down) row += runs.down;
  }
}

// The rows above and below the inner part, and then the columns beside it.
FUNCTION void stage_border(TileLayout tile, const Source* in, Patch patch, Inner inner, real weight,
                           int item) {
  const int columns = max(inner.right - inner.left, 0), rows = max(inner.bottom - inner.top, 0);
  const int caps = (patch.rows - rows) * patch.columns, sides = patch.columns - columns;
  UNROLL_BY(2)
  for (int k = item; k < caps + sides * rows; k += GROUP) {
    const bool in_cap = k < caps;
    const int at = in_cap ? k : k - caps, width = in_cap ? patch.columns : sides;
    int column = at % width, row = at / width;
    row += in_cap ? (row >= inner.top ? rows : 0) : inner.top;
    column += !in_cap && column >= inner.left ? columns : 0;
    tile.first[row * tile.row_pitch + column * tile.column_pitch] =
        cell_of(any_sample(in, patch, column, row), weight);
  }
}

// The whole group calls this. The caller sets the barriers.
FUNCTION void stage_patch(TileLayout tile, const Source* in, Patch patch, real weight, int item) {
  const Inner inner = inner_part(in, patch);
  stage_inner(tile, in, patch, inner, weight, item);
  if (!patch.inside) stage_border(tile, in, patch, inner, weight, item);
}
