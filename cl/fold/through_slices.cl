// A GPU's schedule for a small window with a depth. A group walks along Z, `item_slices` at a time. Each
// slice passes through local memory once, and is folded into the DEPTH output slices that are under way in
// registers.

#define TILE_LENGTH (GROUP_X * COLS)

#if ORDER == SEPARABLE
// The group folds the tile's rows into `folded`, and each work-item folds down from there.
FUNCTION void fold_slice(UnderWay* way, const __local real* tile, __local real* folded, Weights weights,
                         int item) {
  const int column = item % GROUP_X * COLS;
  UNROLL
  for (int first = 0; first < TILE_ROWS; first += GROUP_Y) {
    const int row = first + item / GROUP_X;
    if (first + GROUP_Y > TILE_ROWS && row >= TILE_ROWS) continue;
    real line[LINE], across[COLS];
    read_tile_line(tile + row * TILE_PITCH + column, line);
    prepare_line(across, line, weights);
    put_quad(folded + row * TILE_LENGTH + column, across);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  real down[ROWS][COLS];
  UNROLL
  for (int t = 0; t < LINES; t++) {
    real across[COLS];
    get_quad(folded + (item / GROUP_X * ROWS + t) * TILE_LENGTH + column, across);
    UNROLL
    for (int r = 0; r < ROWS; r++) {
      FOR_EACH_COLUMN (c) down[r][c] = t == r ? EMPTY : down[r][c];
      if (t - r >= 0 && t - r < HEIGHT) fold_line(down[r], across, across, t - r, weights);
    }
  }
  UNROLL
  for (int d = 0; d < DEPTH; d++) {
    UNROLL
    for (int r = 0; r < ROWS; r++) fold_line(way->totals[d][r], down[r], down[r], HEIGHT + d, weights);
  }
}
#else
FUNCTION void fold_slice(UnderWay* way, const __local real* tile, __local real* unused, Weights weights,
                         int item) {
  fold_dense_slice(way, tile, weights, item);
  barrier(CLK_LOCAL_MEM_FENCE);
}
#endif

KERNEL fold(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
            Layout out_layout, const __global real* restrict weight_buffer, PassedWeights passed, real scale,
            real offset, int item_slices) {
  Item item = item_in(grid);
  item.z *= item_slices;
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Weights weights = WEIGHTS_IN(weight_buffer, passed);
  SHARED real tile[TILE_SAMPLES];
  SHARED real folded[ORDER == SEPARABLE ? TILE_ROWS * TILE_LENGTH : 1];

  Fetch fetch;
  find_samples(&fetch, &in, item.group_left - LEFT, item.group_top - ANCHOR_Y, item.index);
  fetch_slice(&fetch, &in, -ANCHOR_Z);
  UnderWay way;
  UNROLL
  for (int d = 0; d < DEPTH; d++) move_on(&way);

  const int slices = min(item_slices, out_layout.depth - (int)item.z) + DEPTH - 1;
  __global uchar* to = address(out, item.left, item.top) - (DEPTH - 1) * out_layout.slice_pitch;
  NO_UNROLL
  for (int t = 0; t < slices; t++, to += out_layout.slice_pitch) {
    put_slice(tile, &fetch, item.index);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t + 1 < slices) fetch_slice(&fetch, &in, t + 1 - ANCHOR_Z);
    move_on(&way);
    fold_slice(&way, tile, folded, weights, item.index);
    UNROLL
    for (int r = 0; r < ROWS; r++) {
      real results[COLS];
      FOR_EACH_COLUMN (c) results[c] = finish(way.totals[DEPTH - 1][r][c], scale, offset);
      if (t >= DEPTH - 1 && item.left < out.length && item.top + r < out.height)
        write_block_at(to + r * out.pitch, OUT_TYPE, out.length - item.left, results);
    }
  }
}
