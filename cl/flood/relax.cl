// One round of a flood. A group raises the keys of a tile in local memory until they stay as they are, and
// wakes the tiles beside it for the next round if its rim has changed. Keys only rise, and end at the one
// fixed point, so it does not matter what a work-item sees of the others' writes.
//
// TILE_X, TILE_Y, TILE_Z  the tile's sides.
// FOLLOWS_LINKS           whether a guide has a bit for each neighbour that a key may come from, and loses
//                         `loss` on its way. Otherwise a guide is a ceiling.

#define RIM_Z (TILE_Z > 1 ? 1 : 0)
#define ROW (TILE_X + 2)
#define SLICE (ROW * (TILE_Y + 2))
#define CELLS (SLICE * (TILE_Z + 2 * RIM_Z))
#define INNER_CELLS (TILE_X * TILE_Y * TILE_Z)
// A work-item takes a few cells of a column in turn, so that a key travels several in one sweep.
#define COLUMN 4
#define MOST_SWEEPS 64

typedef struct {
  int x, y, z;
} Corner;

FUNCTION Corner inner_corner(int k) {
  const Corner corner = {k % TILE_X, k / TILE_X % TILE_Y, k / (TILE_X * TILE_Y)};
  return corner;
}
FUNCTION int local_cell(Corner inner) {
  return (inner.z + RIM_Z) * SLICE + (inner.y + 1) * ROW + inner.x + 1;
}
FUNCTION long global_cell(Sides sides, int x, int y, int z) {
  return ((long)z * sides.height + y) * sides.width + x;
}

FUNCTION bool sweep(volatile __local Key* keys, const __local Key* guides, int index, bool goes_back,
                    Key loss) {
  bool has_changed = false;
  UNROLL_BY(1)
  for (int turn = index; turn < INNER_CELLS / COLUMN; turn += GROUP) {
    const int column = goes_back ? INNER_CELLS / COLUMN - 1 - turn : turn;
    FOR_EACH (step, COLUMN) {
      const int k =
          (column / TILE_X * COLUMN + (goes_back ? COLUMN - 1 - step : step)) * TILE_X + column % TILE_X;
      const int cell = local_cell(inner_corner(k));
      const Key guide = guides[k], own = keys[cell];
      if (FOLLOWS_LINKS ? guide == 0 : own == guide) continue;
      Key best = 0;
      FOR_EACH_NEIGHBOUR (n) {
        if (!FOLLOWS_LINKS || (guide >> n & 1) != 0)
          best = max(best, (Key)keys[cell + DZ(n) * SLICE + DY(n) * ROW + DX(n)]);
      }
      best = FOLLOWS_LINKS ? best - min(best, loss) : min(best, guide);
      if (best > own) keys[cell] = best, has_changed = true;
    }
  }
  return has_changed;
}

// The neighbouring tiles that see an inner cell, as bits.
FUNCTION uint tiles_that_see(Corner inner) {
  const uint across = 2 | (inner.x == 0 ? 1 : 0) | (inner.x == TILE_X - 1 ? 4 : 0);
  const uint in_slice = across << 3 | (inner.y == 0 ? across : 0) | (inner.y == TILE_Y - 1 ? across << 6 : 0);
  return (in_slice << 9 | (inner.z == 0 ? in_slice : 0) | (inner.z == TILE_Z - 1 ? in_slice << 18 : 0)) &
         NEIGHBOURS;
}

// `wakes` has for each tile the last round that it must take part in.
KERNEL relax_tiles(Grid grid, Sides sides, __global Key* all_keys, const __global Key* restrict all_guides,
                   int loss, uint round, __global uint* wakes, __global uint* latest_wake) {
  const Item item = item_in(grid);
  const Sides tiles = {(int)grid.groups_across, (int)(grid.groups / grid.groups_across), (int)grid.slices, 1};
  const Corner tile = {(int)item.group_x, (int)item.group_y, (int)item.z};
  const Corner first = {tile.x * TILE_X, tile.y * TILE_Y, tile.z * TILE_Z};
  wakes += item.frame * global_cell(tiles, 0, 0, tiles.depth);
  all_keys += item.frame * global_cell(sides, 0, 0, sides.depth);
  all_guides += item.frame * global_cell(sides, 0, 0, sides.depth);
  SHARED Key keys[CELLS], guides[INNER_CELLS];
  SHARED uint own_wake[1], to_wake[1], last_change[2];
  if (item.index == 0) {
    *own_wake = read_anew(wakes + global_cell(tiles, tile.x, tile.y, tile.z));
    *to_wake = last_change[0] = last_change[1] = 0;
  }
  wait_for_group();
  if (*own_wake < round) return;

  UNROLL_BY(2)
  for (int k = item.index; k < CELLS; k += GROUP) {
    const int x = first.x + k % ROW - 1, y = first.y + k % SLICE / ROW - 1, z = first.z + k / SLICE - RIM_Z;
    keys[k] = is_within(sides, x, y, z) ? all_keys[global_cell(sides, x, y, z)] : 0;
  }
  UNROLL_BY(2)
  for (int k = item.index; k < INNER_CELLS; k += GROUP) {
    const int x = first.x + inner_corner(k).x, y = first.y + inner_corner(k).y,
              z = first.z + inner_corner(k).z;
    guides[k] = is_within(sides, x, y, z) ? all_guides[global_cell(sides, x, y, z)] : 0;
  }
  wait_for_group();

  // Sweeps take turns at the two flags, so that one barrier is enough for each.
  uint sweeps = 0;
  do {
    sweeps++;
    if (sweep(keys, guides, item.index, sweeps % 2 == 0, (Key)loss)) last_change[sweeps % 2] = sweeps;
    wait_for_group();
  } while (last_change[sweeps % 2] == sweeps && sweeps < MOST_SWEEPS);
  if (sweeps == 1) return;

  uint seen_by = sweeps == MOST_SWEEPS ? 1U << 13 : 0;
  NO_UNROLL
  for (int k = item.index; k < INNER_CELLS; k += GROUP) {
    const Corner inner = inner_corner(k);
    if (!is_within(sides, first.x + inner.x, first.y + inner.y, first.z + inner.z)) continue;
    __global Key* key =
        all_keys + global_cell(sides, first.x + inner.x, first.y + inner.y, first.z + inner.z);
    if (*key != keys[local_cell(inner)]) *key = keys[local_cell(inner)], seen_by |= tiles_that_see(inner);
  }
  if (seen_by != 0) atomic_or(to_wake, seen_by);
  wait_for_group();
  NO_UNROLL
  for (int n = item.index; n < 27; n += GROUP) {
    const int x = tile.x + DX(n), y = tile.y + DY(n), z = tile.z + DZ(n);
    if ((*to_wake >> n & 1) != 0 && is_within(tiles, x, y, z))
      wakes[global_cell(tiles, x, y, z)] = *latest_wake = round + 1;
  }
}
