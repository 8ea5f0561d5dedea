// Where a work-item is, and how it reads and writes samples.
//
// A row is a flat list of samples, so that x counts samples and a pixel's neighbours are CHANNELS away.
// A work-item's block is COLS x LANES samples wide (one of the two is 1) and ROWS high. A group has
// GROUP_X x GROUP_Y work-items, and each does SWEEP blocks, side by side. COLS > 1 needs rows that are
// aligned and padded to 16 bytes.

#define GROUP (GROUP_X * GROUP_Y)
#define BLOCK (COLS * LANES)

// Groups are numbered along one axis, which has no 65,535 limit and lets the host split a long launch.
#define GRID uint first_group, uint groups_across
#define GROUP_INDEX (first_group + (uint)get_group_id(0))
#define ITEM_INDEX ((int)get_local_id(0))
#define GROUP_LEFT ((long)(GROUP_INDEX % groups_across) * (GROUP_X * SWEEP * BLOCK))
#define GROUP_TOP ((int)(GROUP_INDEX / groups_across) * (GROUP_Y * ROWS))
#define ITEM_LEFT (GROUP_LEFT + ITEM_INDEX % GROUP_X * (SWEEP * BLOCK))
#define ITEM_ROW ((int)(GROUP_INDEX / groups_across) * GROUP_Y + ITEM_INDEX / GROUP_X)
#define ITEM_TOP (ITEM_ROW * ROWS)
#define FOR_EACH_BLOCK(x, length) \
  NO_UNROLL                       \
  for (long x = ITEM_LEFT, sweep = 0; sweep < SWEEP && x < (length); sweep++, x += BLOCK)
#define FOR_EACH_COLUMN(c) \
  UNROLL                   \
  for (int c = 0; c < COLS; c++)

// An image as arguments: `length` is the samples in a row, and `start` and `pitch` are in bytes.
#define PLANE(name)                                                                               \
  __global uchar *restrict name##_data, long name##_start, long name##_pitch, long name##_length, \
      int name##_height
#define INPUT(name) const PLANE(name)
#define ADDRESS(name, x, y, size) (name##_data + (name##_start + (y)*name##_pitch + (x) * (size)))

// The samples that one aligned access moves.
#define PACK(size) SMALLER(COLS & -COLS, 16 / (size))

FUNCTION real read_sample(const __global uchar* at, int size) {
  if (size == 1) return *at;
  if (size == 2) return *(const __global ushort*)at;
  if (size == 4) return *(const __global float*)at;
  return *(const __global real*)at;
}

FUNCTION lanes read_lanes(const __global uchar* at, int size) {
  if (size == 1) return CONVERT(real, CONVERT(int, *(const __global loose_u8*)at));
  if (size == 2) return CONVERT(real, CONVERT(int, *(const __global loose_u16*)at));
  if (size == 4) return CONVERT(real, *(const __global loose_f32*)at);
  return *(const __global loose_lanes*)at;
}

FUNCTION void write_lanes(__global uchar* at, int size, lanes value) {
  if (size == 1) *(__global loose_u8*)at = CONVERT(uchar, rounded(value, 255));
  if (size == 2) *(__global loose_u16*)at = CONVERT(ushort, rounded(value, 65535));
  if (size == 4) *(__global loose_f32*)at = CONVERT(float, value);
  if (size == 8) *(__global loose_lanes*)at = value;
}

#if LANES == 1

// Sample k of some words. An integer is put under the exponent of 2^23, which beats a conversion.
FUNCTION real unpack(const uint* words, int k, int size) {
#if REAL_SIZE == 8
  if (size == 8) return as_double((ulong)words[2 * k + 1] << 32 | words[2 * k]);
#endif
  const uint word = words[k * size / 4];
  const int byte = k * size % 4;
  if (size == 4) return as_float(word);
#ifdef NVIDIA
  uint bits;
  asm("prmt.b32 %0, %1, 0x4b000000, %2;"
      : "=r"(bits)
      : "r"(word), "r"(size == 1 ? 0x7440 + byte : 0x7410 + byte * 0x11));
#else
  const uint bits = 0x4b000000 | (word >> 8 * byte & (size == 1 ? 0xff : 0xffff));
#endif
  return as_float(bits) - 0x1p23f;
}

// Word k of some samples.
FUNCTION uint pack(const real* values, int k, int size) {
#if REAL_SIZE == 8
  if (size == 8) return (uint)(as_ulong(values[k / 2]) >> k % 2 * 32);
#endif
  if (size == 4) return as_uint((float)values[k]);
  uint word = 0;
#if defined(NVIDIA) && REAL_SIZE == 4
  if (size == 1) {
    UNROLL
    for (int i = 3; i >= 0; i--) {
      uint byte;
      asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(values[4 * k + i]));
      asm("prmt.b32 %0, %1, %0, 0x6540;" : "+r"(word) : "r"(byte));
    }
    return word;
  }
#endif
  const uint top = size == 1 ? 0xff : 0xffff;
  UNROLL
  for (int i = 0; i < 4; i += size) word |= ((uint)rounded(values[(4 * k + i) / size], top) & top) << 8 * i;
  return word;
}

#endif

// Reads PACK(size) values, from an address that is aligned to them.
FUNCTION void read_pack(const __global uchar* at, int size, lanes* values) {
#if COLS == 1
  values[0] = read_lanes(at, size);
#else
  uint words[4];
  if (PACK(size) * size == 16) {
    const uint4 all = *(const __global uint4*)at;
    words[0] = all.x, words[1] = all.y, words[2] = all.z, words[3] = all.w;
  } else if (PACK(size) * size == 8) {
    const uint2 all = *(const __global uint2*)at;
    words[0] = all.x, words[1] = all.y;
  } else {
    words[0] = *(const __global uint*)at;
  }
  UNROLL
  for (int k = 0; k < COLS; k++) {
    if (k < PACK(size)) values[k] = unpack(words, k, size);
  }
#endif
}

FUNCTION void write_pack(__global uchar* at, int size, const lanes* values) {
#if COLS == 1
  write_lanes(at, size, values[0]);
#else
  if (PACK(size) * size == 16) {
    uint4 all;
    all.x = pack(values, 0, size), all.y = pack(values, 1, size);
    all.z = pack(values, 2, size), all.w = pack(values, 3, size);
    *(__global uint4*)at = all;
  } else if (PACK(size) * size == 8) {
    uint2 all;
    all.x = pack(values, 0, size), all.y = pack(values, 1, size);
    *(__global uint2*)at = all;
  } else {
    *(__global uint*)at = pack(values, 0, size);
  }
#endif
}

#if LANES > 1
RARE void read_some(const __global uchar* at, int size, int count, Parts* parts) {
  for (int k = 0; k < LANES; k++) parts->each[k] = k < count ? read_sample(at + k * size, size) : 0;
}

RARE void write_some(__global uchar* at, int size, int count, const Parts* parts) {
  NO_UNROLL
  for (int k = 0; k < count; k++) {
    const real value = parts->each[k];
    const integer whole =
        AS_INTEGERS(ALL(fmin(fmax(value, (real)0), (real)(size == 1 ? 255 : 65535)) + ROUNDER)).s0;
    if (size == 1) at[k] = (uchar)whole;
    if (size == 2) ((__global ushort*)at)[k] = (ushort)whole;
    if (size == 4) ((__global float*)at)[k] = (float)value;
    if (size == 8) ((__global real*)at)[k] = value;
  }
}
#endif

// Reads a row of a block, where the image's row has `room` > 0 samples left.
FUNCTION void read_block(const __global uchar* at, int size, long room, lanes* values) {
#if LANES > 1
  if (room < LANES) {
    Parts parts;
    read_some(at, size, (int)room, &parts);
    values[0] = parts.all;
    return;
  }
#endif
  UNROLL
  for (int k = 0; k < COLS; k++) {
    if (k % PACK(size) != 0) continue;
    read_pack(at + (k < room ? k * size : 0), size, values + k);
  }
}

FUNCTION void write_block(__global uchar* at, int size, long room, const lanes* values) {
#if LANES > 1
  if (room < LANES) {
    Parts parts;
    parts.all = values[0];
    write_some(at, size, (int)room, &parts);
    return;
  }
#endif
  UNROLL
  for (int k = 0; k < COLS; k++) {
    if (k % PACK(size) == 0 && (k == 0 || k < room)) write_pack(at + k * size, size, values + k);
  }
}

#define READ_BLOCK(name, x, y, size, values) \
  read_block(ADDRESS(name, x, y, size), size, name##_length - (x), values)
#define WRITE_BLOCK(name, x, y, size, values) \
  write_block(ADDRESS(name, x, y, size), size, name##_length - (x), values)
