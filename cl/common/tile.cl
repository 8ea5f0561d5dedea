// A group's part of the image in local memory, with the border resolved and the samples converted once.

#define TILE_PITCH (LEFT + GROUP_X * COLS + RIGHT)

FUNCTION void read_tile_line(const __local real* from, real* line) {
  UNROLL
  for (int k = 0; k < LINE; k += QUAD) get_quad(from + k, line + k);
}

FUNCTION void stage_quad(__local real* to, const __global uchar* from) {
  real values[QUAD];
  UNROLL
  for (int k = 0; k < QUAD; k++) {
    if (k % PACK(IN_TYPE) == 0) read_pack(from + k * SIZE_OF(IN_TYPE), IN_TYPE, values + k);
  }
  put_quad(to, values);
}

// The whole group fills TILE_ROWS rows of a tile from sample (left, top) on. The caller sets the barriers.
FUNCTION void stage_tile(__local real* tile, const Source* in, long left, int top, int item) {
  const int across = TILE_PITCH / QUAD;
  const bool inside =
      left >= 0 && left + TILE_PITCH <= in->length && top >= 0 && top + TILE_ROWS <= in->height;
  // A large window is bound by the instructions that it issues, and offsets of 32 bits take fewer.
  if (inside && (TILE_ROWS == 1 || in->pitch < 0x7fffffff / TILE_ROWS)) {
    const __global uchar* corner = source_address(in, left, top);
    const uint gap = (uint)in->pitch - TILE_PITCH * SIZE_OF(IN_TYPE);
    const int quads = across * TILE_ROWS;
    UNROLL_BY(16)
    for (int round = 0; round < (quads + GROUP - 1) / GROUP; round++) {
      const uint k = round * GROUP + item;
      if (round < quads / GROUP || k < quads) {
        stage_quad(tile + round * (GROUP * QUAD) + item * QUAD,
                   corner + (k / across * gap + k * (QUAD * SIZE_OF(IN_TYPE))));
      }
    }
    return;
  }
  NO_UNROLL
  for (int k = item; k < across * TILE_ROWS; k += GROUP) {
    const long x = left + k % across * QUAD;
    const long row = remap(top + k / across, in->height, in->border);
    if (row >= 0 && x >= 0 && x + QUAD <= in->length) {
      stage_quad(tile + k * QUAD, source_address(in, x, row));
    } else {
      NO_UNROLL
      for (int i = 0; i < QUAD; i++) tile[k * QUAD + i] = sample_at(in, x + i, row);
    }
  }
}
