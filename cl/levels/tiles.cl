// One result of CLAHE: what the tables of the nearest tiles make of a sample, blended by their distances. The
// host compiles this file too.

typedef struct TileGrid {
  int64 first[3];  // Where the plane starts in the whole image.
  int tiles[3];
  int first_held[3], held[3];  // The tiles whose tables are given.
  int bins;
} TileGrid;

// It is whole at the middles of tiles, and 1 at that of the first.
FUNCTION lanes position_among_tiles(int place, lanes tiles_a_pixel) {
  return fma(ALL(place), tiles_a_pixel, ALL(0.5f));
}

// The nearest tile that exists, counting from the first that is held.
INTEGER_FUNCTION int held_tile(const TileGrid* grid, int axis, int tile) {
  const int last = grid->tiles[axis] - 1, within = tile > last ? last : tile;
  return (within < 0 ? 0 : within) - grid->first_held[axis];
}

// Gives the weight of the second of two tiles.
FUNCTION lanes between_tiles(const TileGrid* grid, int axis, int64 place, lanes tiles_a_pixel, int* tiles) {
  const lanes position = position_among_tiles((int)(grid->first[axis] + place), tiles_a_pixel);
  const int after = (int)position;
  // Slices that are tiles of their own are not blended.
  const bool is_alone = axis == 2 && tiles_a_pixel == ALL(1);
  tiles[0] = held_tile(grid, axis, is_alone ? after : after - 1);
  tiles[1] = held_tile(grid, axis, after);
  return is_alone ? ALL(0) : position - ALL(after);
}

FUNCTION lanes blended(lanes first, lanes second, lanes weight) { return fma(weight, second - first, first); }

// `scales` are the tiles for a pixel along X, Y and Z, and then the scale and the offset of the tables'
// entries. It has no branches, and entries of 32 bits, so that a CPU's compiler can use vectors.
FUNCTION lanes equalised(lanes value, const lanes* rule, const TileGrid* grid, const GLOBAL int* tables,
                         const lanes* scales, int64 x, int64 y, int64 z, bool is_flat) {
  int across[2], down[2], deep[2];
  const lanes right = between_tiles(grid, 0, x, scales[0], across),
              below = between_tiles(grid, 1, y, scales[1], down),
              behind = between_tiles(grid, 2, z, scales[2], deep);
  const int bin = bin_of(value, rule);
  lanes result = ALL(0);
  UNROLL
  for (int k = 0; k < 2; k++) {
    if (k == 1 && is_flat) break;
    lanes rows[2];
    UNROLL
    for (int j = 0; j < 2; j++) {
      const int first = (deep[k] * grid->held[1] + down[j]) * grid->held[0];
      rows[j] = blended(ALL(tables[(first + across[0]) * grid->bins + bin]),
                        ALL(tables[(first + across[1]) * grid->bins + bin]), right);
    }
    const lanes slice = blended(rows[0], rows[1], below);
    result = k == 0 ? slice : blended(result, slice, behind);
  }
  return value == value ? fma(result, scales[3], scales[4]) : value;
}
