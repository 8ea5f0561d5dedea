// The value of any rank under any footprint, after Weiss (2025).
//
// A group sorts its tile, halo and all. Each sample then has a rank in the tile, and each rank a position. A
// window keeps a pivot, the rank of its last result, and counts its samples below that. When it slides on by
// a row, only the samples that enter and leave change the count, and the new result is a few of its samples
// from the pivot.
//
// Windows slide along their longer side. Here that is always called down, and `transposed` says that it is
// the image's X. In a volume, the rows of the window's slices take turns in the tile, so that a window slides
// by as many of the tile's rows as it has slices.

typedef struct {
  int width, height;  // The tile's outputs. On a GPU, the width is a power of two that divides GROUP.
  int rows_each;      // The rows that a work-item slides down.
  int window_width, window_height, window_depth;
  int anchor_x, anchor_y, anchor_z;
  int transposed;
  int rank;     // Of the result among the window's samples, from 0.
  int count;    // The window's samples.
  int columns;  // Unbroken columns of the footprint. The list has the offsets of each one's first and end.
  int column_bits;  // A position is its row, shifted up by so many, and its column.
} RankTile;
HAS_SIZE(RankTile, 56);

FUNCTION int depth_of(RankTile tile) { return HAS_DEPTH ? tile.window_depth : 1; }

// So many positions may be read before the first and after the last.
#define SLACK 32

typedef WIDE(int) ranks;
typedef ranks __attribute__((aligned(4))) loose_ranks;
typedef union {
  ranks all;
  int each[LANES];
} RankParts;

// For telling whether a position lies in a window.
typedef struct {
  uint corner;
  uint column_mask, width, end;
  const __global int* bits;  // Unless IS_RECTANGLE, one for each position from the corner on.
} Outline;

FUNCTION bool has_bit(Outline window, uint offset) {
  return IS_RECTANGLE || (window.bits[offset / 32] >> offset % 32 & 1);
}

FUNCTION int is_within(Outline window, uint position) {
  const uint offset = position - window.corner;
  return ((offset & window.column_mask) < window.width) & (offset < window.end) && has_bit(window, offset);
}

#if LANES > 1

// A bit for each of 32 positions that lies in the window.
FUNCTION uint those_within(Outline window, const SPACE uint* positions) {
  typedef int8 __attribute__((aligned(4))) loose_int8;
  uint found = 0;
  UNROLL
  for (int k = 0; k < 32; k += 8) {
    const int8 offsets = *(const SPACE loose_int8*)(positions + k) - (int)window.corner;
    // The sign of each lane says whether it is.
    const int8 within =
        ~offsets & (offsets - (int)window.end) & ((offsets & (int)window.column_mask) - (int)window.width);
#ifdef __AVX__
    found |= (uint)__builtin_ia32_movmskps256(as_float8(within)) << k;
#else
    const int8 bits = (within >> 31) & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    const int4 four = bits.lo | bits.hi;
    found |= (uint)(four.x | four.y | four.z | four.w) << k;
#endif
  }
  for (uint rest = IS_RECTANGLE ? 0 : found; rest != 0; rest &= rest - 1) {
    const int k = __builtin_ctz(rest);
    found ^= (uint)!has_bit(window, positions[k] - window.corner) << k;
  }
  return found;
}

// The rank that is `steps` of the window's samples from the pivot: 0 is the first from the pivot on, and -1
// the last before it.
FUNCTION int step_from(int pivot, int steps, Outline window, const SPACE uint* positions) {
  const int direction = steps < 0 ? -32 : 32;
  int at = steps < 0 ? pivot - 32 : pivot;
  int to_pass = steps < 0 ? ~steps : steps;
  uint found = those_within(window, positions + at);
  while (__builtin_popcount(found) <= to_pass) {
    to_pass -= __builtin_popcount(found);
    at += direction;
    found = those_within(window, positions + at);
  }
  // Halves the bits until the wanted one is left.
  int wanted = steps < 0 ? __builtin_popcount(found) - 1 - to_pass : to_pass;
  UNROLL
  for (int half_size = 16; half_size > 0; half_size /= 2) {
    const int lower = __builtin_popcount(found & ((1U << half_size) - 1));
    const int is_upper = -(wanted >= lower);
    wanted -= lower & is_upper;
    found >>= half_size & is_upper;
    at += half_size & is_upper;
  }
  return at;
}

#else

FUNCTION int step_from(int pivot, int steps, Outline window, const SPACE uint* positions) {
  const int direction = steps < 0 ? -1 : 1;
  int at = steps < 0 ? pivot - 1 : pivot;
  int to_pass = steps < 0 ? ~steps : steps;
  NO_UNROLL
  for (;; at += 8 * direction) {
    int found = 0;
    UNROLL
    for (int k = 0; k < 8; k++) found += is_within(window, positions[at + k * direction]);
    if (found > to_pass) break;
    to_pass -= found;
  }
  NO_UNROLL
  while ((to_pass -= is_within(window, positions[at])) >= 0) at += direction;
  return at;
}

#endif

// 1 in each lane whose sample, at an offset from `corner`, ranks below its pivot.
FUNCTION ranks is_below(const SPACE place* corner, int offset, ranks pivots) {
#if LANES > 1
  return -(*(const SPACE loose_ranks*)(corner + offset) < pivots);
#else
  return (int)corner[offset] < pivots;
#endif
}

// The tile's place in the image.
typedef struct {
  Patch patch;
  long left, top;     // The first output's sample and row.
  int width, height;  // The outputs that the image has.
  int pitch, count;   // The sorted samples.
} Site;

FUNCTION Site site_of(Item item, RankTile tile, const Source* in, Plane out) {
  const long across = (long)(item.group_x / CHANNELS) * tile.width, down = (long)item.group_y * tile.height;
  const long pixels = out.length / CHANNELS;
  Site site;
  site.left = (tile.transposed ? down : across) * CHANNELS + item.group_x % CHANNELS;
  site.top = tile.transposed ? across : down;
  site.width = (int)min((long)tile.width, (tile.transposed ? out.height : pixels) - across);
  site.height = (int)min((long)tile.height, (tile.transposed ? pixels : out.height) - down);
  site.pitch = tile.width + tile.window_width - 1;
  const int rows = site.height + tile.window_height - 1;
  site.count = site.pitch * rows * depth_of(tile);
  site.patch = patch_at(in, site.left - tile.anchor_x * CHANNELS, site.top - tile.anchor_y,
                        tile.transposed ? rows : site.pitch, tile.transposed ? site.pitch : rows, CHANNELS);
  return site;
}

FUNCTION real sample_of(const Source* in, Site site, RankTile tile, int column, int tile_row) {
  const int row = tile_row / depth_of(tile);
  const int x = tile.transposed ? row : column, y = tile.transposed ? column : row;
  if (HAS_DEPTH) {
    const Source slice = slice_beside(in, tile_row % tile.window_depth - tile.anchor_z);
    return any_sample(&slice, site.patch, x, y);
  }
  return site.patch.inside ? inner_sample(in, site.patch, x, y) : any_sample(in, site.patch, x, y);
}

// Writes the results of LANES columns, from row `first` up to `end`.
FUNCTION void slide(const Source* in, Plane out, Site site, RankTile tile, const __global int* list,
                    const SPACE place* ranked, const SPACE uint* positions, int column, int first, int end) {
  const int step = site.pitch * depth_of(tile);
  const SPACE place* corner = ranked + first * step + column;
  RankParts pivots, below;
  pivots.all = (ranks)((int)((ulong)site.count * (2 * tile.rank + 1) / (2 * (ulong)tile.count)));
  below.all = 0;
  for (int k = 0; k < tile.columns; k++) {
    UNROLL_BY(4)
    for (int at = list[2 * k]; at < list[2 * k + 1]; at += step)
      below.all += is_below(corner, at, pivots.all);
  }
  Outline window = {0, (1U << tile.column_bits) - 1, (uint)tile.window_width,
                    (uint)(tile.window_height * depth_of(tile)) << tile.column_bits, list + 2 * tile.columns};
  NO_UNROLL
  for (int row = first;; corner += step) {
    NO_UNROLL
    for (int lane = 0; lane < LANES && column + lane < site.width; lane++) {
      window.corner = (row * depth_of(tile) << tile.column_bits) + column + lane;
      pivots.each[lane] = step_from(pivots.each[lane], tile.rank - below.each[lane], window, positions);
      const uint position = positions[pivots.each[lane]];
      const int x = tile.transposed ? row : column + lane, y = tile.transposed ? column + lane : row;
      write_sample(address(out, site.left + x * CHANNELS, site.top + y), OUT_TYPE,
                   sample_of(in, site, tile, position & window.column_mask, position >> tile.column_bits));
    }
    if (++row == end) return;
    ranks count = (ranks)(tile.rank);
    UNROLL_BY(4)
    for (int k = 0; k < tile.columns; k++)
      count += is_below(corner, list[2 * k + 1], pivots.all) - is_below(corner, list[2 * k], pivots.all);
    below.all = count;
  }
}

// A slot of `scratch` has `capacity` keys, and twice as many places.
KERNEL rank_filter(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                   Layout out_layout, RankTile tile, const __global int* restrict list,
                   __global uchar* scratch, int capacity) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  SHARED place counts[DIGITS * GROUP];
  SHARED uint sums[GROUP];
#if IN_LOCAL
  SHARED key keys[CAPACITY];
  SHARED place places[2 * CAPACITY];
  SPACE place *sorted = places, *spare = places + CAPACITY;
#else
  SPACE key* keys =
      (SPACE key*)(scratch + slot_of_group() * (long)capacity * (sizeof(key) + 2 * sizeof(place)));
  SPACE place *sorted = (SPACE place*)(keys + capacity), *spare = sorted + capacity;
#endif
  const Site site = site_of(item, tile, &in, out);

  int column = item.index % site.pitch, row = item.index / site.pitch;
  for (int k = item.index; k < site.count; k += GROUP) {
    keys[k] = key_of(sample_of(&in, site, tile, column, row));
    row += GROUP / site.pitch;
    column += GROUP % site.pitch;
    if (column >= site.pitch) column -= site.pitch, row++;
  }
  wait_for_group();
  NO_UNROLL
  for (int shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
    SPACE place* earlier = sorted;
    sorted = spare, spare = earlier;
    sort_by_digit(keys, shift, earlier, sorted, site.count, counts, sums, item.index);
  }

  // The positions take the keys' memory, and the ranks the spare places'.
  SPACE uint* positions = (SPACE uint*)keys + SLACK;
  const ulong inverse =
      0xffffffffffUL / site.pitch + 1;  // Exact for a place times the pitch of less than 2^40.
  for (int k = item.index; k < site.count; k += GROUP) {
    const uint sample = sorted[k];
    const uint its_row = sample * inverse >> 40;
    spare[sample] = k;
    positions[k] = (its_row << tile.column_bits) + (sample - its_row * site.pitch);
  }
  for (int k = item.index; k < SLACK; k += GROUP) positions[-1 - k] = positions[site.count + k] = 0x7fffffff;
  wait_for_group();

  const int first = GROUP > 1 ? item.index / tile.width * tile.rows_each : 0;
  const int end = min(first + tile.rows_each, site.height);
  NO_UNROLL
  for (column = item.index % tile.width; column < site.width && first < end; column += GROUP * LANES)
    slide(&in, out, site, tile, list, spare, positions, column, first, end);
}
