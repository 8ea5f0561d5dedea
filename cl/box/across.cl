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
    if (k < stretch.first || k >= stretch.end) sources[k] = (int)remap_sample(left + k, in->length, in->border);
  }
  return stretch;
}

FUNCTION void stage_pixels(__global real* line, const Source* in, Stretch stretch, long y, real weight, int first,
                           int end) {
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

// Joins 2 or 4 parts that lie `step` apart, in place. Before that, the totals take the first `taken` of them:
// three are a short part and a longer one.
FUNCTION void join(__global real* totals, __global real* parts, int count, int step, int joined, int taken) {
  for (int x = 0; x < count; x += PANEL) {
    lanes longer[VECTORS], sums[VECTORS];
    FOR_EACH (v, VECTORS) {
      lanes part[4];
      FOR_EACH (k, 4) part[k] = k < joined ? ((Line)(parts + x + k * step))[v] : ALL(0);
      longer[v] = joined == 4 ? (part[0] + part[1]) + (part[2] + part[3]) : part[0] + part[1];
      if (taken > 0) sums[v] = ((Line)(totals + x))[v] + (taken == 2 ? part[0] + part[1] : part[0]);
      if (taken == 3) sums[v] += part[1] + part[2];
    }
    FOR_EACH (v, VECTORS) {
      ((Line)(parts + x))[v] = longer[v];
      if (taken > 0) ((Line)(totals + x))[v] = sums[v];
    }
  }
}

// Adds the short parts of each window to `totals`, and leaves the longest ones in `line`.
FUNCTION void sum_short_parts_across(__global real* totals, __global real* line, int outputs, int taps) {
  NO_UNROLL
  for (int length = 1; length < longest_part(taps); length *= 4) {
    const int joined = min(longest_part(taps) / length, 4), taken = taps / length % joined;
    const int step = length * CHANNELS, before = taps % length * CHANNELS;
    __global real* parts = line + before;
    // Each call has constants, and so becomes a loop of its own.
    if (joined == 2 && taken == 1) join(totals, parts, outputs, step, 2, 1);
    if (joined == 4 && taken == 1) join(totals, parts, outputs, step, 4, 1);
    if (joined == 4 && taken == 2) join(totals, parts, outputs, step, 4, 2);
    if (joined == 4 && taken == 3) join(totals, parts, outputs, step, 4, 3);
    const int done = taken == 0 ? 0 : ROUND_UP(outputs, PANEL);
    const int rest = outputs + taps * CHANNELS - joined * step - before - done;
    if (joined == 2) join(totals, parts + done, rest, step, 2, 0);
    if (joined == 4) join(totals, parts + done, rest, step, 4, 0);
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
    sum_short_parts_across(totals, line, outputs, sum.taps);
    NO_UNROLL
    for (int x = 0; x < outputs; x += PANEL) {
      prefetch_panel(source_address(in, left + stretch.first + x, row + 1), IN_TYPE);
      prefetch_panel(address(out, x, y + 1), out.type);
      lanes sums[VECTORS];
      FOR_EACH (v, VECTORS) sums[v] = ((Line)(totals + x))[v], ((Line)(totals + x))[v] = ALL(0);
      NO_UNROLL
      for (int at = sum.taps & (longest - 1); at < sum.taps; at += longest) {
        FOR_EACH (v, VECTORS) sums[v] += ((Line)(line + x + at * CHANNELS))[v];
      }
      write_panel(out, x, y, sums, sum);
    }
  }
}
