// For CPUs: rows of the image to lines of cells, and back. A vector has as many cells as fit, so 8-bit minima
// go four times as fast as floats.

#define CELL_LANES (LANES * REAL_SIZE / (int)sizeof(cell))
typedef cell __attribute__((ext_vector_type(CELL_LANES))) cells;
typedef cells __attribute__((aligned(1))) loose_cells;

FUNCTION cells read_cells(const __global uchar* at, real weight) {
#if IS_SUM
  return total_of(read_lanes(at, IN_TYPE) * weight);
#else
  return read_keys(at, weight);
#endif
}

FUNCTION void write_cells(__global uchar* at, cells totals, real scale, real offset) {
#if IS_SUM
  write_lanes(at, OUT_TYPE, fma(value_of_total(totals), ALL(scale), ALL(offset)));
#else
  write_keys(at, totals, scale);
#endif
}

// The cells from `first` up to `end` of a line that starts at sample `left`, all on one side of the image.
FUNCTION void fill_outside(cell* line, const Source* in, long left, long row, int first, int end,
                           real weight) {
  // Under most borders, what lies outside repeats with each pixel.
  const bool repeats = row < 0 || in->border == CLAMP || in->border >= CONSTANT;
  const int period = CHANNELS * CELL_LANES;
  const int read = repeats ? min(end, first + CHANNELS) : end;
  int k = first;
  NO_UNROLL
  for (; k < read; k++) line[k] = cell_of(sample_at(in, left + k, row), weight);
  if (k == end) return;
  if (CHANNELS == 1) {
    for (const cells same = (cells)(line[first]); k + CELL_LANES <= end; k += CELL_LANES)
      *(loose_cells*)(line + k) = same;
  }
  // Each cell comes from the first pixel. Intel's CPU runtime 2026.22 miscompiles a loop that copies from the
  // pixel before.
  NO_UNROLL
  for (; k < min(end, first + period); k++) line[k] = line[first + (k - first) % CHANNELS];
  for (; k + CELL_LANES <= end; k += CELL_LANES)
    *(loose_cells*)(line + k) = *(loose_cells*)(line + k - period);
  NO_UNROLL
  for (; k < end; k++) line[k] = line[first + (k - first) % CHANNELS];
}

FUNCTION void fill_vector(cell* line, const __global uchar* row, long k, real weight) {
  *(loose_cells*)(line + k) = read_cells(row + k * SIZE_OF(IN_TYPE), weight);
}

FUNCTION void fill_line(cell* line, const Source* in, long left, long y, int count, real weight) {
  const long row = remap(y, in->height, in->border);
  const int first = row < 0 ? count : (int)clamp(-left, 0L, (long)count);
  const int end = (int)clamp(in->length - left, (long)first, (long)count);
  const __global uchar* at = source_address(in, left, row);
  if (end - first >= CELL_LANES) {
    // The last two vectors overlap those before them.
    long k = first;
    NO_UNROLL
    for (; k + 2 * CELL_LANES < end; k += 2 * CELL_LANES) {
      PREFETCH(at + 4 * in->pitch + k * SIZE_OF(IN_TYPE));
      FOR_EACH (v, 2) fill_vector(line, at, k + v * CELL_LANES, weight);
    }
    fill_vector(line, at, min(k, (long)end - CELL_LANES), weight);
    fill_vector(line, at, end - CELL_LANES, weight);
  } else {
    for (int k = first; k < end; k++)
      line[k] = cell_of(read_sample(at + k * SIZE_OF(IN_TYPE), IN_TYPE), weight);
  }
  NO_UNROLL
  for (int side = 0; side < 2 && (first > 0 || end < count); side++)
    fill_outside(line, in, left, row, side == 0 ? 0 : end, side == 0 ? first : count, weight);
}

FUNCTION void write_line(Plane out, long left, long y, const cell* totals, int count, real scale,
                         real offset) {
  __global uchar* at = address(out, left, y);
  if (count < CELL_LANES) {
    for (int k = 0; k < count; k++)
      write_sample(at + k * SIZE_OF(OUT_TYPE), OUT_TYPE, result_of(totals[k], scale, offset));
    return;
  }
  for (int k = 0; k < count; k += CELL_LANES) {
    const int start = min(k, count - CELL_LANES);
    PREFETCH(at + 4 * out.pitch + start * SIZE_OF(OUT_TYPE));
    write_cells(at + start * SIZE_OF(OUT_TYPE), *(const loose_cells*)(totals + start), scale, offset);
  }
}
