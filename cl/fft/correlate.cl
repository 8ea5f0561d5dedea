// A weighted sum by FFT, by overlap and save. The output is cut into blocks of two tiles, side by side. One
// is the real part of a complex tile and the other its imaginary part, which real weights keep apart. A block
// goes through three launches, with its spectrum in a buffer in between:
//
// COLUMNS        transforms the columns of the input.
// ROWS_AND_BACK  transforms the rows, multiplies by the weights' spectrum, and transforms them back.
// RESULTS        transforms the columns back, and writes the pixels that had a whole window.
//
// The weights' spectrum comes from COLUMNS and then ROWS_ONLY. Each row of the launch's groups has one block.
//
// Weights with a depth are summed along Z directly, between the slices' spectra. ROWS_AND_BACK is then three
// launches: ROWS_ONLY, along_z.cl and ROWS_BACK.
enum { COLUMNS, ROWS_AND_BACK, RESULTS, ROWS_ONLY, ROWS_BACK };

typedef struct {
  long left, top;               // The first block's first output, in samples and rows.
  long end_x, end_y;            // The input counts as 0 from here on, where no output's window reaches.
  int window_left, window_top;  // Where a window starts, from its output.
  int width_bits, height_bits;  // A tile's input is 2^width_bits x 2^height_bits pixels,
  int samples, rows;            // and this is its output.
  int blocks_across, first_block;
  int front;                              // The slice of the input that the launch starts at.
  int blocks_held, slices_held, unused;   // The spectra in the buffer, for each slice and for each frame.
  int column_batch_bits, row_batch_bits;  // A group takes 2^bits cells side by side.
} FftBlocks;
HAS_SIZE(FftBlocks, 88);

// Where a block's spectrum has a sample of a row of cells. The cells that a group takes along the rows follow
// one another.
FUNCTION long spectrum_index(FftBlocks blocks, int sample, int cell_row) {
  const int row = (sample % CHANNELS << blocks.height_bits) / LANES + cell_row;
  const int within = row & ((1 << blocks.row_batch_bits) - 1);
  return ((long)(row - within) << blocks.width_bits) + (sample / CHANNELS << blocks.row_batch_bits) + within;
}

// Moves a group's columns to or from the spectrum. On a CPU the lanes go from along X to along Y, or back.
FUNCTION void move_columns(Cells cells, __global Complex* spectrum, FftBlocks blocks, int first_sample,
                           bool to_spectrum, int item) {
#if LANES == 1
  // Work-items are in the spectrum's order: down a batch of rows, across the columns, and on to the next
  // batch.
  const int bits = blocks.column_batch_bits, row_bits = blocks.row_batch_bits;
  UNROLL_BY(4)
  for (int k = item; k < 1 << (blocks.height_bits + bits); k += GROUP) {
    const int column = k >> row_bits & ((1 << bits) - 1);
    const int row = (k >> (row_bits + bits) << row_bits) + (k & ((1 << row_bits) - 1));
    __global Complex* there = spectrum + spectrum_index(blocks, first_sample + column, row);
    const int place = place_of((row << bits) + column);
    if (to_spectrum) *there = cells[place];
    if (!to_spectrum) cells[place] = *there;
  }
#else
  __global Complex* there[LANES];
  FOR_EACH (k, LANES) there[k] = spectrum + spectrum_index(blocks, first_sample + k, 0);
  NO_UNROLL
  for (long row = 0; row < 1 << blocks.height_bits; row += LANES) {
    FOR_EACH (part, 2) {
      lanes square[LANES];
      FOR_EACH (k, LANES) {
        const Complex z = to_spectrum ? cells[row + k] : *there[k];
        square[k] = part == 0 ? z.re : z.im;
      }
      transpose(square);
      FOR_EACH (k, LANES) {
        if (to_spectrum) ((__global lanes*)there[k])[part] = square[k];
        if (!to_spectrum && part == 0) cells[row + k].re = square[k];
        if (!to_spectrum && part == 1) cells[row + k].im = square[k];
      }
    }
    FOR_EACH (k, LANES) {
      there[k] += 1 << blocks.width_bits;
      PREFETCH(there[k] + (4 << blocks.width_bits));
    }
  }
#endif
}

// A NaN or an infinity would spoil the whole block. It counts as 0, and `finite` becomes 0.
FUNCTION lanes cleaned(lanes value, lanes* finite) {
  if (IS_INTEGER(IN_TYPE)) return value;
  *finite = value - value == ALL(0) ? *finite : ALL(0);
  return value - value == ALL(0) ? value : ALL(0);
}

FUNCTION Complex as_cell(Complex samples, real gain, lanes* finite) {
  return complex_of(cleaned(samples.re, finite) * gain, cleaned(samples.im, finite) * gain);
}

FUNCTION lanes input_at(const Source* in, FftBlocks blocks, long x, long y) {
  if (x >= blocks.end_x || y >= blocks.end_y) return ALL(0);
  Parts parts;
  parts.all = lanes_at(in, x, remap(y, in->height, in->border));
  if (LANES > 1 && x + LANES > blocks.end_x) {
    for (int lane = (int)(blocks.end_x - x); lane < LANES; lane++) parts.each[lane] = 0;
  }
  return parts.all;
}

// What a block's two tiles have at a place that is in the image in both.
FUNCTION Complex inner_pair(const Source* in, FftBlocks blocks, long x, long y) {
  const __global uchar* at = source_address(in, x, y);
  return complex_of(read_lanes(at, IN_TYPE), read_lanes(at + blocks.samples * SIZE_OF(IN_TYPE), IN_TYPE));
}

// Reads a group's columns from sample (left, top) on, times `gain`. Gives whether all were finite.
FUNCTION bool read_columns(Cells cells, const Source* in, FftBlocks blocks, long left, long top, real gain,
                           int item) {
  const int bits = blocks.column_batch_bits;
  const int count = 1 << (blocks.height_bits + bits);
  const long rows = min((long)in->height, blocks.end_y);
  const bool inside = left >= 0 && left + blocks.samples + (LANES << bits) <= min(in->length, blocks.end_x);
  Parts finite;
  finite.all = ALL(1);
  if (inside && top >= 0 && top + (1 << blocks.height_bits) <= rows) {
    // Without a branch, several loads are under way at a time.
    UNROLL_BY(8)
    for (int k = item; k < count; k += GROUP) {
      const Complex z = inner_pair(in, blocks, left + (k & ((1 << bits) - 1)), top + (k >> bits));
      cells[place_of(k)] = as_cell(z, gain, &finite.all);
    }
  } else {
    UNROLL_BY(2)
    for (int k = item; k < count; k += GROUP) {
      const long x = left + (k & ((1 << bits) - 1)), y = top + (k >> bits);
      const Complex z =
          inside && (ulong)y < (ulong)rows
              ? inner_pair(in, blocks, x, y)
              : complex_of(input_at(in, blocks, x, y), input_at(in, blocks, x + blocks.samples, y));
      cells[place_of(k)] = as_cell(z, gain, &finite.all);
    }
  }
  bool all_finite = true;
  for (int lane = 0; lane < LANES; lane++) all_finite &= finite.each[lane] != 0;
  return all_finite;
}

// `room` is the samples from the group's first to the end of its tile's output.
FUNCTION void write_columns(Cells cells, Plane out, FftBlocks blocks, long left, long top, int room,
                            real scale, real offset, int item) {
  const int bits = blocks.column_batch_bits;
  const int rows = (int)min((long)blocks.rows, out.height - top);
  for (int k = item; k < rows << bits; k += GROUP) {
    const int column = k & ((1 << bits) - 1);
    const Complex z = cells[place_of(k)];
    UNROLL
    for (int part = 0; part < 2; part++) {
      const long x = left + column + part * blocks.samples;
      const long samples = min((long)room - column, out.length - x);
      const lanes result = fma(part == 0 ? z.re : z.im, ALL(scale), ALL(offset));
      if (samples > 0) write_block_at(address(out, x, top + (k >> bits)), OUT_TYPE, samples, &result);
    }
  }
}

KERNEL fft_correlate(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                     Layout out_layout, FftBlocks blocks, int phase, __global Complex* spectra,
                     const __global Complex* restrict weights, const __global Twiddle* restrict twiddles,
                     __global Complex* scratch, __global int* spoilt, real gain, real scale, real offset) {
  const Item item = item_in(grid);
  const Source own = source_of(item, in_data, in_layout, border, outside);
  const Source in = slice_beside(&own, blocks.front);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const bool on_rows = phase != COLUMNS && phase != RESULTS;
  const int bits = on_rows ? blocks.width_bits : blocks.height_bits;
  const int batch_bits = on_rows ? blocks.row_batch_bits : blocks.column_batch_bits;
  const int count = 1 << (bits + batch_bits);
#if CAPACITY == 0
  Cells cells = scratch + (long)slot_of_group() * count;
#elif LANES > 1
  Complex cells[CAPACITY];
#else
  SHARED Complex cells[CAPACITY];
#endif

  const int channel_cells = (1 << (blocks.width_bits + blocks.height_bits)) / LANES;
  const long held = ((long)item.frame * blocks.slices_held + item.z) * blocks.blocks_held + item.group_y;
  __global Complex* spectrum = spectra + held * CHANNELS * channel_cells;
  __global Complex* rows = spectrum + (long)item.group_x * count;
  const int block = blocks.first_block + item.group_y;
  const int first_sample = item.group_x * (LANES << batch_bits);
  const long left = blocks.left + (long)(block % blocks.blocks_across) * 2 * blocks.samples + first_sample;
  const long top = blocks.top + (long)(block / blocks.blocks_across) * blocks.rows;

  if (phase == COLUMNS) {
    if (!read_columns(cells, &in, blocks, left + blocks.window_left, top + blocks.window_top, gain,
                      item.index))
      atomic_or(spoilt, 1);
  } else if (phase == RESULTS) {
    move_columns(cells, spectrum, blocks, first_sample, false, item.index);
  } else {
    UNROLL_BY(4)
    for (int k = item.index; k < count; k += GROUP) cells[place_of(k)] = rows[k];
  }

  if (phase != RESULTS && phase != ROWS_BACK) forward(cells, bits, batch_bits, twiddles, item.index);
  if (phase == ROWS_AND_BACK) {
    const __global Complex* factors = weights + ((long)item.group_x * count & (channel_cells - 1));
    UNROLL_BY(4)
    for (int k = item.index; k < count; k += GROUP) {
      const Complex factor = factors[k];
      cells[place_of(k)] = times(cells[place_of(k)], factor.re, -factor.im);
    }
  }
  if (phase != COLUMNS && phase != ROWS_ONLY) inverse(cells, bits, batch_bits, twiddles, item.index);

  if (phase == COLUMNS) {
    move_columns(cells, spectrum, blocks, first_sample, true, item.index);
  } else if (phase == RESULTS) {
    write_columns(cells, out, blocks, left, top, blocks.samples - first_sample, scale, offset, item.index);
  } else {
    for (int k = item.index; k < count; k += GROUP) rows[k] = cells[place_of(k)];
  }
}
