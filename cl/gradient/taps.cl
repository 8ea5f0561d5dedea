// Work on a list of taps around each pixel (primitives/gradient/taps.hpp). A work-item has a sample in each
// of ROWS rows, and those share the work of finding a tap.
//
// KIND         one of the five below.
// SECOND_TYPE  that of the second image.

enum { FIND_GREATEST, FIND_LEAST, FIND_EQUAL, ADD_FOUND, WEIGH };

typedef struct {
  int first[3];  // Where the output's plane starts.
  int origin[3], direction;
  int count;
} TapList;
HAS_SIZE(TapList, 32);

// The samples of a column, from the row `top` down.
FUNCTION void read_column(const Source* in, long x, int top, real* samples) {
  x = remap_sample(x, in->length, in->border);
  if (x < 0 || in->height == 0) {
    FOR_EACH (r, ROWS) samples[r] = in->outside;
  } else if (top >= 0 && top + ROWS <= in->height) {
    const __global uchar* at = source_address(in, x, top);
    FOR_EACH (r, ROWS) samples[r] = read_sample(at + r * in->pitch, IN_TYPE);
  } else {
    FOR_EACH (r, ROWS) {
      const long row = remap(top + r, in->height, in->border);
      samples[r] = row < 0 ? in->outside : read_sample(source_address(in, x, row), IN_TYPE);
    }
  }
}

FUNCTION const __global uchar* place_in(const __global uchar* frame, Layout layout, long x, int y, int z) {
  return frame + z * layout.slice_pitch + y * layout.pitch + x * SIZE_OF(SECOND_TYPE);
}

KERNEL walk_taps(Grid grid, Input in_data, Layout in_layout, int border, real outside, Input second_data,
                 Layout given_layout, Output out_data, Layout out_layout, TapList given,
                 const __global int* restrict taps) {
  const Item item = item_in(grid);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  if (item.top >= out.height) return;
  const TapList list = given;
  const Layout layout = given_layout;
  Item in_first_slice = item;
  in_first_slice.z = 0;
  const Source frame = source_of(in_first_slice, in_data, in_layout, border, outside);
  const __global uchar* second =
      second_data + layout.start + (KIND == WEIGH ? 0 : item.frame * layout.frame_pitch);
  const int top = list.first[1] + item.top, z = list.first[2] + (int)item.z;
  FOR_EACH_BLOCK (x, item, out.length) {
    const long own = x + (long)list.first[0] * CHANNELS;
    real results[ROWS], others[ROWS];
    FOR_EACH (r, ROWS) {
      results[r] = KIND == ADD_FOUND || KIND == WEIGH ? 0 : -1;
      others[r] =
          KIND == FIND_EQUAL
              ? read_sample(place_in(second, layout, own, min(top + r, layout.height - 1), z), SECOND_TYPE)
          : KIND == FIND_GREATEST ? -INFINITY
                                  : INFINITY;
    }
    real number = 0;
    NO_UNROLL
    for (int k = 0; k < list.count; k++, number += 1) {
      const int dx = taps[3 * k], dy = taps[3 * k + 1], dz = HAS_DEPTH ? taps[3 * k + 2] : 0;
      const Source slice = HAS_DEPTH ? slice_beside(&frame, z + dz) : frame;
      real samples[ROWS];
      read_column(&slice, own + dx * CHANNELS, top + dy, samples);
      if (KIND == WEIGH) {
        const int sign = list.direction;
        const real weight = read_sample(place_in(second, layout, list.origin[0] + sign * dx,
                                                 list.origin[1] + sign * dy, list.origin[2] + sign * dz),
                                        SECOND_TYPE);
        FOR_EACH (r, ROWS) results[r] = added_in_order(results[r], weight * samples[r]);
      } else if (KIND == ADD_FOUND) {
        const __global uchar* at = place_in(second, layout, own + dx * CHANNELS, top + dy, z + dz);
        FOR_EACH (r, ROWS) {
          if (samples[r] == number)
            results[r] = added_in_order(results[r], read_sample(at + r * layout.pitch, SECOND_TYPE));
        }
      } else {
        FOR_EACH (r, ROWS) {
          const bool is_found = KIND == FIND_EQUAL      ? samples[r] == others[r] && results[r] < 0
                                : KIND == FIND_GREATEST ? samples[r] > others[r]
                                                        : samples[r] < others[r];
          results[r] = is_found ? number : results[r];
          if (KIND != FIND_EQUAL) others[r] = is_found ? samples[r] : others[r];
        }
      }
    }
    FOR_EACH (r, ROWS) {
      if (item.top + r < out.height) write_sample(address(out, x, item.top + r), OUT_TYPE, results[r]);
    }
  }
}
