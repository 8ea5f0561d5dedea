// One channel of an image in a buffer, of any sample type.
//
// SAMPLE_SIZES  a hexadecimal digit for each of the program's channels, from the lowest up: the bytes of a
//               sample, or 0 for any.

typedef struct {
  long start, step, pitch, slice_pitch, frame_pitch;  // In bytes.
  SampleFormat format;
} Channel;
HAS_SIZE(Channel, 80);

typedef struct {
  int width, height, depth, frames;
} Sides;
HAS_SIZE(Sides, 16);

// A copy of an argument, which Mesa 22.3 cannot read in a loop.
FUNCTION Channel channel_at(int place, Channel given) {
  const int size = SAMPLE_SIZES >> 4 * place & 15;
  if (size != 0) given.format.size = size;
  return given;
}

FUNCTION long offset_in(const Channel* channel, int x, int y, uint z, uint frame) {
  return channel->start + z * channel->slice_pitch + frame * channel->frame_pitch + y * channel->pitch +
         x * channel->step;
}

FUNCTION ulong read_bits(const __global uchar* at, int size) {
  return size == 4   ? *(const __global uint*)at
         : size == 1 ? *at
         : size == 2 ? *(const __global ushort*)at
                     : *(const __global ulong*)at;
}

// In the work-item's own slice.
FUNCTION ulong bits_at(const __global uchar* data, const Channel* channel, Item item, int x, int y) {
  return read_bits(data + offset_in(channel, x, y, item.z, item.frame), channel->format.size);
}

FUNCTION void set_bits_at(__global uchar* data, const Channel* channel, Item item, int x, int y, ulong bits) {
  __global uchar* at = data + offset_in(channel, x, y, item.z, item.frame);
  if (channel->format.size == 1) *at = (uchar)bits;
  if (channel->format.size == 2) *(__global ushort*)at = (ushort)bits;
  if (channel->format.size == 4) *(__global uint*)at = (uint)bits;
  if (channel->format.size == 8) *(__global ulong*)at = bits;
}

// In a list with a cell for each pixel.
FUNCTION long cell_of(Sides sides, Item item, int x, int y) {
  return (((long)item.frame * sides.depth + item.z) * sides.height + y) * sides.width + x;
}

#if SWEEP == 1
// On a GPU the rows are written out, so that their loads wait together. Beyond the image's last row, a
// work-item does that row again.
#define FOR_EACH_COLUMN_OF_ITEM(x, item, sides) \
  for (int x = (int)(item).left; x < (sides).width; x = (sides).width)
#define FOR_EACH_PIXEL(x, y, item, sides)                         \
  const int x = (int)(item).left;                                 \
  if (x >= (sides).width || (item).top >= (sides).height) return; \
  UNROLL                                                          \
  for (int row = 0, y = (item).top; row < ROWS; row++, y = min(y + 1, (sides).height - 1))
#else
#define FOR_EACH_COLUMN_OF_ITEM(x, item, sides) \
  for (int x = (int)(item).left; x < min((int)(item).left + SWEEP, (sides).width); x++)
#define FOR_EACH_PIXEL(x, y, item, sides)                                   \
  for (int y = (item).top; y < min((item).top + ROWS, (sides).height); y++) \
    FOR_EACH_COLUMN_OF_ITEM (x, item, sides)
#endif

// What other work-items may be changing.
FUNCTION uint read_anew(const __global uint* at) { return *(const volatile __global uint*)at; }

// A program that cannot finish its job sets the first word of `trouble`, and the host then takes over.
FUNCTION void give_up(__global uint* trouble) { trouble[0] = 1; }

// Once a driver has cut a loop short, it ends all later ones after one round. The second word stays 0.
FUNCTION void give_up_if_loops_were_cut(__global uint* trouble) {
#if LIMITS_LOOPS
  uint rounds = 0;
  NO_UNROLL
  while (rounds < 3) rounds += 1 + atomic_add(trouble + 1, 0U);
  if (rounds < 3) give_up(trouble);
#endif
}
