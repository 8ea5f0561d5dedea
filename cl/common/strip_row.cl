// For CPUs: a row of the bordered image as vectors.

// Reads `vectors` of row y from sample `left` on, to every `step`th vector of `line`.
FUNCTION void stage_row(lanes* line, int step, const Source* in, long left, long y, int vectors,
                        Wanted wanted) {
  const long row = remap(y, in->height, in->border);
  const int first = row < 0 ? vectors : (int)min((long)vectors, (max(0L, -left) + LANES - 1) / LANES);
  const int end = (int)max((long)first, min((long)vectors, (in->length - left) / LANES));
  const __global uchar* at = source_address(in, left, row);
  UNROLL_BY(4)
  for (long v = first; v < end; v++)
    line[v * step] = read_lanes(at + v * (LANES * SIZE_OF(IN_TYPE)), IN_TYPE);
  NO_UNROLL
  for (int v = first > 0 ? 0 : end; v < vectors; v = v + 1 == first ? end : v + 1) {
    line[v * step] = wanted_lanes_at(in, left + v * LANES, row, wanted);
  }
}

// The vector that starts so many samples into a line.
FUNCTION lanes shifted(const lanes* line, int samples) {
  return *(const loose_lanes*)((const real*)line + samples);
}
