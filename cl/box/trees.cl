// Any samples, in the order of chords (sum_parts() in lib/operations/chords/): parts of 1, 2, 4, ... taps for
// the bits of the count, and then several of the longest kind, each a tree of pairs.
//
// A work-item moves up its strip. It sums a row across, and passes that through a ring for each length of
// part, which holds the last rows' parts. Upwards, the short parts are the latest, and so their rings are
// short too.

#define MOST_LEVELS 7
#define VECTORS 4

typedef __global loose_lanes* Line;

FUNCTION int longest_part(int count) {
  return min(1 << (31 - (int)clz(max(count / 4, 1))), 1 << MOST_LEVELS);
}

// A row of the bordered image. Its samples from `first` up to `end` are in the image, and `sources` has where
// the others are.
typedef struct {
  long left;
  int first, end, count;
  const __global int* sources;
} Stretch;

FUNCTION void stage(__global real* line, const Source* in, Stretch stretch, long y, real weight) {
  const long row = remap(y, in->height, in->border);
  if (row < 0) {
    for (int k = 0; k < stretch.count; k += LANES) *(Line)(line + k) = ALL(in->outside * weight);
    return;
  }
  const __global uchar* at = source_address(in, stretch.left, row);
  for (int k = stretch.first; k < stretch.end; k += LANES)
    *(Line)(line + k) = read_lanes(at + k * SIZE_OF(IN_TYPE), IN_TYPE) * weight;
  const __global uchar* samples = source_address(in, 0, row);
  for (int side = 0; side < 2; side++) {
    for (int k = side == 0 ? 0 : stretch.end; k < (side == 0 ? stretch.first : stretch.count); k++) {
      const long source = stretch.sources[k];
      line[k] =
          (source < 0 ? in->outside : read_sample(samples + source * SIZE_OF(IN_TYPE), IN_TYPE)) * weight;
    }
  }
}

// Adds the short parts of each window to `totals`, and leaves the longest ones in `line`.
FUNCTION void sum_short_parts(__global real* totals, __global real* line, int outputs, int taps) {
  int count = outputs + (taps - 1) * CHANNELS;
  NO_UNROLL
  for (int length = 1; length < longest_part(taps); length *= 2) {
    const __global real* part = line + (taps & (length - 1)) * CHANNELS;
    for (int x = 0; x < ((taps & length) != 0 ? outputs : 0); x += VECTORS * LANES) {
      FOR_EACH (v, VECTORS) ((Line)(totals + x))[v] += ((Line)(part + x))[v];
    }
    count -= length * CHANNELS;
    for (int x = 0; x < count; x += VECTORS * LANES) {
      lanes sums[VECTORS];
      FOR_EACH (v, VECTORS) sums[v] = ((Line)(line + x))[v] + ((Line)(line + x + length * CHANNELS))[v];
      FOR_EACH (v, VECTORS) ((Line)(line + x))[v] = sums[v];
    }
  }
}

// Where the rows of the rings are, for the row that is `age` rows above the first.
typedef struct {
  __global real* replaced[MOST_LEVELS];
  const __global real* taken[MOST_LEVELS];  // For a part that the window has, and that is not this row's.
  __global real* longest;                   // That ring's first row.
  int longest_rows, newest;
} Rings;

FUNCTION void turn_rings(Rings* rings, __global real* first, int pitch, int taps, int age) {
  const int longest = longest_part(taps);
  for (int level = 0, length = 1; length < longest; level++, length *= 2) {
    rings->replaced[level] = first + (long)(length - 1 + (age & (length - 1))) * pitch;
    rings->taken[level] = first + (long)(length - 1 + ((age - taps) & (length - 1))) * pitch;
  }
  rings->longest = first + (long)(longest - 1) * pitch;
  rings->longest_rows = taps - longest + 1;
  rings->newest = age % rings->longest_rows;
}

// Takes the sums across of one row. With `is_full`, gives the sums down of the windows that start there.
FUNCTION void sum_down(lanes* totals, lanes* parts, const Rings* rings, int x, int pitch, int taps,
                       bool is_full) {
  const int longest = longest_part(taps);
  FOR_EACH (v, VECTORS) totals[v] = ALL(0);
  NO_UNROLL
  for (int level = 0, length = 1; length < longest; level++, length *= 2) {
    const Line replaced = (Line)(rings->replaced[level] + x);
    lanes below[VECTORS];
    FOR_EACH (v, VECTORS) below[v] = replaced[v], replaced[v] = parts[v];
    if ((taps & length) != 0) {
      FOR_EACH (v, VECTORS) totals[v] += ((Line)(rings->taken[level] + x))[v];
    }
    FOR_EACH (v, VECTORS) parts[v] += below[v];
  }
  FOR_EACH (v, VECTORS) ((Line)(rings->longest + (long)rings->newest * pitch + x))[v] = parts[v];
  NO_UNROLL
  for (int at = taps & (longest - 1); is_full && at < taps; at += longest) {
    const int row = rings->newest - at + (at > rings->newest ? rings->longest_rows : 0);
    FOR_EACH (v, VECTORS) totals[v] += ((Line)(rings->longest + (long)row * pitch + x))[v];
  }
}

// A slot's lines are the staged row, the totals across, the sources of the border, and then the rings.
KERNEL sum_box(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
               Layout out_layout, BoxStrip strip, __global real* scratch, real row_weight, real column_weight,
               real scale, real offset) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  __global real* line = slot_in(scratch, strip);
  __global real *across = line + strip.line_pitch, *first_ring = line + 3 * strip.line_pitch;
  __global int* sources = (__global int*)(line + 2 * strip.line_pitch);
  const int ring_pitch = strip.width + VECTORS * LANES;  // No power of two, which caches dislike.

  const long left = (long)item.group_x * strip.width;
  const int outputs = (int)min((long)strip.width, out.length - left);
  Stretch stretch = {left - strip.anchor_x * CHANNELS, 0, 0, outputs + (strip.window_width - 1) * CHANNELS,
                     sources};
  stretch.first = (int)clamp(-stretch.left, 0L, (long)stretch.count);
  stretch.end =
      stretch.first +
      (int)min((long)stretch.count - stretch.first, in.length - stretch.left - stretch.first) / LANES * LANES;
  for (int k = 0; k < stretch.count; k++) {
    if (k < stretch.first || k >= stretch.end)
      sources[k] = (int)remap_sample(stretch.left + k, in.length, border);
  }
  for (int k = 0; k < 2 * strip.line_pitch; k += LANES) *(Line)(line + k) = ALL(0);

  const int top = item.group_y * strip.height, taps = strip.window_height;
  const int bottom = min(top + strip.height, out.height) + taps - 2;
  const int longest = longest_part(strip.window_width);
  NO_UNROLL
  for (int y = bottom; y >= top; y--) {
    stage(line, &in, stretch, (long)y - strip.anchor_y, row_weight);
    sum_short_parts(across, line, outputs, strip.window_width);
    Rings rings;
    turn_rings(&rings, first_ring, ring_pitch, taps, bottom - y);
    const bool is_full = bottom - y >= taps - 1;
    NO_UNROLL
    for (int x = 0; x < outputs; x += VECTORS * LANES) {
      for (int k = 0; k < VECTORS * LANES * REAL_SIZE; k += 64) {
        PREFETCH(source_address(&in, left + x, y - strip.anchor_y - 1) + k);
        PREFETCH(address(out, left + x, y - 1) + k);
      }
      lanes parts[VECTORS], totals[VECTORS];
      FOR_EACH (v, VECTORS) parts[v] = ((Line)(across + x))[v], ((Line)(across + x))[v] = ALL(0);
      NO_UNROLL
      for (int at = strip.window_width & (longest - 1); at < strip.window_width; at += longest) {
        FOR_EACH (v, VECTORS) parts[v] += ((Line)(line + x + at * CHANNELS))[v];
      }
      FOR_EACH (v, VECTORS) parts[v] *= column_weight;
      sum_down(totals, parts, &rings, x, ring_pitch, taps, is_full);
      FOR_EACH (v, VECTORS) {
        const lanes result = fma(totals[v], ALL(scale), ALL(offset));
        if (is_full && x + v * LANES < outputs) write_block(out, left + x + v * LANES, y, &result);
      }
    }
  }
}
