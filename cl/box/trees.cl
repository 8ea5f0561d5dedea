// Any samples, in the order of chords (sum_parts() in lib/primitives/tree_sum.hpp): parts of 1, 2, 4, ...
// taps for the bits of the count, and then several of the longest kind, each a tree of pairs.
//
// ACROSS, DOWN   Along which axes it sums. For both, each sum across goes straight into the sums down.
// PART_LINES     A slot has so many lines for the parts across, one for the sources of the border, and then
//                the rings.

// From how far ahead the input and the output are fetched. Strips that only sum down are narrow.
#define ROWS_AHEAD (ACROSS ? 1 : 4)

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
  const Plane columns = part_of(plane_of(item, in_data, in_layout, IN_TYPE), left, 0, strip.width, in.height);
  const Plane whole_out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Plane out = part_of(whole_out, left, top, strip.width, strip.height);
  const bool streams = is_streamed(whole_out, out_layout.depth);

  const long pitch = strip.line_pitch;
  const Lines lines = {slot_in(scratch, strip), pitch, parting_of(strip.window_width)};
  Rings rings = {lines.staged + (PART_LINES + 1) * pitch, pitch, parting_of(strip.window_height), 0, 0};
  clear(lines.staged, (PART_LINES + rings.sum.longest) * pitch);
  const Stretch stretch =
      stretch_from(&in, left - strip.anchor_x * CHANNELS, (int)out.length + (lines.sum.taps - 1) * CHANNELS,
                   (__global int*)(lines.staged + PART_LINES * pitch));

  long staged_row = LONG_MIN;
  NO_UNROLL
  for (int y = out.height + rings.sum.taps - 2; y >= 0; y--, move_up(&rings)) {
    const long bordered_y = (long)top - strip.anchor_y + y, row = remap(bordered_y, in.height, border);
    const long coming_row = remap(bordered_y - ROWS_AHEAD, in.height, border);
    if (ACROSS && row != staged_row) {
      stage(lines.staged, &in, stretch, row, row_weight);
      grow_parts_across(lines, (int)out.length);
      staged_row = row;
    }
    NO_UNROLL
    for (long x = 0; x < out.length; x += PANEL) {
      prefetch_panel(source_address(&in, stretch.left + x, coming_row), IN_TYPE);
      lanes panel[VECTORS];
      if (ACROSS) {
        sum_across(panel, lines, x);
      } else {
        read_panel(panel, columns, x, row, outside);
      }
      if (DOWN) {
        FOR_EACH (v, VECTORS) panel[v] *= column_weight;
        grow_parts_down(rings, x, panel);
        if (y >= out.height) continue;
        sum_down(panel, rings, x);
      }
      FOR_EACH (v, VECTORS) panel[v] = fma(panel[v], ALL(scale), ALL(offset));
      if (!streams) prefetch_panel(address(out, x, y - ROWS_AHEAD), OUT_TYPE);
      write_panel(out, x, y, panel, streams);
    }
  }
  end_stream();
}
