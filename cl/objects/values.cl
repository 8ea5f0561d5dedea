// The later trips of measuring, for tally.cl: the sums of each label's values, and its extremes. A minimum is
// kept as the maximum of the inverted bits.

#define MAXIMA 4
#define SUMS 5

HAS_SIZE(SumRule, 32);

typedef struct {
  uint maxima[MAXIMA];  // The last 32 bits of the least and the greatest key, and the first pixel with each.
  ulong sums[SUMS];     // Of 1, the high parts, the low parts, and the two halves of the high parts' squares.
} Record;

// The place of the label's rule, counting from 1. The rules are in order, and mostly have no gaps.
FUNCTION uint key_for(uint label, const __global SumRule* rules, uint count, SumRule* rule) {
  uint high = min(label - rules[0].label, count - 1), low = rules[high].label == label ? high : 0;
  while (low < high) {
    const uint middle = low + (high - low) / 2;
    if (rules[middle].label < label)
      low = middle + 1;
    else
      high = middle;
  }
  *rule = rules[low];
  return low + 1;
}

FUNCTION void add_pixel(Record* record, const SumRule* rule, Sides sides, uint x, uint y, uint z, ulong bits,
                        const SampleFormat* format) {
  if (is_missing(bits, format)) return;
  const ulong key = key_of_bits(bits, format);
  const uint pixel = (z * sides.height + y) * sides.width + x;
  if (key >> 32 == rule->least_key >> 32) record->maxima[0] = max(record->maxima[0], ~(uint)key);
  if (key >> 32 == rule->greatest_key >> 32) record->maxima[1] = max(record->maxima[1], (uint)key);
  if (key == rule->least_key) record->maxima[2] = max(record->maxima[2], ~pixel);
  if (key == rule->greatest_key) record->maxima[3] = max(record->maxima[3], ~pixel);
  const ulong whole = above_origin(bits, format, rule);
  const uint high = (uint)(whole >> rule->spare_bits);
  record->sums[0] += 1, record->sums[1] += high,
      record->sums[2] += (uint)whole & ((1U << rule->spare_bits) - 1);
  record->sums[3] += high * high, record->sums[4] += (ulong)high * high >> 32;
}
