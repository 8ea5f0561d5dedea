// A rectangle of the bordered image whose size is known only at run time, read a sample at a time.

typedef struct {
  const __global uchar* corner;
  long left, top;
  int columns, rows;
  int step;     // samples from a column to the next
  bool inside;  // It needs no border.
} Patch;

FUNCTION Patch patch_at(const Source* in, long left, long top, int columns, int rows, int step) {
  const bool inside =
      left >= 0 && left + (long)(columns - 1) * step < in->length && top >= 0 && top + rows <= in->height;
  const Patch patch = {source_address(in, left, top), left, top, columns, rows, step, inside};
  return patch;
}

// For a patch that is inside.
FUNCTION real inner_sample(const Source* in, Patch patch, int column, int row) {
  return read_sample(patch.corner + row * in->pitch + column * patch.step * SIZE_OF(IN_TYPE), IN_TYPE);
}

FUNCTION real any_sample(const Source* in, Patch patch, int column, int row) {
  return sample_at(in, patch.left + column * patch.step, remap(patch.top + row, in->height, in->border));
}
