// How the values under one label become integers, whose sums are exact. The host compiles this file too.

// A value is scaled by 2^power, and counted from `origin`, which is at most the label's least. That
// difference is split into `spare_bits` low ones, and the up to 32 above them, which alone are squared.
typedef struct SumRule {
  int64 origin;
  uint64 least_key, greatest_key;  // As far as they are known.
  unsigned label;
  short power, spare_bits;
} SumRule;

// The first trip finds the least and the greatest of these.
INTEGER_FUNCTION unsigned leading_bits(uint64 key, const SampleFormat* format) {
  return (unsigned)(format->size == 8 ? key >> 32 : key);
}

// Whatever an infinity gives here, the sums of its label are not used.
INTEGER_FUNCTION uint64 above_origin(uint64 bits, const SampleFormat* format, const SumRule* rule) {
  return (uint64)scaled_value(bits, format, rule->power) - (uint64)rule->origin;
}
