// Writes out the edges of the bordered image, so that the programs that follow need no code for borders.
//
// The apron has two parts. The sides are the bordered image with its middle columns cut out, and the caps
// are the bordered image with its middle rows cut out. A work-item copies one block of either.

KERNEL fill_apron(GRID, BORDERED_INPUT, __global uchar* restrict apron, int left, int top, uint sides_across,
                  uint sides_blocks, long sides_cut, long sides_skip, uint caps_across, uint blocks,
                  int caps_cut, int caps_skip) {
  const Source in = SOURCE;
  const uint block = GROUP_INDEX * GROUP + ITEM_INDEX;
  if (block >= blocks) return;

  const bool side = block < sides_blocks;
  const uint index = side ? block : block - sides_blocks;
  const uint across = side ? sides_across : caps_across;
  const long x = (long)(index % across) * BLOCK;
  const int y = index / across;
  const long from_x = (side && x >= sides_cut ? x + sides_skip : x) - left;
  const long row = remap((!side && y >= caps_cut ? y + caps_skip : y) - top, in.height, border);

  lanes values[COLS];
  UNROLL
  for (int k = 0; k < COLS; k++) values[k] = lanes_at(&in, from_x + k, row);
  write_block(apron + (long)block * (BLOCK * IN_SIZE), IN_SIZE, BLOCK, values);
}
