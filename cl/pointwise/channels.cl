// An expression that reads other channels than its result's own, of up to six images. A work-item takes a
// pixel at a time.
//
// For input K, and likewise with OUT for the output:
// TYPE_K      its samples'.
// CHANNELS_K  of its planes.
// APART_K     the frames that make up a pixel: more than 4 channels lie each in a frame of its own.

typedef struct {
  real at[LARGER(NUMBER_COUNT, 1)];
} Numbers;

FUNCTION real sample_of(Item item, const __global uchar* data, Layout layout, int type, int channels,
                        int apart, long pixel, int channel) {
  item.frame = item.frame / APART_OUT * apart + channel / channels;
  const Plane plane = plane_of(item, data, layout, type);
  return read_sample(address(plane, pixel * channels + channel % channels, item.top), type);
}

KERNEL mix_channels(Grid grid, Output out_data, Layout out_layout, Numbers numbers, Input data_0,
                    Layout layout_0, Input data_1, Layout layout_1, Input data_2, Layout layout_2,
                    Input data_3, Layout layout_3, Input data_4, Layout layout_4, Input data_5,
                    Layout layout_5) {
  const Item item = item_in(grid);
  const Plane out = plane_of(item, out_data, out_layout, TYPE_OUT);
  if (item.top >= out.height) return;
#define SAMPLE(k, channel)                                                        \
  sample_of(item, data_##k, layout_##k, TYPE_##k, CHANNELS_##k, APART_##k, pixel, \
            (channel) < 0 ? own : (channel))
#define CHANNEL() ALL(own)
#define NUMBER(index) numbers.at[index]
  FOR_EACH_BLOCK (pixel, item, out.length / CHANNELS_OUT) {
    FOR_EACH (c, CHANNELS_OUT) {
      const int own = (int)(item.frame % APART_OUT) + c;
      TERMS;
      write_lanes(address(out, pixel * CHANNELS_OUT + c, item.top), TYPE_OUT, RESULT);
    }
  }
}
