// After an FFT has summed an image with missing samples: sums those windows again, tap by tap, in which less
// weight than `enough` is present. Where the centre is missing too, more than `faintest` must be.

typedef struct {
  long first[3], end[3];  // Of the pixels that are wanted.
  int size[3], anchor[3], centre[3];
  int unused;
} SparseWindow;
HAS_SIZE(SparseWindow, 88);

// The sample at (i, j, k) in the window of sample x of row y. NaN if it is missing.
FUNCTION real sample_in_window(const Source* in, const SparseWindow* window, long x, long y, int i, int j,
                               int k, real marker) {
  const Source slice = slice_beside(in, k - window->anchor[2]);
  const long row = remap(y + j - window->anchor[1], slice.height, slice.border);
  const long place = remap_sample(x + (i - window->anchor[0]) * CHANNELS, slice.length, slice.border);
  if (row < 0 || place < 0) return slice.outside;
  const real value = read_sample(source_address(&slice, place, row), IN_TYPE);
  return value == marker ? NAN : value;
}

KERNEL redo_sparse_sums(Grid grid, Input in_data, Layout in_layout, int border, real outside,
                        Input present_data, Layout present_layout, Output sums_data, Layout sums_layout,
                        const __global real* restrict weights, SparseWindow window, real marker, real whole,
                        real faintest, real enough) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane presents = plane_of(item, present_data, present_layout, REAL_TYPE);
  const Plane sums = plane_of(item, sums_data, sums_layout, REAL_TYPE);
  const int y = item.top;
  if (y >= sums.height || y < window.first[1] || y >= window.end[1]) return;
  if (item.z < window.first[2] || item.z >= window.end[2]) return;
  FOR_EACH_BLOCK (x, item, sums.length) {
    if (x < window.first[0] * CHANNELS || x >= window.end[0] * CHANNELS) continue;
    const real roughly_present = read_sample(address(presents, x, y), REAL_TYPE);
    if (roughly_present >= enough) continue;
    const real centre =
        sample_in_window(&in, &window, x, y, window.centre[0], window.centre[1], window.centre[2], marker);
    if (centre != centre && !(roughly_present > faintest)) continue;

    real sum = 0, present = 0;
    for (int row = 0; row < window.size[1] * window.size[2]; row++) {
      real row_sum = 0, row_present = 0;
      for (int i = 0; i < window.size[0]; i++) {
        const real weight = fabs(weights[(long)row * window.size[0] + i]);
        const real value =
            sample_in_window(&in, &window, x, y, i, row % window.size[1], row / window.size[1], marker);
        if (weight == 0 || value != value) continue;
        row_sum = fma(weight, value, row_sum);
        row_present += weight;
      }
      sum += row_sum;
      present += row_present;
    }
    // PoCL 6.0's compiler aborts if this is worked out within the choice.
    const real mean = sum * quotient(whole, present);
    write_lanes(address(sums, x, y), REAL_TYPE, present > 0 ? mean : NAN);
  }
}
