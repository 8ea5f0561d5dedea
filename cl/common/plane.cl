// An image in a buffer, and how a work-item reads and writes a row of its block there.
//
// A schedule with COLS > 1 needs rows that are aligned and padded to 16 bytes, unless its program says
// otherwise.

// A program takes an image as two arguments: the buffer, and where in it the image lies.
#define Input const __global uchar* restrict
#define Output __global uchar* restrict

typedef struct {
  long start;  // bytes before the first sample
  long pitch;  // bytes from a row to the next
  long slice_pitch, frame_pitch;
  long length;  // samples in a row
  int height, depth;
} Layout;
HAS_SIZE(Layout, 48);

FUNCTION long start_of_slice(Layout layout, Item item) {
  return layout.start + item.z * layout.slice_pitch + item.frame * layout.frame_pitch;
}

// The slice that a work-item is in.

typedef struct {
  __global uchar* data;
  long pitch;
  long length;
  int height;
  int type;
} Plane;

FUNCTION Plane plane_of(Item item, const __global uchar* data, Layout layout, int type) {
  const Plane plane = {(__global uchar*)data + start_of_slice(layout, item), layout.pitch, layout.length,
                       layout.height, type};
  return plane;
}

FUNCTION __global uchar* address(Plane plane, long x, long y) {
  return plane.data + (y * plane.pitch + x * SIZE_OF(plane.type));
}

// A pack is the samples that one aligned access moves.
#define PACK(type) SMALLER(COLS & -COLS, 16 / SIZE_OF(type))

// A pack as words.
FUNCTION void read_words(const __global uchar* at, int type, uint* words) {
  if (PACK(type) * SIZE_OF(type) == 16) {
    const uint4 all = *(const __global uint4*)at;
    words[0] = all.x, words[1] = all.y, words[2] = all.z, words[3] = all.w;
  } else if (PACK(type) * SIZE_OF(type) == 8) {
    const uint2 all = *(const __global uint2*)at;
    words[0] = all.x, words[1] = all.y;
  } else {
    words[0] = *(const __global uint*)at;
  }
}

FUNCTION void read_pack(const __global uchar* at, int type, lanes* values) {
#if COLS == 1
  values[0] = read_lanes(at, type);
#else
  uint words[4];
  read_words(at, type, words);
  UNROLL
  for (int k = 0; k < COLS; k++) {
    if (k < PACK(type)) values[k] = unpack(words, k, type);
  }
#endif
}

FUNCTION void write_pack(__global uchar* at, int type, const lanes* values) {
#if COLS == 1
  write_lanes(at, type, values[0]);
#else
  if (PACK(type) * SIZE_OF(type) == 16) {
    uint4 all;
    all.x = pack(values, 0, type), all.y = pack(values, 1, type);
    all.z = pack(values, 2, type), all.w = pack(values, 3, type);
    *(__global uint4*)at = all;
  } else if (PACK(type) * SIZE_OF(type) == 8) {
    uint2 all;
    all.x = pack(values, 0, type), all.y = pack(values, 1, type);
    *(__global uint2*)at = all;
  } else {
    *(__global uint*)at = pack(values, 0, type);
  }
#endif
}

// The end of a row, where fewer than LANES samples are left.
#if LANES > 1
RARE void read_some(const __global uchar* at, int type, int count, Parts* parts) {
  for (int k = 0; k < LANES; k++) parts->each[k] = k < count ? read_sample(at + k * SIZE_OF(type), type) : 0;
}

RARE void write_some(__global uchar* at, int type, int count, const Parts* parts) {
  const union {
    ints all;
    int each[LANES];
  } bits = {bits_of(parts->all, type)};
  NO_UNROLL
  for (int k = 0; k < count; k++) write_bits(at + k * SIZE_OF(type), type, bits.each[k], parts->each[k]);
}
#endif

// Reads the row of a block that starts at sample x, which is inside the image.
FUNCTION void read_block(Plane plane, long x, long y, lanes* values) {
  const __global uchar* at = address(plane, x, y);
  const long room = plane.length - x;
#if LANES > 1
  if (room < LANES) {
    Parts parts;
    read_some(at, plane.type, (int)room, &parts);
    values[0] = parts.all;
    return;
  }
#endif
  FOR_EACH_COLUMN (k) {
    if (k % PACK(plane.type) == 0)
      read_pack(at + (k < room ? k * SIZE_OF(plane.type) : 0), plane.type, values + k);
  }
}

// Writes the row of a block, where the image's row has `room` > 0 samples left.
FUNCTION void write_block_at(__global uchar* at, int type, long room, const lanes* values) {
#if LANES > 1
  if (room < LANES) {
    Parts parts;
    parts.all = values[0];
    write_some(at, type, (int)room, &parts);
    return;
  }
#endif
  FOR_EACH_COLUMN (k) {
    if (k % PACK(type) == 0 && (k == 0 || k < room)) write_pack(at + k * SIZE_OF(type), type, values + k);
  }
}

FUNCTION void write_block(Plane plane, long x, long y, const lanes* values) {
  write_block_at(address(plane, x, y), plane.type, plane.length - x, values);
}
