// What becomes of a window's total: finish(), and then any expression that has joined the launch.

typedef struct {
  real scale, offset;
  Plane second;
  Numbers numbers;
} Ending;

// For the row of a block that starts at sample x, which is inside the image.
FUNCTION void end_block(lanes* totals, const Ending* ending, long x, long y) {
  FOR_EACH_COLUMN (c) totals[c] = finish(totals[c], ending->scale, ending->offset);
  apply_expression(totals, ending->second, ending->numbers, x, y);
}
