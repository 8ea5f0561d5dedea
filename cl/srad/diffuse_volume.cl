// One iteration in a volume, where a pixel has six neighbours. It is laid out like diffuse.cl: a work-item
// moves down its block, and works out the coefficients just east, south and behind it too.

#if REAL_SIZE == 8
#define SIXTH 0x1.5555555555555p-3
#else
#define SIXTH 0x1.555556p-3f
#endif

// The lines around one, and that line itself.
typedef struct {
  const lanes *line, *above, *below, *before, *behind;
} Around;

FUNCTION lanes coefficient(Around around, int k, lanes q) {
  const lanes j = around.line[k];
  const lanes north = step_to(around.above[k], j), south = step_to(around.below[k], j);
  const lanes west = step_to(around.line[k - CHANNELS], j), east = step_to(around.line[k + CHANNELS], j);
  const lanes front = step_to(around.before[k], j), back = step_to(around.behind[k], j);
  const lanes s = fma(east, east, fma(west, west, fma(south, south, north * north)));
  return coefficient_of(j, fma(back, back, fma(front, front, s)), north + south + west + east + front + back,
                        SIXTH, q);
}

KERNEL diffuse(Grid grid, Input in_data, Layout in_layout, Input aprons, ApronLayout apron_layout,
               Output out_data, Layout out_layout, const __global real* restrict q_table, real factor,
               real rate, Area whole_area, __global ulong* restrict tallies) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Area area = area_for(item, whole_area);
  SHARED ulong scratch[GROUP * TALLIES];
  Tally own = empty_tally();
  const int top = item.top;
  FOR_EACH_BLOCK (x, item, top < out.height ? out.length : 0) {
    // Both go from 1 before the output to 2 after it: lines[dz][dy].
    Lines slices[4];
    lanes lines[4][4][LINE], q[CHANNELS], here[COLS + CHANNELS];
    UNROLL
    for (int dz = 0; dz < 4; dz++) {
      slices[dz] = lines_in_slice(in, in_layout, aprons, apron_layout, item, x,
                                  min(max((int)item.z + dz - 1, 0), in_layout.depth - 1));
      UNROLL
      for (int dy = 0; dy < 3; dy++) read_line(slices[dz].first + dy * slices[dz].pitch, lines[dz][dy]);
    }
    const Around at_output = {lines[1][1], lines[1][0], lines[1][2], lines[0][1], lines[2][1]};
    const Around at_south = {lines[1][2], lines[1][1], lines[1][3], lines[0][2], lines[2][2]};
    const Around at_back = {lines[2][1], lines[2][0], lines[2][2], lines[1][1], lines[3][1]};
    UNROLL
    for (int k = 0; k < CHANNELS; k++) q[k] = look_up(q_table, item.frame, x, k) * factor;
    UNROLL
    for (int k = 0; k < COLS + CHANNELS; k++) here[k] = coefficient(at_output, LEFT + k, q[k % CHANNELS]);
    Moments moments;
    clear(&moments);

    UNROLL_BY(4)
    for (int r = 0; r < ROWS; r++) {
      UNROLL
      for (int dz = 0; dz < 4; dz++) read_line(slices[dz].first + (r + 3) * slices[dz].pitch, lines[dz][3]);
      lanes south[COLS + CHANNELS], results[COLS];
      UNROLL
      for (int k = 0; k < COLS + CHANNELS; k++) south[k] = coefficient(at_south, LEFT + k, q[k % CHANNELS]);
      FOR_EACH_COLUMN (c) {
        const int k = LEFT + c;
        const lanes j = at_output.line[k];
        lanes flow = here[c] * (step_to(at_output.above[k], j) + step_to(at_output.line[k - CHANNELS], j) +
                                step_to(at_output.before[k], j));
        flow = fma(south[c], step_to(at_output.below[k], j), flow);
        flow = fma(here[c + CHANNELS], step_to(at_output.line[k + CHANNELS], j), flow);
        flow = fma(coefficient(at_back, k, q[c % CHANNELS]), step_to(at_output.behind[k], j), flow);
        results[c] = moved(j, rate, flow);
      }
      if (top + r < out.height) write_block(out, x, top + r, results);
      if (has_row(area, top + r)) count(&moments, results);
      UNROLL
      for (int k = 0; k < 4 * 3 * LINE; k++)
        lines[k / LINE / 3][k / LINE % 3][k % LINE] = lines[k / LINE / 3][k / LINE % 3 + 1][k % LINE];
      UNROLL
      for (int k = 0; k < COLS + CHANNELS; k++) here[k] = south[k];
    }
    tally_moments(&own, &moments, x, area);
  }
  write_tallies(tallies, grid, item, scratch, &own, false);
}
