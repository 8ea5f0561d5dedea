// Large windows find the median's key a bit at a time, from the top, in slices of the bordered image.
//
// A slice holds one bit of the keys of WORD rows, inverted, in a word for each column. So one popcount()
// counts the zeros in a column of the window. The KEY_BITS slices of those rows lie below each other.

#define WORD (8 * REAL_SIZE)

// The words of one bit for LANES columns from x on, in the rows from `rows` x WORD on.
FUNCTION __global loose_integers* words_at(Plane slices, long x, long rows, int bit) {
  return (__global loose_integers*)address(slices, x, rows * KEY_BITS + bit);
}
