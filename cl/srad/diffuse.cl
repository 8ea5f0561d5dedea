// One iteration. It also sums its result, for the next iteration's Q.

FUNCTION lanes coefficient(const lanes* above, const lanes* line, const lanes* below, int k, lanes q) {
  const lanes j = line[k];
  const lanes north = step_to(above[k], j), south = step_to(below[k], j);
  const lanes west = step_to(line[k - CHANNELS], j), east = step_to(line[k + CHANNELS], j);
  const lanes s = fma(east, east, fma(west, west, fma(south, south, north * north)));
  return coefficient_of(j, s, north + south + west + east, 0.25f, q);
}

#if ROWS <= 8 && LANES == 1
#define UNROLL_ROWS UNROLL
#else
#define UNROLL_ROWS UNROLL_BY(4)
#endif

// Q is `factor` times the table's. Each block works out its own coefficients and those just east and south
// of it, so that none is stored.
KERNEL diffuse(Grid grid, Input in_data, Layout in_layout, Input apron, ApronLayout apron_layout,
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
    const Lines input = lines_at(in, apron_of(apron, apron_layout, item, item.z), apron_layout, x, top);
    const __global uchar* at = input.first;
    const long pitch = input.pitch;
    lanes above[LINE], line[LINE], below[LINE], further[LINE], q[CHANNELS], here[COLS + CHANNELS];
    read_line(at, above);
    read_line(at + pitch, line);
    read_line(at + 2 * pitch, below);
    UNROLL
    for (int k = 0; k < CHANNELS; k++) q[k] = look_up(q_table, item.frame, x, k) * factor;
    UNROLL
    for (int k = 0; k < COLS + CHANNELS; k++)
      here[k] = coefficient(above, line, below, LEFT + k, q[k % CHANNELS]);
    Moments moments;
    clear(&moments);

    UNROLL_ROWS
    for (int r = 0; r < ROWS; r++) {
      if (LANES > 1) PREFETCH(at + (r + 3) * pitch + 256);
      if (LANES == 1 && ROWS > 8) PREFETCH(at + (r + 5) * pitch + LEFT * REAL_SIZE);
      read_line(at + (r + 3) * pitch, further);
      lanes south[COLS + CHANNELS], results[COLS];
      UNROLL
      for (int k = 0; k < COLS + CHANNELS; k++)
        south[k] = coefficient(line, below, further, LEFT + k, q[k % CHANNELS]);
      FOR_EACH_COLUMN (c) {
        const int k = LEFT + c;
        const lanes j = line[k];
        lanes flow = here[c] * (step_to(above[k], j) + step_to(line[k - CHANNELS], j));
        flow = fma(south[c], step_to(below[k], j), flow);
        flow = fma(here[c + CHANNELS], step_to(line[k + CHANNELS], j), flow);
        results[c] = moved(j, rate, flow);
      }
      if (top + r < out.height) write_block(out, x, top + r, results);
      if (has_row(area, top + r)) count(&moments, results);
      UNROLL
      for (int k = 0; k < LINE; k++) above[k] = line[k], line[k] = below[k], below[k] = further[k];
      UNROLL
      for (int k = 0; k < COLS + CHANNELS; k++) here[k] = south[k];
    }
    tally_moments(&own, &moments, x, area);
  }
  write_tallies(tallies, grid, item, scratch, &own, false);
}
