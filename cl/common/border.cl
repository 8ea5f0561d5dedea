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

#if LANES > 1
RARE void gather(const Source* in, long x, long row, Parts* parts) {
  NO_UNROLL
  for (int k = 0; k < LANES; k++) parts->each[k] = sample_at(in, x + k, row);
}
#endif

FUNCTION lanes lanes_at(const Source* in, long x, long row) {
#if LANES > 1
  if (row < 0) return ALL(in->outside);
  if (x >= 0 && x + LANES <= in->length) return read_lanes(source_address(in, x, row), IN_TYPE);
  const Source copy = *in;  // So that the caller's stays in registers.
  Parts parts;
  gather(&copy, x, row, &parts);
  return parts.all;
#else
  return sample_at(in, x, row);
#endif
}
