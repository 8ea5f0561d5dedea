// Sums along rows. A work-item stages a stretch of a row in a line, and there lets the parts grow in place.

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
  UNROLL_BY(4)
  for (int k = stretch.first; k < stretch.end; k += LANES)
    *(Line)(line + k) = read_lanes(at + k * SIZE_OF(IN_TYPE), IN_TYPE) * weight;
  stage_pixels(line, in, stretch, y, weight, 0, stretch.first);
  stage_pixels(line, in, stretch, y, weight, stretch.end, stretch.count);
}

// The parts in `line` lie `step` apart. The totals take the first `taken` of them, of which three are a short
// part and a longer one. The next 2 or 4 are joined, and move to the place of the first. So most accesses are
// aligned. Meanwhile the next row of the image is fetched.
FUNCTION void join(__global real* totals, __global real* line, int outputs, int count, int step, int joined,
                   int taken, const __global uchar* next_row) {
  for (int x = 0; x < count; x += PANEL) {
    prefetch_panel(next_row + x * SIZE_OF(IN_TYPE), IN_TYPE);
    if (taken > 0 && x < outputs) {
      FOR_EACH (v, VECTORS) {
        lanes part[3];
        FOR_EACH (k, 3) part[k] = k < taken ? ((Line)(line + x + k * step))[v] : ALL(0);
        const lanes sum = ((Line)(totals + x))[v] + (taken == 2 ? part[0] + part[1] : part[0]);
        ((Line)(totals + x))[v] = taken == 3 ? sum + (part[1] + part[2]) : sum;
      }
    }
    lanes longer[VECTORS];
    FOR_EACH (v, VECTORS) {
      lanes part[4];
      FOR_EACH (k, 4) part[k] = k < joined ? ((Line)(line + x + (taken + k) * step))[v] : ALL(0);
      longer[v] = joined == 4 ? (part[0] + part[1]) + (part[2] + part[3]) : part[0] + part[1];
    }
    FOR_EACH (v, VECTORS) ((Line)(line + x))[v] = longer[v];
  }
}

// Adds the short parts of each window to `totals`, and leaves its first longest one in its place in `line`.
FUNCTION void sum_short_parts_across(__global real* totals, __global real* line, int outputs, int taps,
                                     const __global uchar* next_row) {
  NO_UNROLL
  for (int length = 1; length < longest_part(taps); length *= 4) {
    const int joined = min(longest_part(taps) / length, 4), taken = taps / length % joined;
    const int step = length * CHANNELS, count = outputs + (taps / length - taken - joined) * step;
    // Each call has constants, and so becomes a loop of its own.
    FOR_EACH (k, 4) {
      if (joined == 2 && taken == k && k < 2) join(totals, line, outputs, count, step, 2, k, next_row);
      if (joined == 4 && taken == k) join(totals, line, outputs, count, step, 4, k, next_row);
    }
  }
}

// Fills `out` with the sums of the windows that start from (left, top) of the bordered image on. It needs
// three lines of scratch memory: for the staged row, the totals, and the sources of the border.
FUNCTION void sum_across(const Source* in, long left, long top, Plane out, Sum sum, __global real* line,
                         int line_pitch) {
  __global real* totals = line + line_pitch;
  for (int k = 0; k < 2 * line_pitch; k += LANES) *(Line)(line + k) = ALL(0);
  const int outputs = (int)out.length, longest = longest_part(sum.taps);
  const Stretch stretch =
      stretch_from(in, left, outputs + (sum.taps - 1) * CHANNELS, (__global int*)(totals + line_pitch));
  NO_UNROLL
  for (int y = 0; y < out.height; y++) {
    const long row = remap(top + y, in->height, in->border);
    stage(line, in, stretch, row, sum.weight);
    sum_short_parts_across(totals, line, outputs, sum.taps, source_address(in, left, row + 1));
    NO_UNROLL
    for (int x = 0; x < outputs; x += PANEL) {
      prefetch_panel(address(out, x, y + 1), out.type);
      lanes sums[VECTORS];
      FOR_EACH (v, VECTORS) sums[v] = ((Line)(totals + x))[v], ((Line)(totals + x))[v] = ALL(0);
      NO_UNROLL
      for (int at = 0; at + longest <= sum.taps; at += longest) {
        FOR_EACH (v, VECTORS) sums[v] += ((Line)(line + x + at * CHANNELS))[v];
      }
      write_panel(out, x, y, sums, sum);
    }
  }
}
