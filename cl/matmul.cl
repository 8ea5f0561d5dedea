// out = a x b. Every element is one chain of fma() in the order of k, whatever the schedule.
// Both inputs and the output hold `real`.

#ifdef DEPTH

// A group multiplies TILE_M x DEPTH by DEPTH x TILE_N in local memory, and meanwhile fetches the next two.
// A work-item's block is made of 4 x 4 squares that lie a group's width apart, which keeps its reads of
// local memory free of bank conflicts.
#define TILE_M (GROUP_Y * ROWS)
#define TILE_N (GROUP_X * COLS)
#define A_PITCH (TILE_M + 4)
#define A_QUADS (TILE_M * DEPTH / 4 / GROUP)
#define B_QUADS (TILE_N * DEPTH / 4 / GROUP)

// Four elements of a row from x on, with zeros beyond the matrix.
FUNCTION void fetch_quad(const __global uchar* at, long room, bool row_exists, real* values) {
  UNROLL
  for (int k = 0; k < 4; k++) values[k] = 0;
  if (row_exists && room >= 4) {
    UNROLL
    for (int k = 0; k < 4; k += PACK(REAL_SIZE)) read_pack(at + k * REAL_SIZE, REAL_SIZE, values + k);
  } else if (row_exists) {
    UNROLL
    for (int k = 0; k < 3; k++) {
      if (k < room) values[k] = ((const __global real*)at)[k];
    }
  }
}
#define FETCH_QUAD(name, x, y, values) \
  fetch_quad(ADDRESS(name, x, y, REAL_SIZE), name##_length - (x), (y) < name##_height, values)

KERNEL matmul(GRID, INPUT(a), INPUT(b), PLANE(out)) {
  SHARED real a_tile[DEPTH * A_PITCH];  // Transposed, so that a block's rows are neighbours.
  SHARED real b_tile[DEPTH * TILE_N];
  const long left = GROUP_LEFT;
  const int top = GROUP_TOP;
  const int item_x = ITEM_INDEX % GROUP_X * 4;
  const int item_y = ITEM_INDEX / GROUP_X * 4;

  real sums[ROWS][COLS], a_next[A_QUADS][4], b_next[B_QUADS][4];
  UNROLL
  for (int k = 0; k < ROWS * COLS; k++) sums[k / COLS][k % COLS] = 0;

  NO_UNROLL
  for (int next = 0;; next += DEPTH) {
    UNROLL
    for (int q = 0; q < A_QUADS; q++) {
      const uint at = (q * GROUP + ITEM_INDEX) * 4;
      FETCH_QUAD(a, next + (int)(at % DEPTH), top + (int)(at / DEPTH), a_next[q]);
    }
    UNROLL
    for (int q = 0; q < B_QUADS; q++) {
      const uint at = (q * GROUP + ITEM_INDEX) * 4;
      FETCH_QUAD(b, left + at % TILE_N, next + (int)(at / TILE_N), b_next[q]);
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
    if (next >= b_height) break;

    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < A_QUADS * 4; i++) {
      const uint at = (i / 4 * GROUP + ITEM_INDEX) * 4;
      a_tile[(at % DEPTH + i % 4) * A_PITCH + at / DEPTH] = a_next[i / 4][i % 4];
    }
    UNROLL
    for (int q = 0; q < B_QUADS; q++) put_quad(b_tile + (q * GROUP + ITEM_INDEX) * 4, b_next[q]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  UNROLL
  for (int r = 0; r < ROWS; r++) {
    const int y = top + r / 4 * 4 * GROUP_Y + item_y + r % 4;
    UNROLL
    for (int c = 0; c < COLS; c += PACK(REAL_SIZE)) {
      const long x = left + c / 4 * 4 * GROUP_X + item_x + c % 4;
      if (x < out_length && y < out_height) write_pack(ADDRESS(out, x, y, REAL_SIZE), REAL_SIZE, sums[r] + c);
    }
  }
}

#else

// A work-item keeps ROWS x SWEEP vectors of sums in registers and reads both inputs from global memory.
KERNEL matmul(GRID, INPUT(a), INPUT(b), PLANE(out)) {
  const int top = ITEM_TOP;
  const long left = ITEM_LEFT;
  if (top >= out_height || left >= out_length) return;

  lanes sums[ROWS][SWEEP];
  UNROLL
  for (int i = 0; i < ROWS * SWEEP; i++) sums[i / SWEEP][i % SWEEP] = ALL(0);

  for (int k = 0; k < b_height; k++) {
    lanes row[SWEEP];
    UNROLL
    for (int v = 0; v < SWEEP; v++) {
      const long x = left + v * LANES < b_length ? left + v * LANES : left;
      if (LANES > 1) PREFETCH(ADDRESS(b, x, k + 8, REAL_SIZE));
      READ_BLOCK(b, x, k, REAL_SIZE, row + v);
    }
    UNROLL
    for (int r = 0; r < ROWS; r++) {
      const real factor = read_sample(ADDRESS(a, (long)k, min(top + r, a_height - 1), REAL_SIZE), REAL_SIZE);
      UNROLL
      for (int v = 0; v < SWEEP; v++) sums[r][v] = fma(ALL(factor), row[v], sums[r][v]);
    }
  }

  UNROLL
  for (int i = 0; i < ROWS * SWEEP; i++) {
    const long x = left + i % SWEEP * LANES;
    const int y = top + i / SWEEP;
    if (x < out_length && y < out_height) WRITE_BLOCK(out, x, y, REAL_SIZE, &sums[i / SWEEP][i % SWEEP]);
  }
}

#endif
