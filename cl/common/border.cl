// An input image that goes on beyond its edges.

// As Border::Mode numbers them.
enum { CLAMP, SYMMETRIC, REFLECT101, WRAP, CONSTANT, VALID, KEEP };

// A slice of the input, of IN_TYPE, with its border. `outside` is the value of CONSTANT.
typedef struct {
  const __global uchar* data;
  long pitch;
  long length;
  int height;
  int border;
  real outside;
  long slice_pitch;
  int z, depth;
} Source;

FUNCTION Source source_of(Item item, const __global uchar* data, Layout layout, int border, real outside) {
  const Source source = {data + start_of_slice(layout, item),
                         layout.pitch,
                         layout.length,
                         layout.height,
                         border,
                         outside,
                         layout.slice_pitch,
                         (int)item.z,
                         layout.depth};
  return source;
}

// The address of a sample inside the image.
FUNCTION const __global uchar* source_address(const Source* in, long x, long y) {
  return in->data + y * in->pitch + x * SIZE_OF(IN_TYPE);
}

// The position in [0, n) that i stands for, or -1 for the constant.
FUNCTION long remap(long i, long n, int border) {
  if ((ulong)i < (ulong)n) return i;  // Mesa 22.3 gets the two signed comparisons wrong.
  if (border == CONSTANT) return -1;
  if (border == CLAMP || border > CONSTANT || n == 1) return i < 0 ? 0 : n - 1;
  const long period = border == WRAP ? n : border == SYMMETRIC ? 2 * n : 2 * n - 2;
  if (i < -period || i >= period) i %= period;
  if (i < 0) i += period;
  return i < n ? i : period - i - (border == SYMMETRIC);
}

// The slice that lies `dz` further on. One that holds nothing but the constant has no rows.
FUNCTION Source slice_beside(const Source* in, int dz) {
  const long z = remap((long)in->z + dz, in->depth, in->border);
  Source slice = *in;
  slice.data += z < 0 ? 0 : (z - in->z) * in->slice_pitch;
  slice.height = z < 0 ? 0 : in->height;
  return slice;
}

// As remap(), for sample x of a row, which keeps its channel.
FUNCTION long remap_sample(long x, long length, int border) {
  if (x >= 0 && x < length) return x;
  const long pixel = (x < 0 ? x - (CHANNELS - 1) : x) / CHANNELS;
  const long mapped = remap(pixel, length / CHANNELS, border);
  return mapped < 0 ? -1 : x + (mapped - pixel) * CHANNELS;
}

// `row` has been through remap().
FUNCTION real sample_at(const Source* in, long x, long row) {
  x = remap_sample(x, in->length, in->border);
  return x < 0 || row < 0 ? in->outside : read_sample(source_address(in, x, row), IN_TYPE);
}

// The samples of a bordered row that some output depends on, from `first` up to `end`.
typedef struct {
  long first, end;
} Wanted;

#if LANES > 1
// The lanes that are in the image come in one load, and the wanted ones beyond its edge one by one.
RARE void gather(const Source* in, long x, long row, int first, int end, lanes* vector) {
  real with_margins[3 * LANES];
  real* each = with_margins + LANES;
  *(loose_lanes*)each = ALL(0);
  if (in->length >= LANES && x > -LANES && x < in->length) {
    const long nearest = x < 0 ? 0 : in->length - LANES;
    *(loose_lanes*)(each + (nearest - x)) = read_lanes(source_address(in, nearest, row), IN_TYPE);
    if (x < 0) end = min(end, (int)-x);
    if (x >= 0) first = max(first, (int)(in->length - x));
  }
  NO_UNROLL
  for (int k = first; k < end; k++) each[k] = sample_at(in, x + k, row);
  *vector = *(const loose_lanes*)each;
}
#endif

// The LANES samples from x on. Those that are not wanted may be 0.
FUNCTION lanes wanted_lanes_at(const Source* in, long x, long row, Wanted wanted) {
#if LANES > 1
  if (row < 0) return ALL(in->outside);
  if (x >= 0 && x + LANES <= in->length) return read_lanes(source_address(in, x, row), IN_TYPE);
  const long first = max(wanted.first - x, 0L), end = min(wanted.end - x, (long)LANES);
  if (first >= end) return ALL(0);
  const Source copy = *in;  // So that the caller's stays in registers.
  lanes vector;
  gather(&copy, x, row, (int)first, (int)end, &vector);
  return vector;
#else
  return sample_at(in, x, row);
#endif
}

FUNCTION lanes lanes_at(const Source* in, long x, long row) {
  const Wanted every_lane = {x, x + LANES};
  return wanted_lanes_at(in, x, row, every_lane);
}
