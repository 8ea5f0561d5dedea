// Any samples, in the order of chords (sum_parts() in lib/operations/chords/): parts of 1, 2, 4, ... taps for
// the bits of the count, and then several of the longest kind, each a tree of pairs.
//
// ACROSS, DOWN   Along which axes it sums. For both, a work-item keeps its tile's sums across in its slot.

FUNCTION Plane part_of(Plane plane, long left, int top, int width, int height) {
  const Plane part = {address(plane, left, top), plane.pitch, min((long)width, plane.length - left),
                      min(height, plane.height - top), plane.type};
  return part;
}

KERNEL sum_box(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
               Layout out_layout, BoxStrip strip, __global real* scratch, real row_weight, real column_weight,
               real scale, real offset) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const long left = (long)item.group_x * strip.width;
  const int top = item.group_y * strip.height;
  const Plane out =
      part_of(plane_of(item, out_data, out_layout, OUT_TYPE), left, top, strip.width, strip.height);
  __global real* lines = slot_in(scratch, strip);
  const long first_sample = left - strip.anchor_x * CHANNELS, first_row = top - strip.anchor_y;
  const Sum across = {strip.window_width, row_weight, DOWN ? 1 : scale, DOWN ? 0 : offset};
  const Sum down = {strip.window_height, column_weight, scale, offset};

  if (ACROSS && DOWN) {
    // It follows the three lines. Its rows are an odd number of cache lines apart.
    const Plane between = {(__global uchar*)(lines + 3 * strip.line_pitch), strip.width * REAL_SIZE + 64,
                           out.length, out.height + down.taps - 1, REAL_TYPE};
    sum_across(&in, first_sample, first_row, between, across, lines, strip.line_pitch);
    sum_down(between, CLAMP, 0, 0, out, down, lines, strip.line_pitch);
  } else if (ACROSS) {
    sum_across(&in, first_sample, first_row, out, across, lines, strip.line_pitch);
  } else {
    const Plane columns =
        part_of(plane_of(item, in_data, in_layout, IN_TYPE), left, 0, strip.width, in.height);
    sum_down(columns, border, outside, first_row, out, down, lines, strip.line_pitch);
  }
}
