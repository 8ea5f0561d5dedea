// The first trip of measuring, for tally.cl: where each label lies, and about what values it has. A minimum
// is kept as the maximum of the inverted bits.

#define MAXIMA 8
#define SUMS 4

typedef struct {
  uint maxima[MAXIMA];  // The least and the greatest of X, of Y, of Z and of the values.
  ulong sums[SUMS];     // Of 1, X, Y and Z.
} Record;

FUNCTION uint key_for(uint label, const __global SumRule* rules, uint count, SumRule* rule) { return label; }

FUNCTION void include_both_ends(uint* ends, uint number) {
  ends[0] = max(ends[0], ~number), ends[1] = max(ends[1], number);
}

FUNCTION void add_pixel(Record* record, const SumRule* rule, Sides sides, uint x, uint y, uint z, ulong bits,
                        const SampleFormat* format) {
  include_both_ends(record->maxima, x);
  include_both_ends(record->maxima + 2, y);
  include_both_ends(record->maxima + 4, z);
  if (!is_missing(bits, format))
    include_both_ends(record->maxima + 6, leading_bits(key_of_bits(bits, format), format));
  record->sums[0] += 1, record->sums[1] += x, record->sums[2] += y, record->sums[3] += z;
}
