// Takes each result from a position in the input. A work-item has a pixel in each of ROWS rows at a time.
//
// ORDER     of the spline. With 0 it is the nearest sample.
// AXES      3, or 2 if each slice is on its own, or 1 for a signal.
// MAP_TYPE  of three images that hold the positions along X, Y and Z. Without it they follow from the Warp.

HAS_SIZE(Warp, 208);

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
