// Sums along rows. A work-item stages a stretch of a row in a line. The lines after that get parts of 4, 16
// and 64 taps, as far as they are needed, and the last the longest parts. In each line, the first such part
// of a window is at the place of its output, and so most accesses are aligned.

typedef struct {
  __global real* staged;
  long pitch;
  Parting sum;
} Lines;

// A row of the bordered image. Its samples from `first` up to `end` are in the image, and `sources` has where
// the others are. It starts with a whole pixel.
typedef struct {
  long left;
  int first, end, count;
  const __global int* sources;
} Stretch;

FUNCTION Stretch stretch_from(const Source* in, long left, int count, __global int* sources) {
  Stretch stretch = {left, (int)clamp(-left, 0L, (long)count), 0, count, sources};
  const int inside = (int)min((long)count - stretch.first, in->length - left - stretch.first);
  stretch.end = stretch.first + inside / LANES * LANES / CHANNELS * CHANNELS;
  for (int k = 0; k < count; k += CHANNELS) {
    if (k < stretch.first || k >= stretch.end)
      sources[k] = (int)remap_sample(left + k, in->length, in->border);
  }
  return stretch;
}

FUNCTION void stage_pixels(__global real* line, const Source* in, Stretch stretch, long y, real weight,
                           int first, int end) {
  NO_UNROLL
  for (int k = first; k < end; k += CHANNELS) {
    const int source = stretch.sources[k];
    real pixel[CHANNELS];
    if (source < 0) {
      FOR_EACH (c, CHANNELS) pixel[c] = in->outside;
    } else {
      FOR_EACH (c, CHANNELS) pixel[c] = read_sample(source_address(in, (long)source + c, y), IN_TYPE);
    }
    FOR_EACH (c, CHANNELS) line[k + c] = pixel[c] * weight;
  }
}

FUNCTION void stage(__global real* line, const Source* in, Stretch stretch, long y, real weight) {
  if (y < 0) {
    for (int k = 0; k < stretch.count; k += LANES) *(Line)(line + k) = ALL(in->outside * weight);
    return;
  }
  const __global uchar* at = source_address(in, stretch.left, y);
  UNROLL_BY(8)
  for (long k = stretch.first; k < stretch.end; k += LANES)
    *(Line)(line + k) = read_lanes(at + k * SIZE_OF(IN_TYPE), IN_TYPE) * weight;
  stage_pixels(line, in, stretch, y, weight, 0, stretch.first);
  stage_pixels(line, in, stretch, y, weight, stretch.end, stretch.count);
}

// Each sample of `to` becomes the sum of `joined` parts, 2 or 4, that lie `step` apart.
FUNCTION void join(__global real* to, const __global real* from, long count, long step, int joined) {
  NO_UNROLL
  for (long x = 0; x < count; x += PANEL) {
    FOR_EACH (v, VECTORS) {
      lanes part[4];
      FOR_EACH (k, 4) part[k] = k < joined ? ((Line)(from + x + k * step))[v] : ALL(0);
      ((Line)(to + x))[v] = joined == 4 ? (part[0] + part[1]) + (part[2] + part[3]) : part[0] + part[1];
    }
  }
}

// Fills the lines after the staged one.
FUNCTION void grow_parts_across(Lines lines, int outputs) {
  const Parting sum = lines.sum;
  __global real* line = lines.staged;
  NO_UNROLL
  for (int length = 1; length < sum.longest; length *= 4, line += lines.pitch) {
    const int longer = min(4 * length, sum.longest), skipped = sum.taps & (longer - length);
    const int count = outputs + ((sum.taps & -longer) - longer) * CHANNELS;
    const __global real* from = line + skipped * CHANNELS;
    if (longer == 4 * length) join(line + lines.pitch, from, count, length * CHANNELS, 4);
    if (longer == 2 * length) join(line + lines.pitch, from, count, length * CHANNELS, 2);
  }
}

// The sums of the panel at sample x.
FUNCTION void sum_across(lanes* totals, Lines lines, long x) {
  const Parting sum = lines.sum;
  const __global real* line = lines.staged + x;
  FOR_EACH (v, VECTORS) totals[v] = ALL(0);
  const int short_taps = sum.taps & (sum.longest - 1);
  UNROLL
  for (int length = 1; length < 1 << MOST_LEVELS; length *= 4, line += lines.pitch) {
    if (length >= sum.longest) break;
    if ((short_taps & length) != 0) add_panel(totals, line);
    if ((short_taps & 2 * length) != 0) {
      const __global real* pair = line + (short_taps & length) * CHANNELS;
      FOR_EACH (v, VECTORS) totals[v] += ((Line)pair)[v] + ((Line)(pair + length * CHANNELS))[v];
    }
  }
  NO_UNROLL
  for (int at = short_taps; at < sum.taps; at += sum.longest, line += sum.longest * CHANNELS)
    add_panel(totals, line);
}
