// Small windows go through a selection network: pairs of places to put in order, after which the wanted value
// stands at NETWORK_RESULT. The compiler drops the places and the exchanges that do not lead there. For the
// median of a rectangle it begins by sorting each row, which the compiler shares among a block's windows.

#define AREA (WIDTH * HEIGHT)

TABLE uchar network[] = NETWORK;

KERNEL median(Grid grid, Input in_data, Layout in_layout, Input apron, ApronLayout apron_layout,
              Output out_data, Layout out_layout) {
  const Item item = item_in(grid);
  const Plane in = plane_of(in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(out_data, out_layout, OUT_TYPE);
  const int top = item.top;
  if (top >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
    const Lines input = lines_at(in, apron, apron_layout, x, top);
    lanes lines[LINES][LINE];
    UNROLL
    for (int t = 0; t < LINES; t++) read_line(input.first + t * input.pitch, lines[t]);

    UNROLL
    for (int r = 0; r < ROWS; r++) {
      lanes medians[COLS];
      FOR_EACH_COLUMN (c) {
        integers keys[AREA];
        UNROLL
        for (int k = 0; k < AREA; k++) keys[k] = sort_key(lines[r + k / WIDTH][TAP(k % WIDTH) + c], IN_TYPE);
        UNROLL
        for (int k = 0; k < NETWORK_LENGTH; k += 2) {
          const integers a = keys[network[k]], b = keys[network[k + 1]];
          keys[network[k]] = min(a, b);
          keys[network[k + 1]] = max(a, b);
        }
        medians[c] = value_of_key(keys[NETWORK_RESULT], IN_TYPE);
      }
      if (top + r < out.height) write_block(out, x, top + r, medians);
    }
  }
}
