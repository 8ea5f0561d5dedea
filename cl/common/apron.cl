// Writes out the edges of the bordered image, so that the programs that follow need no code for borders.
//
// The apron has two parts. The sides are the bordered image with its middle columns cut out, and the caps
// are the bordered image with its middle rows cut out. A work-item copies SWEEP blocks of them.

KERNEL fill_apron(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output apron,
                  int left, int right, int top, int sides_across, int sides_blocks, long sides_cut,
                  long sides_skip, int caps_across, int blocks, int caps_cut, int caps_skip) {
  const Item item = item_in(grid);
  const Source own = source_of(item, in_data, in_layout, border, outside);
  const Source in = slice_beside(&own, 0);  // The last may lie beyond the volume.
  const long slice = (long)item.frame * grid.slices + item.z;
  const Wanted wanted = {-left, in.length + right};
  const uint first = (item.group * GROUP + item.index) * SWEEP;
  NO_UNROLL
  for (uint block = first; block - first < SWEEP && block < blocks; block++) {
    const bool side = block < sides_blocks;
    const uint index = side ? block : block - sides_blocks;
    const uint across = side ? sides_across : caps_across;
    const long x = (long)(index % across) * BLOCK;
    const int y = index / across;
    const long from_x = (side && x >= sides_cut ? x + sides_skip : x) - left;
    const long row = remap((!side && y >= caps_cut ? y + caps_skip : y) - top, in.height, border);
    lanes values[COLS];
    UNROLL
    for (int k = 0; k < COLS; k++) values[k] = wanted_lanes_at(&in, from_x + k, row, wanted);
    write_block_at(apron + (slice * blocks + block) * (BLOCK * SIZE_OF(IN_TYPE)), IN_TYPE, BLOCK, values);
  }
}
