// What the steps on objects ask of a sample. They look at its bits, so that one program serves all types and
// needs no f64. The host compiles this file too.

typedef struct SampleFormat {
  uint64 sign;       // Its bit, or 0 for a type without one.
  uint64 magnitude;  // The bits of which one is set unless the sample is 0.
  uint64 largest;    // Beyond this magnitude a sample is NaN, and so missing.
  uint64 yes;        // In a mask, the sample that stands for the label 1. Otherwise 0.
  int size;
  int fraction_bits;  // 0 for an integer.
} SampleFormat;

// For a sample that is negative, or no whole number below 2^32.
#define NO_LABEL 0x100000000

INTEGER_FUNCTION bool is_missing(uint64 bits, const SampleFormat* format) {
  return (bits & format->magnitude) > format->largest;
}

// Whether it is neither 0 nor missing.
INTEGER_FUNCTION bool is_set(uint64 bits, const SampleFormat* format) {
  return (bits & format->magnitude) - 1 < format->largest;
}

// Only bool has a yes of 1 in one byte, and any byte but 0 is true there.
INTEGER_FUNCTION uint64 with_true_as_one(uint64 bits, const SampleFormat* format) {
  return format->yes == 1 && format->size == 1 && bits != 0 ? 1 : bits;
}

// An unsigned number of the sample's size that sorts as the values do. The sample is not missing.
INTEGER_FUNCTION uint64 key_of_bits(uint64 bits, const SampleFormat* format) {
  if (format->fraction_bits == 0) return with_true_as_one(bits, format) ^ format->sign;
  return bits > format->sign ? ~bits & format->magnitude : bits | format->sign;
}

INTEGER_FUNCTION uint64 bits_of_key(uint64 key, const SampleFormat* format) {
  return format->fraction_bits == 0 || key >= format->sign ? key ^ format->sign
                                                           : (~key & format->magnitude) | format->sign;
}

// The size of a float is its significand times 2 to the power of its exponent.
INTEGER_FUNCTION uint64 whole_significand(uint64 bits, const SampleFormat* format) {
  const uint64 leading = (uint64)1 << format->fraction_bits, size = bits & format->magnitude;
  return size < leading ? size : leading | (size & (leading - 1));
}

INTEGER_FUNCTION int whole_exponent(uint64 bits, const SampleFormat* format) {
  const int stored = (int)((bits & format->magnitude) >> format->fraction_bits);
  const int bias = (int)(format->largest >> format->fraction_bits) / 2;
  return (stored > 0 ? stored : 1) - bias - format->fraction_bits;
}

// A float times 2^power, rounded towards 0, which must fit. An integer is given as it is.
INTEGER_FUNCTION int64 scaled_value(uint64 bits, const SampleFormat* format, int power) {
  if (format->fraction_bits == 0) return (int64)key_of_bits(bits, format) - (int64)format->sign;
  const int shift = whole_exponent(bits, format) + power;
  const uint64 significand = whole_significand(bits, format);
  const int64 size = (int64)(shift >= 0    ? significand << (shift & 63)
                             : shift > -64 ? significand >> -shift
                                           : 0);
  return bits >= format->sign ? -size : size;
}

// A missing sample counts as the background, which is 0.
INTEGER_FUNCTION uint64 label_of(uint64 bits, const SampleFormat* format) {
  if (!is_set(bits, format)) return 0;
  if (format->yes != 0) return with_true_as_one(bits, format) == format->yes ? 1 : NO_LABEL;
  if ((bits & format->sign) != 0) return NO_LABEL;
  if (format->fraction_bits == 0) return bits;
  const int exponent = whole_exponent(bits, format);
  if (bits == format->largest || exponent + format->fraction_bits >= 32 ||
      exponent + format->fraction_bits < 0)
    return NO_LABEL;
  const uint64 significand = whole_significand(bits, format);
  if (exponent >= 0) return significand << exponent;
  return significand >> -exponent << -exponent == significand ? significand >> -exponent : NO_LABEL;
}

// The type must hold the label exactly.
INTEGER_FUNCTION uint64 bits_of_label(uint64 label, const SampleFormat* format) {
  if (format->fraction_bits == 0 || label == 0) return label;
  int exponent = 0;
  for (int step = 16; step > 0; step /= 2) exponent += label >> (exponent + step) != 0 ? step : 0;
  const int shift = format->fraction_bits - exponent;
  const uint64 bias = (format->largest >> format->fraction_bits) / 2;
  return ((bias + exponent - 1) << format->fraction_bits) + (shift >= 0 ? label << shift : label >> -shift);
}
