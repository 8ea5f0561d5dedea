// A weighted sum whose window's size is known only at run time, so that one program serves every large
// window. Its arithmetic is that of fold/fold.cl in the orders BY_ROWS and COMPENSATED.
//
// The program sees the image as lines, along which the taps follow one another. Lines are rows, but for a
// window of one column, where they are columns.

typedef struct {
  int taps;              // The window's size along a line,
  int lines;             // across the lines,
  int slices;            // and along Z.
  int weight_pitch;      // From a line's weights to the next's. Zeros fill the gap.
  int left, top, front;  // Where the window starts, in samples, rows and slices from its output.
  int is_column;
  int compensated;
  int skips_zeros;  // Whether a zero weight must be left out, because a sample may be NaN or infinite.
  int tile_lines;   // The lines of a group's outputs.
  int tile_pitch;   // For a tile in local memory: from one of its lines to the next,
  int slab;         // and how many of the window's lines
  int staged_taps;  // and of their taps it takes at a time: whole panels, or all.
} LongSum;
HAS_SIZE(LongSum, 56);

// For common/patch_runs.cl.
#define RUN_BATCH (IS_LINE ? 12 : 10)
#define RUN_WIDTH (IS_LINE ? 32 : 16)
typedef real cell;
FUNCTION cell cell_of(real sample, real unused) { return sample; }

// Adds the total of one line of one panel.
FUNCTION void add_run(LongSum sum, lanes* total, lanes* lost, lanes run) {
  if (sum.compensated) {
    add_compensated(total, lost, run);
  } else {
    *total += run;
  }
}
