// out = a x b. Every element is one chain of fma() in the order of k, whatever the schedule.
// Both inputs and the output hold `real`.

// A group multiplies TILE_M x DEPTH by DEPTH x TILE_N in local memory, and meanwhile fetches the next two.
// A work-item's block is made of 4 x 4 squares that lie a group's width apart, which keeps its reads of
// local memory free of bank conflicts.
#define TILE_M (GROUP_Y * ROWS)
#define TILE_N (GROUP_X * COLS)
#define A_PITCH (TILE_M + 4)
#define A_QUADS (TILE_M * DEPTH / 4 / GROUP)
#define B_QUADS (TILE_N * DEPTH / 4 / GROUP)

// Four elements of row y from x on, with zeros beyond the matrix.
FUNCTION void fetch_quad(Input data, Layout matrix, long x, long y, real* values) {
  const __global uchar* at = data + (matrix.start + y * matrix.pitch + x * REAL_SIZE);
  const long room = matrix.length - x;
  const bool row_exists = y < matrix.height;
  UNROLL
  for (int k = 0; k < 4; k++) values[k] = 0;
  if (row_exists && room >= 4) {
    UNROLL
    for (int k = 0; k < 4; k += PACK(REAL_TYPE)) read_pack(at + k * REAL_SIZE, REAL_TYPE, values + k);
  } else if (row_exists) {
    UNROLL
    for (int k = 0; k < 3; k++) {
      if (k < room) values[k] = ((const __global real*)at)[k];
    }
  }
}

KERNEL matmul(Grid grid, Input a_data, Layout a_layout, Input b_data, Layout b_layout, Output out_data,
              Layout out_layout) {
  const Item item = item_in(grid);
  const Plane out = plane_of(item, out_data, out_layout, REAL_TYPE);
  SHARED real a_tile[DEPTH * A_PITCH];  // Transposed, so that a block's rows are neighbours.
  SHARED real b_tile[DEPTH * TILE_N];
  const long left = item.group_left;
  const int top = item.group_top;
  const int item_x = item.index % GROUP_X * 4;
  const int item_y = item.index / GROUP_X * 4;

  real sums[ROWS][COLS], a_next[A_QUADS][4], b_next[B_QUADS][4];
  UNROLL
  for (int k = 0; k < ROWS * COLS; k++) sums[k / COLS][k % COLS] = 0;

  NO_UNROLL
  for (int next = 0;; next += DEPTH) {
    UNROLL
    for (int q = 0; q < A_QUADS; q++) {
      const uint at = (q * GROUP + item.index) * 4;
      fetch_quad(a_data, a_layout, next + (int)(at % DEPTH), top + (int)(at / DEPTH), a_next[q]);
    }
    UNROLL
    for (int q = 0; q < B_QUADS; q++) {
      const uint at = (q * GROUP + item.index) * 4;
      fetch_quad(b_data, b_layout, left + at % TILE_N, next + (int)(at / TILE_N), b_next[q]);
    }

    if (next > 0) {
      UNROLL
      for (int k = 0; k < DEPTH; k++) {
        real column[ROWS], row[COLS];
        UNROLL
        for (int r = 0; r < ROWS; r += 4) get_quad(a_tile + k * A_PITCH + r * GROUP_Y + item_y, column + r);
        UNROLL
        for (int c = 0; c < COLS; c += 4) get_quad(b_tile + k * TILE_N + c * GROUP_X + item_x, row + c);
        UNROLL
        for (int i = 0; i < ROWS * COLS; i++) {
          sums[i / COLS][i % COLS] = fma(column[i / COLS], row[i % COLS], sums[i / COLS][i % COLS]);
        }
      }
    }
    if (next >= b_layout.height) break;

    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < A_QUADS * 4; i++) {
      const uint at = (i / 4 * GROUP + item.index) * 4;
      a_tile[(at % DEPTH + i % 4) * A_PITCH + at / DEPTH] = a_next[i / 4][i % 4];
    }
    UNROLL
    for (int q = 0; q < B_QUADS; q++) put_quad(b_tile + (q * GROUP + item.index) * 4, b_next[q]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  UNROLL
  for (int r = 0; r < ROWS; r++) {
    const int y = top + r / 4 * 4 * GROUP_Y + item_y + r % 4;
    UNROLL
    for (int c = 0; c < COLS; c += PACK(REAL_TYPE)) {
      const long x = left + c / 4 * 4 * GROUP_X + item_x + c % 4;
      if (x < out.length && y < out.height) write_pack(address(out, x, y), REAL_TYPE, sums[r] + c);
    }
  }
}
