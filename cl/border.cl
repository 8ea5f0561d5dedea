// An input image that goes on beyond its edges.

// As Border::Mode numbers them.
enum { CLAMP, SYMMETRIC, REFLECT101, WRAP, CONSTANT, VALID, KEEP };

#define BORDERED_INPUT INPUT(in), int border, real outside
#define SOURCE \
  { in_data + in_start, in_pitch, in_length, in_height, border, outside }

typedef struct {
  const __global uchar* data;
  long pitch;
  long length;
  int height;
  int border;
  real outside;
} Source;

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

// Likewise for sample x of a row, which keeps its channel.
FUNCTION long remap_sample(long x, long length, int border) {
  if (x >= 0 && x < length) return x;
  const long pixel = (x < 0 ? x - (CHANNELS - 1) : x) / CHANNELS;
  const long mapped = remap(pixel, length / CHANNELS, border);
  return mapped < 0 ? -1 : x + (mapped - pixel) * CHANNELS;
}

// `row` has been through remap().
FUNCTION real sample_at(const Source* in, long x, long row) {
  x = remap_sample(x, in->length, in->border);
  return x < 0 || row < 0 ? in->outside : read_sample(in->data + row * in->pitch + x * IN_SIZE, IN_SIZE);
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
  if (x >= 0 && x + LANES <= in->length) return read_lanes(in->data + row * in->pitch + x * IN_SIZE, IN_SIZE);
  const Source copy = *in;  // So that the caller's stays in registers.
  Parts parts;
  gather(&copy, x, row, &parts);
  return parts.all;
#else
  return sample_at(in, x, row);
#endif
}
