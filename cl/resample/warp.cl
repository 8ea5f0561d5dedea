// Takes each result from a position in the input. A work-item has a pixel in each of ROWS rows at a time.
//
// ORDER     of the spline. With 0 it is the nearest sample.
// AXES      3, or 2 if each slice is on its own, or 1 for a signal.
// MAP_TYPE  of three images that hold the positions along X, Y and Z. Without it they follow from the Warp.

HAS_SIZE(Warp, 208);

// A CPU takes so many neighbouring pixels at a time.
#define RUN 32

// Positions that follow from the Warp lie on a line. So if the first and the last pixel of a run are inner
// ones, all are, and the compiler can make vectors of the loop. False if they must be taken one by one.
FUNCTION bool warp_run(const Warp* warp, const __global uchar* image, Plane out, long left, int y, uint z) {
  int64 first[3], last[3];
  FOR_EACH (axis, AXES) {
    first[axis] = position_in_input(warp, axis, left, y, z);
    last[axis] = position_in_input(warp, axis, left + RUN - 1, y, z);
  }
  if (!is_inner_pixel(warp, first, ORDER, AXES) || !is_inner_pixel(warp, last, ORDER, AXES)) return false;
  // Turned rows run across the input's, where the processor does not foresee what is read next.
  FOR_EACH (k, RUN / 8) {
    int64 offset = 0;
    FOR_EACH (axis, AXES) {
      const int64 ahead = position_in_input(warp, axis, left + 8 * k, y + 8, z) >> 32;
      offset += (ahead - warp->held_first[axis]) * warp->pitches[axis];
    }
    PREFETCH(image + offset);
  }
  __global uchar* restrict run = address(out, left * CHANNELS, y);
  int wrong = 0;
  _Pragma("clang loop vectorize_width(16) interleave_count(1) vectorize(assume_safety)") for (int k = 0;
                                                                                              k < RUN; k++) {
    int64 positions[3];
    FOR_EACH (axis, AXES) positions[axis] = position_in_input(warp, axis, left + k, y, z);
    real results[CHANNELS];
    wrong += !warp_inner_pixel(warp, image, positions, ORDER, AXES, CHANNELS, SIZE_OF(IN_TYPE), results);
    FOR_EACH (c, CHANNELS) write_lanes(run + (k * CHANNELS + c) * SIZE_OF(OUT_TYPE), OUT_TYPE, results[c]);
  }
  return wrong == 0;
}

KERNEL warp_image(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout, Warp given,
                  real outside, Input x_data, Layout x_layout, Input y_data, Layout y_layout, Input z_data,
                  Layout z_layout) {
  const Item item = item_in(grid);
  const Warp warp = given;  // Mesa 22.3 crashes if the loops read the argument itself.
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const __global uchar* image = in_data + in_layout.start + item.frame * in_layout.frame_pitch +
                                (AXES < 3 ? item.z * in_layout.slice_pitch : 0);
  UNROLL_BY(UNROLLED_ROWS)
  for (int r = 0; r < ROWS; r++) {
    const int y = item.top + r;
    if (y >= out.height) break;
    FOR_EACH_BLOCK (x, item, out.length / CHANNELS) {
#if SWEEP % RUN == 0 && !defined(MAP_TYPE)
      if (x % RUN == 0 && (x + RUN) * CHANNELS <= out.length && warp_run(&warp, image, out, x, y, item.z)) {
        x += RUN - 1;
        continue;
      }
#endif
      int64 positions[3];
#ifdef MAP_TYPE
      Item in_map = item;
      in_map.frame = 0;
      const Plane maps[3] = {plane_of(in_map, x_data, x_layout, MAP_TYPE),
                             plane_of(in_map, y_data, y_layout, MAP_TYPE),
                             plane_of(in_map, z_data, z_layout, MAP_TYPE)};
      FOR_EACH (axis, AXES)
        positions[axis] = position_of_number(&warp, axis, read_sample(address(maps[axis], x, y), MAP_TYPE));
#else
      FOR_EACH (axis, AXES) positions[axis] = position_in_input(&warp, axis, x, y, item.z);
#endif
      real results[CHANNELS];
      warp_pixel(&warp, image, positions, ORDER, AXES, CHANNELS, SIZE_OF(IN_TYPE), outside, results);
      FOR_EACH (c, CHANNELS) write_lanes(address(out, x * CHANNELS + c, y), OUT_TYPE, results[c]);
    }
  }
}
