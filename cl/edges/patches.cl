// Non-local means. For each offset in the search window, a work-item walks down its block and sums the
// squared differences of two patches: along each row first, and then over the rows (Darbon et al. 2008).
//
// The input is a padded copy of `real`. Each channel is a frame there, and in the output.
//
// PATCH_WIDTH, PATCH_HEIGHT, PATCH_DEPTH
// COLOURS   the channels that are compared and filtered, of PLANES. The other is alpha, and is copied.
// HAS_GAPS  whether NaN is a missing sample, which takes no part.
// FILLS     whether a missing centre gets a value.

#define LINES (ROWS + PATCH_HEIGHT - 1)
#define SPAN (COLS + PATCH_WIDTH - 1)
#define TAP(at) (*(const __global loose_lanes*)(at))

typedef struct {
  long row, slice, channel;  // From a sample to the next.
} Steps;

// Along one row of two patches, through all their slices, for each column of a block.
FUNCTION void compare_rows(const __global real* own, const __global real* other, Steps steps, lanes* squares,
                           lanes* pairs) {
  FOR_EACH_COLUMN (c) squares[c] = pairs[c] = ALL(0);
  NO_UNROLL
  for (int z = 0; z < PATCH_DEPTH; z++, own += steps.slice, other += steps.slice) {
    FOR_EACH (i, SPAN) {
      lanes square = ALL(0), count = ALL(0);
      FOR_EACH (k, COLOURS) {
        const lanes difference = TAP(own + k * steps.channel + i) - TAP(other + k * steps.channel + i);
        const lanes more = fma(difference, difference, square);
        square = HAS_GAPS ? (difference == difference ? more : square) : more;
        count += difference == difference ? ALL(1) : ALL(0);
      }
      FOR_EACH_COLUMN (c) {
        if (c <= i && i < c + PATCH_WIDTH) squares[c] += square, pairs[c] += count;
      }
    }
  }
}

// Adds the pixel at `at` to the sums of one result.
FUNCTION void take_pixel(const __global real* at, Steps steps, lanes weight, lanes* sums) {
  lanes values[COLOURS];
  FOR_EACH (k, COLOURS) {
    values[k] = TAP(at + k * steps.channel);
    if (HAS_GAPS) weight = values[k] == values[k] ? weight : ALL(0);
  }
  FOR_EACH (k, COLOURS) sums[k] = weight > ALL(0) ? fma(weight, values[k], sums[k]) : sums[k];
  sums[COLOURS] += weight;
}

KERNEL non_local_means(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout,
                       int search_width, int search_height, int search_depth, real gain) {
  const Item given = item_in(grid);
  Item item = given;
  item.frame *= PLANES;
  if (item.top >= out_layout.height) return;
  const Steps steps = {in_layout.pitch / REAL_SIZE, in_layout.slice_pitch / REAL_SIZE,
                       in_layout.frame_pitch / REAL_SIZE};
  const long to_middle = PATCH_DEPTH / 2 * steps.slice + PATCH_HEIGHT / 2 * steps.row + PATCH_WIDTH / 2;
  FOR_EACH_BLOCK (x, item, out_layout.length) {
    const __global real* corner =
        (const __global real*)address(plane_of(item, in_data, in_layout, REAL_TYPE), x, item.top);
    const __global real* own =
        corner + search_depth / 2 * steps.slice + search_height / 2 * steps.row + search_width / 2;
    lanes sums[ROWS][COLS][COLOURS + 1];
    FOR_EACH (r, ROWS)
      FOR_EACH_COLUMN (c)
        FOR_EACH (k, COLOURS + 1) sums[r][c][k] = ALL(0);
    NO_UNROLL
    for (int line = 0; line < search_depth * search_height; line++) {
      const __global real* other =
          corner + line / search_height * steps.slice + line % search_height * steps.row;
      NO_UNROLL
      for (int dx = 0; dx < search_width; dx++, other++) {
        lanes squares[LINES][COLS], pairs[LINES][COLS];
        FOR_EACH (j, LINES) {
          compare_rows(own + j * steps.row, other + j * steps.row, steps, squares[j], pairs[j]);
          const int r = j - (PATCH_HEIGHT - 1);
          if (r < 0) continue;
          FOR_EACH_COLUMN (c) {
            lanes total = squares[r][c], count = pairs[r][c];
            FOR_EACH (k, PATCH_HEIGHT - 1) total += squares[r + 1 + k][c], count += pairs[r + 1 + k][c];
            take_pixel(other + to_middle + r * steps.row + c, steps,
                       weight_of_patch(total, count, ALL(gain), HAS_GAPS), sums[r][c]);
          }
        }
      }
    }
    FOR_EACH (k, PLANES) {
      Item in_plane = item;
      in_plane.frame += k;
      FOR_EACH (r, ROWS) {
        lanes results[COLS];
        FOR_EACH_COLUMN (c) {
          const lanes centre = TAP(own + to_middle + k * steps.channel + r * steps.row + c);
          results[c] =
              k < COLOURS ? mean_of_patches(sums[r][c][k], sums[r][c][COLOURS], centre, FILLS) : centre;
        }
        if (item.top + r < out_layout.height)
          write_block(plane_of(in_plane, out_data, out_layout, OUT_TYPE), x, item.top + r, results);
      }
    }
  }
}
