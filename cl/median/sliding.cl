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
//
// SKIPS_NAN  whether NaN takes no part. A window then counts its numbers too, which are its samples below the
//            tile's first NaN, and the list has the rank for each count.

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

// those_within() gives a bit for each of BATCH positions that lies in the window. They start at a multiple of
// BATCH_START.
#if LANES > 1
#define BATCH 32
#define BATCH_START 1
#define count_bits __builtin_popcount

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
#else
#define BATCH 16
#define BATCH_START 4
#define count_bits popcount

FUNCTION uint is_within(Outline window, uint position) {
  const uint offset = position - window.corner;
  return ((offset & window.column_mask) < window.width) & (offset < window.end) && has_bit(window, offset);
}

FUNCTION uint those_within(Outline window, const SPACE uint* positions) {
  uint found = 0;
  UNROLL
  for (int k = 0; k < BATCH; k += 4) {
    const uint4 four = *(const SPACE uint4*)(positions + k);
    found |= (is_within(window, four.x) | is_within(window, four.y) << 1 | is_within(window, four.z) << 2 |
              is_within(window, four.w) << 3)
             << k;
  }
  return found;
}
#endif

// The rank that is `steps` of the window's samples from the pivot: 0 is the first from the pivot on, and -1
// the last before it.
FUNCTION int step_from(int pivot, int steps, Outline window, const SPACE uint* positions) {
  const int direction = steps < 0 ? -BATCH : BATCH;
  int at = (steps < 0 ? pivot + BATCH_START - 1 - BATCH : pivot) & -BATCH_START;
  int to_pass = steps < 0 ? ~steps : steps;
  uint found =
      those_within(window, positions + at) & (steps < 0 ? ~0U >> (32 - (pivot - at)) : ~0U << (pivot - at));
  NO_UNROLL
  while ((int)count_bits(found) <= to_pass) {
    to_pass -= count_bits(found);
    at += direction;
    found = those_within(window, positions + at);
  }
  // Halves the bits until the wanted one is left.
  int wanted = steps < 0 ? count_bits(found) - 1 - to_pass : to_pass;
  UNROLL
  for (int half_size = BATCH / 2; half_size > 0; half_size /= 2) {
    const int lower = count_bits(found & ((1U << half_size) - 1));
    const int is_upper = -(wanted >= lower);
    wanted -= lower & is_upper;
    found >>= half_size & is_upper;
    at += half_size & is_upper;
  }
  return at;
}

// 1 in each lane whose sample, at an offset from `corner`, ranks below its pivot.
FUNCTION ranks is_below(const SPACE place* corner, int offset, ranks pivots) {
#if LANES > 1
  return -(*(const SPACE loose_ranks*)(corner + offset) < pivots);
#else
  return (int)corner[offset] < pivots;
#endif
}

FUNCTION int rank_of_first_nan(const Source* in, Site site, RankTile tile, const SPACE uint* positions) {
  int low = 0, high = site.count;
  // Most tiles of most images have none, so the last sample is asked first.
  for (int asked = high - 1; low < high; asked = (low + high) / 2) {
    const uint position = positions[asked];
    const real sample =
        sample_of(in, site, tile, position & ((1U << tile.column_bits) - 1), position >> tile.column_bits);
    low = sample == sample ? asked + 1 : low;
    high = sample == sample ? high : asked;
  }
  return low;
}

// Writes the results of LANES columns, from row `first` up to `end`.
FUNCTION void slide(const Source* in, Plane out, Site site, RankTile tile, const __global int* list,
                    const SPACE place* ranked, const SPACE uint* positions, int first_nan, int column,
                    int first, int end) {
  const int step = site.pitch * depth_of(tile);
  const SPACE place* corner = ranked + first * step + column;
  const __global int* ranks_by_count = list + 2 * tile.columns;
  RankParts pivots, below, present;
  pivots.all = (ranks)((int)((ulong)site.count * (2 * tile.rank + 1) / (2 * (ulong)tile.count)));
  below.all = present.all = 0;
  for (int k = 0; k < tile.columns; k++) {
    UNROLL_BY(8)
    for (int at = list[2 * k]; at < list[2 * k + 1]; at += step) {
      below.all += is_below(corner, at, pivots.all);
      if (SKIPS_NAN) present.all += is_below(corner, at, (ranks)(first_nan));
    }
  }
  Outline window = {0, (1U << tile.column_bits) - 1, (uint)tile.window_width,
                    (uint)(tile.window_height * depth_of(tile)) << tile.column_bits,
                    ranks_by_count + (SKIPS_NAN ? tile.count + 1 : 0)};
  NO_UNROLL
  for (int row = first;; corner += step) {
    NO_UNROLL
    for (int lane = 0; lane < LANES && column + lane < site.width; lane++) {
      window.corner = (row * depth_of(tile) << tile.column_bits) + column + lane;
      const int rank = SKIPS_NAN ? ranks_by_count[present.each[lane]] : tile.rank;
      pivots.each[lane] = step_from(pivots.each[lane], rank - below.each[lane], window, positions);
      if (SKIPS_NAN) below.each[lane] = rank;
      const uint position = positions[pivots.each[lane]];
      const int x = tile.transposed ? row : column + lane, y = tile.transposed ? column + lane : row;
      write_sample(address(out, site.left + x * CHANNELS, site.top + y), OUT_TYPE,
                   sample_of(in, site, tile, position & window.column_mask, position >> tile.column_bits));
    }
    if (++row == end) return;
    ranks count = SKIPS_NAN ? below.all : (ranks)(tile.rank);
    UNROLL_BY(8)
    for (int k = 0; k < tile.columns; k++) {
      // A flat rectangle's columns need no list.
      const bool is_plain = IS_RECTANGLE && !HAS_DEPTH;
      const SPACE place* last = is_plain ? corner + tile.window_height * step : corner;
      const int entering = is_plain ? k : list[2 * k + 1], leaving = is_plain ? k : list[2 * k];
      count += is_below(last, entering, pivots.all) - is_below(corner, leaving, pivots.all);
      if (SKIPS_NAN)
        present.all +=
            is_below(last, entering, (ranks)(first_nan)) - is_below(corner, leaving, (ranks)(first_nan));
    }
    below.all = count;
  }
}

KERNEL rank_filter(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                   Layout out_layout, RankTile tile, const __global int* restrict list,
                   __global uchar* scratch, int capacity) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  SHARED SortRoom room;
  const Site site = site_of(item, tile, &in, out);
  const Sorted sorted = sort_tile(&room, scratch, capacity, &in, site, tile, item.index);
  for (int k = item.index; k < SLACK; k += GROUP)
    sorted.positions[-1 - k] = sorted.positions[site.count + k] = 0x7fffffff;
  wait_for_group();

  const int first_nan = SKIPS_NAN ? rank_of_first_nan(&in, site, tile, sorted.positions) : 0;
  const int first = GROUP > 1 ? item.index / tile.width * tile.rows_each : 0;
  const int end = min(first + tile.rows_each, site.height);
  NO_UNROLL
  for (int column = item.index % tile.width; column < site.width && first < end; column += GROUP * LANES)
    slide(&in, out, site, tile, list, sorted.ranks, sorted.positions, first_nan, column, first, end);
}
