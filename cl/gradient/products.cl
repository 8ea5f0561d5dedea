// Towards the gradient of a sum's weights: each result adds up, down a run of rows, the products of a column
// of the gradient with the samples under one tap (primitives/gradient/taps.hpp).

typedef struct {
  long rows, rows_each;  // Of all slices and frames, and of a run.
  int anchor[3];
  int window_height;
} Products;
HAS_SIZE(Products, 32);

KERNEL add_up_products(Grid grid, Input in_data, Layout given_layout, int border, real outside,
                       Input gradient_data, Layout gradient_layout, Output out_data, Layout out_layout,
                       Products given) {
  const Item item = item_in(grid);
  const Plane out = plane_of(item, out_data, out_layout, REAL_TYPE);
  if (item.top >= out.height) return;
  const Products job = given;
  const Layout in_layout = given_layout, layout = gradient_layout;
  const int dy = item.top % job.window_height - job.anchor[1], dz = (int)item.z - job.anchor[2];
  const long first = item.top / job.window_height * job.rows_each, end = min(first + job.rows_each, job.rows);
  FOR_EACH_BLOCK (x, item, out.length) {
    const long column = x % layout.length;
    const long from =
        remap_sample(column + (x / layout.length - job.anchor[0]) * CHANNELS, in_layout.length, border);
    real total = 0;
    NO_UNROLL
    for (long row = first; row < end;) {
      const int z = (int)(row / layout.height % layout.depth);
      Item place = item;  // Mesa goes wrong if this is changed again after it has been passed on.
      place.z = 0;
      place.frame = (uint)(row / layout.height / layout.depth);
      const Plane gradient = plane_of(place, gradient_data + z * layout.slice_pitch, layout, GRADIENT_TYPE);
      const Source frame = source_of(place, in_data, in_layout, border, outside);
      const Source slice = slice_beside(&frame, z + dz);
      const int top = (int)(row % layout.height), rows = (int)min((long)(layout.height - top), end - row);
      UNROLL_BY(4)
      for (int y = top; y < top + rows; y++) {
        const long from_y = from < 0 || slice.height == 0 ? -1 : remap(y + dy, slice.height, border);
        const real sample = from_y < 0 ? outside : read_sample(source_address(&slice, from, from_y), IN_TYPE);
        total = added_in_order(total, read_sample(address(gradient, column, y), GRADIENT_TYPE) * sample);
      }
      row += rows;
    }
    write_sample(address(out, x, item.top), REAL_TYPE, total);
  }
}
