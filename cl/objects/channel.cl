// One channel of an image in a buffer, of any sample type.

typedef struct {
  long start, step, pitch, slice_pitch, frame_pitch;  // In bytes.
  SampleFormat format;
} Channel;
HAS_SIZE(Channel, 80);

typedef struct {
  int width, height, depth, frames;
} Sides;
HAS_SIZE(Sides, 16);

FUNCTION long offset_in(const Channel* channel, int x, int y, uint z, uint frame) {
  return channel->start + z * channel->slice_pitch + frame * channel->frame_pitch + y * channel->pitch + x * channel->step;
}

FUNCTION ulong read_bits(const __global uchar* at, int size) {
  return size == 4 ? *(const __global uint*)at : size == 1 ? *at : size == 2 ? *(const __global ushort*)at : *(const __global ulong*)at;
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

// A GPU hides the wait for memory behind other rows.
#if SWEEP == 1
#define ROWS_AT_ONCE 4
#else
#define ROWS_AT_ONCE 1
#endif
#define FOR_EACH_COLUMN_OF_ITEM(x, item, sides) \
  NO_UNROLL                                     \
  for (int x = (int)(item).left; x < min((int)(item).left + SWEEP, (sides).width); x++)
#define FOR_EACH_ROW_OF_ITEM(y, item, sides) \
  UNROLL_BY(ROWS_AT_ONCE) \
  for (int y = (item).top; y < min((item).top + ROWS, (sides).height); y++)
#define FOR_EACH_PIXEL(x, y, item, sides) \
  FOR_EACH_ROW_OF_ITEM (y, item, sides)   \
    FOR_EACH_COLUMN_OF_ITEM (x, item, sides)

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
