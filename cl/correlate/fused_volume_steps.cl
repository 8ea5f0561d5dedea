// STEPS steps of a 3x3x3 sum in one launch. A group walks along Z, `item_slices` at a time, and each step
// passes the slice that it completes on to the next through a tile of its own. Each step spoils a rim of the
// tile, and the part that is left, MARGIN_X samples and MARGIN_Y rows from the edges, is written.
//
// KEEPS  whether the border is KEEP. It is never REFLECT101 or VALID.

#define KEPT_LENGTH (GROUP_X * COLS - 2 * MARGIN_X)
#define KEPT_ROWS (GROUP_Y * ROWS - 2 * MARGIN_Y)

// The ring of samples just beyond the image's edges: two rows of the tile, and two columns of pixels.
#define RING_SAMPLES (2 * TILE_PITCH + 2 * CHANNELS * TILE_ROWS)
#define OWN_RING ((RING_SAMPLES + GROUP - 1) / GROUP)

// Places in a tile. `to` is -1 for a sample that the tile does not have.
typedef struct {
  int to[OWN_RING], from[OWN_RING];
} Ring;

FUNCTION void find_ring(Ring* ring, const Source* in, long left, long top, int item) {
  UNROLL
  for (int k = 0; k < OWN_RING; k++) {
    const int at = k * GROUP + item, beside = (at - 2 * TILE_PITCH) / TILE_ROWS;
    const bool in_row = at < 2 * TILE_PITCH;
    const long x = in_row              ? left + at / 2
                   : beside < CHANNELS ? beside - CHANNELS
                                       : in->length + beside - CHANNELS;
    const long y = in_row ? (at % 2 == 0 ? -1 : in->height) : top + (at - 2 * TILE_PITCH) % TILE_ROWS;
    const long from_x = remap_sample(x, in->length, CLAMP) - left, from_y = remap(y, in->height, CLAMP) - top;
    const bool is_there = at < RING_SAMPLES && (ulong)(x - left) < TILE_PITCH &&
                          (ulong)(y - top) < TILE_ROWS && (ulong)from_x < TILE_PITCH &&
                          (ulong)from_y < TILE_ROWS;
    ring->to[k] = is_there ? (int)((y - top) * TILE_PITCH + x - left) : -1;
    ring->from[k] = (int)(from_y * TILE_PITCH + from_x);
  }
}

// Hands slice z, as the last step left it, to the next step's tile, with the border around it.
FUNCTION void pass_on(__local real* tile, real results[ROWS][COLS], const Source* in, int z, const Ring* ring,
                      bool at_edge, int item) {
  const bool is_beyond = (uint)z >= (uint)in->depth && in->border != WRAP;
  __local real* own = tile + (item / GROUP_X * ROWS + 1) * TILE_PITCH + LEFT + item % GROUP_X * COLS;
  UNROLL
  for (int r = 0; r < ROWS; r++) {
    FOR_EACH_COLUMN (c) results[r][c] = is_beyond ? in->outside : results[r][c];
    // Behind a clamped volume, the tile keeps the last slice.
    if (!is_beyond || in->border == CONSTANT) put_quad(own + r * TILE_PITCH, results[r]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (KEEPS || !at_edge || in->border == WRAP) return;
  UNROLL
  for (int k = 0; k < OWN_RING; k++) {
    if (ring->to[k] >= 0) tile[ring->to[k]] = in->border == CONSTANT ? in->outside : tile[ring->from[k]];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Under KEEP, the samples of slice z that have no whole window stay as they are in `earlier`, which then gets
// those of the tile.
FUNCTION void keep_rim(real results[ROWS][COLS], real earlier[ROWS][COLS], const __local real* tile,
                       const Source* in, long x, int y, int z, int item) {
  UNROLL
  for (int r = 0; r < ROWS; r++) {
    const bool is_inner_row = z > 0 && z < in->depth - 1 && y + r > 0 && y + r < in->height - 1;
    FOR_EACH_COLUMN (c) {
      if (!is_inner_row || x + c < CHANNELS || x + c >= in->length - CHANNELS) results[r][c] = earlier[r][c];
    }
    get_quad(tile + (item / GROUP_X * ROWS + r + 1) * TILE_PITCH + LEFT + item % GROUP_X * COLS, earlier[r]);
  }
}

KERNEL fold(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
            Layout out_layout, const __global real* restrict weight_buffer, PassedWeights passed, real scale,
            real offset, int item_slices) {
  Item item = item_in(grid);
  item.z *= item_slices;
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Weights weights = WEIGHTS_IN(weight_buffer, passed);
  SHARED real tiles[STEPS][TILE_SAMPLES];

  const long left = (long)item.group_x * KEPT_LENGTH - MARGIN_X - LEFT;
  const long top = (long)item.group_y * KEPT_ROWS - MARGIN_Y - 1;
  const bool at_edge = left < 0 || left + TILE_PITCH > in.length || top < 0 || top + TILE_ROWS > in.height;
  const int block_x = item.index % GROUP_X * COLS, block_y = item.index / GROUP_X * ROWS;
  const long x = left + LEFT + block_x;
  const int y = top + 1 + block_y;
  const bool is_kept = block_x >= MARGIN_X && block_x < MARGIN_X + KEPT_LENGTH && x < out.length;
  Ring ring;
  find_ring(&ring, &in, left, top, item.index);
  Fetch fetch;
  find_samples(&fetch, &in, left, top, item.index);
  fetch_slice(&fetch, &in, -STEPS);
  UnderWay ways[STEPS];
  real results[ROWS][COLS], earlier[STEPS][ROWS][COLS];
  UNROLL
  for (int k = 0; k < STEPS * DEPTH; k++) move_on(ways + k / DEPTH);

  const int end = min(item_slices, in.depth - in.z) + STEPS;
  NO_UNROLL
  for (int dz = -STEPS; dz < end; dz++) {
    put_slice(tiles[0], &fetch, item.index);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (dz + 1 < end) fetch_slice(&fetch, &in, dz + 1);
    UNROLL
    for (int step = 0; step < STEPS; step++) {
      const int z = in.z + dz - step;  // The slice that this step takes. It completes the one before.
      if (step > 0) pass_on(tiles[step], results, &in, z, &ring, at_edge, item.index);
      // The first slice of a clamped volume also stands for the one before it.
      if (step > 0 && z == 0 && border <= SYMMETRIC) {
        move_on(ways + step);
        fold_dense_slice(ways + step, tiles[step], weights, item.index);
      }
      move_on(ways + step);
      fold_dense_slice(ways + step, tiles[step], weights, item.index);
      UNROLL
      for (int r = 0; r < ROWS; r++) {
        FOR_EACH_COLUMN (c) results[r][c] = finish(ways[step].totals[DEPTH - 1][r][c], scale, offset);
      }
      if (KEEPS) keep_rim(results, earlier[step], tiles[step], &in, x, y, z - 1, item.index);
    }
    UNROLL
    for (int r = 0; r < ROWS; r++) {
      if (dz >= STEPS && is_kept && block_y + r >= MARGIN_Y && block_y + r < MARGIN_Y + KEPT_ROWS &&
          y + r < out.height)
        write_block_at(address(out, x, y + r) + (dz - STEPS) * out_layout.slice_pitch, OUT_TYPE,
                       out.length - x, results[r]);
    }
  }
}
