// The work before and after a weighted sum on an image with alpha, a pixel at a time. ACTION is one of:

enum { PREMULTIPLY, UNPREMULTIPLY, COPY_ALPHA };

// `unit` is the alpha that leaves a colour as it is. A pixel whose alpha is at most `faintest` has no colour.
KERNEL alpha(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout, real unit,
             real faintest, real offset) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const int y = item.top;
  if (y >= out.height) return;
  FOR_EACH_BLOCK (pixel, item, out.length / CHANNELS) {
    const __global uchar* from = address(in, pixel * CHANNELS, y);
    __global uchar* to = address(out, pixel * CHANNELS, y);
    const real opacity = read_sample(from + (CHANNELS - 1) * SIZE_OF(IN_TYPE), IN_TYPE);
    write_lanes(to + (CHANNELS - 1) * SIZE_OF(OUT_TYPE), OUT_TYPE, opacity);
    if (ACTION == COPY_ALPHA) continue;

    const real share = quotient(opacity, unit);
    UNROLL
    for (int c = 0; c < CHANNELS - 1; c++) {
      const real colour = read_sample(from + c * SIZE_OF(IN_TYPE), IN_TYPE);
      const real restored = opacity > faintest ? quotient(colour, share) + offset : 0;
      write_lanes(to + c * SIZE_OF(OUT_TYPE), OUT_TYPE, ACTION == PREMULTIPLY ? colour * share : restored);
    }
  }
}
