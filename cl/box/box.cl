// For CPUs: the sum of a box. running.cl and trees.cl each give the bits of the passes across and down that
// other devices make.

typedef struct {
  int width, height;  // A work-item's outputs, in samples and rows.
  int window_width, window_height;
  int anchor_x, anchor_y;
  int line_pitch;  // The samples that a line of scratch memory has room for.
  int slot_lines;
} BoxStrip;
HAS_SIZE(BoxStrip, 32);

FUNCTION __global real* slot_in(__global real* scratch, BoxStrip strip) {
  return scratch + (long)slot_of_group() * strip.slot_lines * strip.line_pitch;
}
