// Moves each channel of an image to a frame of its own, or with TAKES_APART at 0, back.

#if SAMPLE_SIZE == 1
typedef uchar sample;
#elif SAMPLE_SIZE == 2
typedef ushort sample;
#elif SAMPLE_SIZE == 4
typedef uint sample;
#else
typedef ulong sample;
#endif

KERNEL move_channels(Grid grid, Output pixel_data, Layout pixel_layout, Output apart_data,
                     Layout apart_layout, int channels) {
  Item item = item_in(grid);
  if (item.top >= apart_layout.height) return;
  const int count = (int)min((long)(SWEEP * BLOCK), apart_layout.length - item.left);
  __global sample* pixels =
      (__global sample*)(pixel_data + start_of_slice(pixel_layout, item) + item.top * pixel_layout.pitch) +
      item.left * channels;
  item.frame *= channels;
  __global uchar* row = apart_data + start_of_slice(apart_layout, item) + item.top * apart_layout.pitch;
  UNROLL_BY(4)
  for (int c = 0; c < channels; c++, row += apart_layout.frame_pitch) {
    __global sample* samples = (__global sample*)row + item.left;
    for (int x = 0; x < SWEEP * BLOCK && x < count; x++) {
      if (TAKES_APART) samples[x] = pixels[x * channels + c];
      if (!TAKES_APART) pixels[x * channels + c] = samples[x];
    }
  }
}
