// Several steps of a weighted sum in one launch. A group steps a tile in local memory; each step spoils a
// rim of it, and the part that is left, MARGIN_X samples and MARGIN_Y rows from the edges, is written.

#define KEPT_LENGTH (GROUP_X * COLS - 2 * MARGIN_X)
#define KEPT_ROWS (GROUP_Y * ROWS - 2 * MARGIN_Y)

// Gives the tile's samples beyond the image's edge their values for the next step.
FUNCTION void renew_border(__local real* tile, const Source* in, long left, int top, int item) {
  NO_UNROLL
  for (int k = item; k < TILE_ROWS * TILE_PITCH; k += GROUP) {
    const long x = left + k % TILE_PITCH;
    const int y = top + k / TILE_PITCH;
    if (x >= 0 && x < in->length && y >= 0 && y < in->height) continue;
    if (x < -LEFT || x >= in->length + RIGHT || y < -HEIGHT || y >= in->height + HEIGHT) continue;
    if (in->border == CONSTANT) {
      tile[k] = in->outside;
      continue;
    }
    const long from_x = remap_sample(x, in->length, in->border) - left;
    const long from_y = remap(y, in->height, in->border) - top;
    if (from_x >= 0 && from_x < TILE_PITCH && from_y >= 0 && from_y < TILE_ROWS) {
      tile[k] = tile[from_y * TILE_PITCH + from_x];
    }
  }
}

// Under KEEP: a bit for each sample of the block at (x, y) that has no whole window, and so stays as it is.
FUNCTION uint samples_to_keep(const Source* in, long x, int y) {
  uint bits = 0;
  NO_UNROLL
  for (int k = 0; k < ROWS * COLS; k++) {
    const long column = x + k % COLS;
    const int row = y + k / COLS;
    const bool whole = column >= ANCHOR_X * CHANNELS &&
                       column < in->length - (WIDTH - 1 - ANCHOR_X) * CHANNELS && row >= ANCHOR_Y &&
                       row < in->height - (HEIGHT - 1 - ANCHOR_Y);
    bits |= (uint)!whole << k;
  }
  return bits;
}

KERNEL fold(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
            Layout out_layout, const __global real* restrict weight_buffer, PassedWeights passed, real scale,
            real offset, int steps) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Weights weights = WEIGHTS_IN(weight_buffer, passed);
  SHARED real tile[TILE_ROWS * TILE_PITCH];
  const long left = (long)item.group_x * KEPT_LENGTH - MARGIN_X - LEFT;
  const long top = (long)item.group_y * KEPT_ROWS - MARGIN_Y - ANCHOR_Y;
  const bool at_edge = left < 0 || left + TILE_PITCH > in.length || top < 0 || top + TILE_ROWS > in.height;
  const int block_x = item.index % GROUP_X * COLS;
  const int block_y = item.index / GROUP_X * ROWS;
  const long x = left + LEFT + block_x;
  const int y = top + ANCHOR_Y + block_y;
  __local real* corner = tile + block_y * TILE_PITCH + block_x;
  __local real* own = corner + ANCHOR_Y * TILE_PITCH + LEFT;

  const uint kept_samples = at_edge && border == KEEP ? samples_to_keep(&in, x, y) : 0;

  stage_tile(tile, &in, left, top, item.index);
  real totals[ROWS][COLS];
  NO_UNROLL
  for (int step = 1;; step++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int t = 0; t < LINES; t++) {
      real line[LINE], shared[COLS];
      read_tile_line(corner + t * TILE_PITCH, line);
      prepare_line(shared, line, weights);
      UNROLL
      for (int r = 0; r < ROWS; r++) {
        FOR_EACH_COLUMN (c) totals[r][c] = t == r ? EMPTY : totals[r][c];
        if (t - r >= 0 && t - r < HEIGHT) fold_line(totals[r], line, shared, t - r, weights);
        FOR_EACH_COLUMN (c)
          totals[r][c] = t - r == HEIGHT - 1 ? finish(totals[r][c], scale, offset) : totals[r][c];
      }
    }
    if (kept_samples != 0) {
      UNROLL
      for (int k = 0; k < ROWS * COLS; k++) {
        if (kept_samples >> k & 1) totals[k / COLS][k % COLS] = own[k / COLS * TILE_PITCH + k % COLS];
      }
    }
    if (step == steps) break;

    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int r = 0; r < ROWS; r++) {
      UNROLL
      for (int c = 0; c < COLS; c += QUAD) put_quad(own + r * TILE_PITCH + c, totals[r] + c);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (at_edge && border != WRAP && border != KEEP) renew_border(tile, &in, left, top, item.index);
  }

  if (block_x < MARGIN_X || block_x >= MARGIN_X + KEPT_LENGTH || x >= out.length) return;
  UNROLL
  for (int r = 0; r < ROWS; r++) {
    const bool kept = block_y + r >= MARGIN_Y && block_y + r < MARGIN_Y + KEPT_ROWS;
    if (kept && y + r < out.height) write_block(out, x, y + r, totals[r]);
  }
}
