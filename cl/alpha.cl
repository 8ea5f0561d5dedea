// The work before and after a weighted sum on an image with alpha, a pixel at a time. ACTION is one of:

enum { PREMULTIPLY, UNPREMULTIPLY, COPY_ALPHA };

// `unit` is the alpha that leaves a colour as it is. A pixel whose alpha is at most `faintest` has no colour.
KERNEL alpha(GRID, INPUT(in), PLANE(out), real unit, real faintest, real offset) {
  const int y = ITEM_TOP;
  if (y >= out_height) return;
  FOR_EACH_BLOCK (pixel, out_length / CHANNELS) {
    const __global uchar* from = ADDRESS(in, pixel * CHANNELS, y, IN_SIZE);
    __global uchar* to = ADDRESS(out, pixel * CHANNELS, y, OUT_SIZE);
    const real opacity = read_sample(from + (CHANNELS - 1) * IN_SIZE, IN_SIZE);
    write_lanes(to + (CHANNELS - 1) * OUT_SIZE, OUT_SIZE, opacity);
    if (ACTION == COPY_ALPHA) continue;

    const real share = quotient(opacity, unit);
    UNROLL
    for (int c = 0; c < CHANNELS - 1; c++) {
      const real colour = read_sample(from + c * IN_SIZE, IN_SIZE);
      const real restored = opacity > faintest ? quotient(colour, share) + offset : 0;
      write_lanes(to + c * OUT_SIZE, OUT_SIZE, ACTION == PREMULTIPLY ? colour * share : restored);
    }
  }
}
