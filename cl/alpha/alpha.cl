// Does an ACTION of actions.cl, a pixel at a time. The images have CHANNELS_APART * CHANNELS channels: more
// than 4 lie each in a frame of its own.

KERNEL alpha(Grid grid, Input x_data, Layout x_layout, Input y_data, Layout y_layout, Output out_data,
             Layout out_layout, real a, real b, real c) {
  const Item item = item_in(grid);
  Item in_alpha = item;
  in_alpha.frame += CHANNELS_APART - 1 - item.frame % CHANNELS_APART;
  const Plane xs = plane_of(item, x_data, x_layout, IN_TYPE);
  const Plane x_alphas = plane_of(in_alpha, x_data, x_layout, IN_TYPE);
  const Plane ys = plane_of(item, y_data, y_layout, SECOND_TYPE);
  const Plane y_alphas = plane_of(in_alpha, y_data, y_layout, SECOND_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const int row = item.top;
  if (row >= out.height) return;
  FOR_EACH_BLOCK (pixel, item, out.length / CHANNELS) {
    const long first = pixel * CHANNELS, last = first + CHANNELS - 1;
    const real x_alpha = read_sample(address(x_alphas, last, row), IN_TYPE);
    const real y_alpha = read_sample(address(y_alphas, last, row), SECOND_TYPE);
    FOR_EACH (k, CHANNELS) {
      const real x = read_sample(address(xs, first + k, row), IN_TYPE);
      const real y = read_sample(address(ys, first + k, row), SECOND_TYPE);
      const bool is_alpha = k == CHANNELS - 1 && item.frame == in_alpha.frame;
      write_lanes(address(out, first + k, row), OUT_TYPE,
                  is_alpha ? alpha_after(ACTION, x_alpha, y_alpha, a, c)
                           : colour_after(ACTION, x, x_alpha, y, y_alpha, a, b, c));
    }
  }
}
