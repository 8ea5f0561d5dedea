// out = a * first + b * second. Without a second image (SECOND_SIZE 0) it scales and converts.

KERNEL add(GRID, INPUT(first), INPUT(second), PLANE(out), real a, real b) {
  const int y = ITEM_TOP;
  if (y >= out_height) return;
  FOR_EACH_BLOCK (x, out_length) {
    lanes sums[COLS];
    READ_BLOCK(first, x, y, IN_SIZE, sums);
    FOR_EACH_COLUMN (c) sums[c] *= a;
#if SECOND_SIZE > 0
    lanes others[COLS];
    READ_BLOCK(second, x, y, SECOND_SIZE, others);
    FOR_EACH_COLUMN (c) sums[c] = fma(ALL(b), others[c], sums[c]);
#endif
    WRITE_BLOCK(out, x, y, OUT_SIZE, sums);
  }
}
