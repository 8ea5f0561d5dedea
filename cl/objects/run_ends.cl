// Lists the samples at which a run of one value begins or ends, in any order. 0 and NaN make no runs.
//
// A place is four times the sample's number in the image, plus 1 if it is its run's first and 2 if the last.

KERNEL find_run_ends(Grid grid, Input in_data, Layout in_layout, __global uint* count,
                     __global uint* restrict places, __global real* restrict values) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  for (int y = item.top; y < min(item.top + ROWS, in.height); y++) {
    const uint row = (item.frame * grid.slices + item.z) * in.height + y;
    FOR_EACH_BLOCK (x, item, in.length) {
      const real value = read_sample(address(in, x, y), IN_TYPE);
      if (value != 0 && value == value) {
        const bool is_first = x < CHANNELS || read_sample(address(in, x - CHANNELS, y), IN_TYPE) != value;
        const bool is_last =
            x + CHANNELS >= in.length || read_sample(address(in, x + CHANNELS, y), IN_TYPE) != value;
        if (is_first || is_last) {
          const uint slot = atomic_add(count, 1U);
          places[slot] = 4 * (uint)(row * in.length + x) + (is_first ? 1 : 0) + (is_last ? 2 : 0);
          values[slot] = value;
        }
      }
    }
  }
}
