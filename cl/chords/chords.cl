// Folds windows of any size and shape, for arithmetic that may take its taps in pairs: minima, maxima and
// plain sums.
//
// A group holds a tile of the input as a flat table of cells. Joining each cell with the one 1, 2, 4, ...
// pixels on makes it stand for a chord of 2, 4, 8, ... pixels, and each output takes the chords that its
// window is made of. The host writes that out as a list of levels (lib/operations/chords/levels.hpp), and
// another file of this folder follows the list.
//
// KIND is as Fold::Kind numbers it. A minimum or maximum has an output of the input's type.

#define SUM 0
#define MINIMUM 1
#define MAXIMUM 2

typedef struct {
  int width, height;  // A group's outputs, in samples and rows.
  int pitch, rows;    // Its table.
} ChordTile;
HAS_SIZE(ChordTile, 16);

typedef struct {
  int restages;              // Whether the table is filled afresh,
  int left, top;             // from this many samples and rows after the group's first output.
  int grow;                  // Otherwise each cell is joined with the one so many cells on.
  int first_take, end_take;  // Then each output is joined with the cells at these offsets of the list.
} Level;

// The list has the number of levels, then the levels, and then the offsets.
FUNCTION Level level_at(const __global int* list, int k) { return ((const __global Level*)(list + 1))[k]; }

// For a minimum, a cell is an integer that sorts as its sample does. For a maximum it sorts the other way,
// and in both a NaN sorts last, so that it is passed over.
#if KIND == SUM
typedef real cell;
#define EMPTY_CELL 0
#elif IS_INTEGER(IN_TYPE)
#if LANES == 1
typedef int cell;
#elif IN_TYPE == U8
typedef uchar cell;
#else
typedef ushort cell;
#endif
#define EMPTY_CELL HIGHEST_OF(IN_TYPE)
#else
typedef integer cell;
#define EMPTY_CELL INTEGER_MAX
#endif

// These take cells and vectors of cells alike. The last two are their own inverses.
#if KIND == SUM
#define JOINED(a, b) ((a) + (b))
#else
#define JOINED(a, b) ((b) < (a) ? (b) : (a))
#endif
#define SIGN_FLIPPED(bits) ((bits) ^ (((bits) >> (8 * REAL_SIZE - 1)) & INTEGER_MAX))
#define ORDERED(key) (KIND == MAXIMUM ? (key) ^ (cell)(IS_INTEGER(IN_TYPE) ? EMPTY_CELL : -1) : (key))

FUNCTION cell cell_of(real sample, real weight) {
#if KIND == SUM
  return sample * weight;
#elif IS_INTEGER(IN_TYPE)
  return ORDERED((cell)sample);
#else
  const cell bits = PASTE(as_, integer)(sample);
  return sample == sample ? ORDERED(SIGN_FLIPPED(bits)) : EMPTY_CELL;
#endif
}

FUNCTION real result_of(cell total, real scale, real offset) {
#if KIND == SUM
  return fma(total, scale, offset);
#elif IS_INTEGER(IN_TYPE)
  return ORDERED(total);
#else
  const cell key = ORDERED(total);
  return PASTE(as_, real)(SIGN_FLIPPED(key));
#endif
}
