// Folds windows of any size and shape, for arithmetic that may take its taps in pairs: minima, maxima and
// plain sums.
//
// A group holds a tile of the input as a flat table of cells. Joining each cell with the one 1, 2, 4, ...
// pixels on makes it stand for a chord of 2, 4, 8, ... pixels, and each output takes the chords that its
// window is made of. The host writes that out as a list of levels (lib/methods/chords/levels.hpp), and
// another file of this folder follows the list.

typedef struct {
  int width, height;  // A group's outputs, in samples and rows.
  int pitch, rows;    // Its table.
  int halo;           // The samples that a row of the table needs beyond the outputs'.
} ChordTile;
HAS_SIZE(ChordTile, 20);

typedef struct {
  int restages;              // Whether the table is filled afresh,
  int left, top, front;      // from this many samples, rows and slices after the group's first output.
  int grow;                  // Otherwise each cell is joined with the one so many cells on.
  int first_take, end_take;  // Then each output is joined with the cells at these offsets of the list.
} Level;

// The list has the number of levels, then the levels, and then the offsets.
FUNCTION Level level_at(const __global int* list, int k) { return ((const __global Level*)(list + 1))[k]; }
