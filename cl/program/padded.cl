// Runs a filter from padded copies of its inputs (pad.cl). Their planes start at the centre of the first
// window.

KERNEL clfilter_run(Grid grid, Input data0, Layout layout0, Input data1, Layout layout1, Input data2,
                    Layout layout2, Input data3, Layout layout3, Output out_data, Layout out_layout,
                    Geometry geometry, ParameterValues values, const __global real* restrict numbers,
                    const __global uint* restrict mask) {
  const Item item = item_in(grid);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  if (item.top >= out.height) return;
  Taps taps = {{0},
               layout0.pitch / REAL_SIZE,
               layout0.slice_pitch / REAL_SIZE,
               CHANNELS_APART ? layout0.frame_pitch / REAL_SIZE : 1,
               mask,
               geometry,
               0,
               item.top,
               (int)item.z,
               item.frame,
               numbers};
  FOR_EACH_BLOCK (x, item, out.length) {
    FOR_EACH_INPUT (k)
      taps.centre[k] = (const __global real*)address(plane_of(item, ONE_OF_FOUR(k, data), layout0, REAL_TYPE),
                                                     x, item.top);
    taps.x = x;
    const lanes result = apply_filter(taps, values);
    write_block(out, x, item.top, &result);
  }
}
