// The sample types: for each its size, and how it is loaded, rounded, stored and sorted. The host's half of
// this table is lib/values/sample_types.hpp.
//
// A `type` is always a constant, so the compiler keeps only its own line of each function.

// As SampleType numbers them.
#define U8 0
#define U16 1
#define F32 2
#define F64 3

#define REAL_TYPE (REAL_SIZE == 8 ? F64 : F32)
#define SIZE_OF(type) ((type) == U8 ? 1 : (type) == U16 ? 2 : (type) == F32 ? 4 : 8)
#define IS_INTEGER(type) ((type) == U8 || (type) == U16)
#define HIGHEST_OF(integer_type) ((integer_type) == U8 ? 255 : 65535)

typedef WIDE(uchar) __attribute__((aligned(1))) loose_u8;
typedef WIDE(ushort) __attribute__((aligned(2))) loose_u16;
typedef WIDE(float) __attribute__((aligned(4))) loose_f32;

// One sample. A program has f64 samples only if `real` is double.

FUNCTION real read_sample(const __global uchar* at, int type) {
  if (type == U8) return *at;
  if (type == U16) return *(const __global ushort*)at;
  if (type == F32) return *(const __global float*)at;
  return *(const __global real*)at;
}

FUNCTION void write_sample(__global uchar* at, int type, real value) {
  const integer whole = PASTE(as_, integer)(fmin(fmax(value, (real)0), (real)HIGHEST_OF(type)) + ROUNDER);
  if (type == U8) *at = (uchar)whole;
  if (type == U16) *(__global ushort*)at = (ushort)whole;
  if (type == F32) *(__global float*)at = (float)value;
  if (type == F64) *(__global real*)at = value;
}

// LANES samples.

FUNCTION lanes read_lanes(const __global uchar* at, int type) {
  if (type == U8) return CONVERT(real, CONVERT(int, *(const __global loose_u8*)at));
  if (type == U16) return CONVERT(real, CONVERT(int, *(const __global loose_u16*)at));
  if (type == F32) return CONVERT(real, *(const __global loose_f32*)at);
  return *(const __global loose_lanes*)at;
}

FUNCTION void write_lanes(__global uchar* at, int type, lanes value) {
  if (type == U8) *(__global loose_u8*)at = CONVERT(uchar, rounded(value, HIGHEST_OF(U8)));
  if (type == U16) *(__global loose_u16*)at = CONVERT(ushort, rounded(value, HIGHEST_OF(U16)));
  if (type == F32) *(__global loose_f32*)at = CONVERT(float, value);
  if (type == F64) *(__global loose_lanes*)at = value;
}

// Integers that sort as the samples do, with NaN above all. An integer sample is never negative, so that its
// bits as a `real` sort as they are.

FUNCTION integers sort_key(lanes value, int type) {
  return IS_INTEGER(type) ? AS_INTEGERS(value) : to_key(value);
}
FUNCTION lanes value_of_key(integers key, int type) {
  return IS_INTEGER(type) ? AS_LANES(key) : from_key(key);
}

// Samples in words of 32 bits, as a GPU moves them.

#if LANES == 1

// Sample k of some words. An integer is put under the exponent of 2^23, which beats a conversion.
FUNCTION real unpack(const uint* words, int k, int type) {
#if REAL_SIZE == 8
  if (type == F64) return as_double((ulong)words[2 * k + 1] << 32 | words[2 * k]);
#endif
  const uint word = words[k * SIZE_OF(type) / 4];
  const int byte = k * SIZE_OF(type) % 4;
  if (type == F32) return as_float(word);
#ifdef NVIDIA
  uint bits;
  asm("prmt.b32 %0, %1, 0x4b000000, %2;"
      : "=r"(bits)
      : "r"(word), "r"(type == U8 ? 0x7440 + byte : 0x7410 + byte * 0x11));
#else
  const uint bits = 0x4b000000 | (word >> 8 * byte & HIGHEST_OF(type));
#endif
  return as_float(bits) - 0x1p23f;
}

// Word k of some samples.
FUNCTION uint pack(const real* values, int k, int type) {
#if REAL_SIZE == 8
  if (type == F64) return (uint)(as_ulong(values[k / 2]) >> k % 2 * 32);
#endif
  if (type == F32) return as_uint((float)values[k]);
  uint word = 0;
#if defined(NVIDIA) && REAL_SIZE == 4
  if (type == U8) {
    UNROLL
    for (int i = 3; i >= 0; i--) {
      uint byte;
      asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(values[4 * k + i]));
      asm("prmt.b32 %0, %1, %0, 0x6540;" : "+r"(word) : "r"(byte));
    }
    return word;
  }
#endif
  const uint top = HIGHEST_OF(type);
  UNROLL
  for (int byte = 0; byte < 4; byte += SIZE_OF(type))
    word |= ((uint)rounded(values[(4 * k + byte) / SIZE_OF(type)], top) & top) << 8 * byte;
  return word;
}

#endif
