// The sample types: for each its size, and how it is loaded, rounded and stored. The host's half of this
// table is lib/values/sample_types.hpp.
//
// A `type` is always a constant, so the compiler keeps only its own line of each function.

// As SampleType numbers them.
#define U8 0
#define U16 1
#define F32 2
#define F64 3
#define I8 4
#define I16 5
#define U32 6
#define I32 7
#define F16 8
#define BOOL 9
#define BF16 10

#define REAL_TYPE (REAL_SIZE == 8 ? F64 : F32)
#define SIZE_OF(type)                                                      \
  ((type) == U8 || (type) == I8 || (type) == BOOL                      ? 1 \
   : (type) == U16 || (type) == I16 || (type) == F16 || (type) == BF16 ? 2 \
   : (type) == F64                                                     ? 8 \
                                                                       : 4)
#define IS_INTEGER(type) ((type) != F16 && (type) != BF16 && (type) != F32 && (type) != F64)
#define IS_NARROW_INTEGER(type) (IS_INTEGER(type) && SIZE_OF(type) < 4)
#define IS_SIGNED(integer_type) ((integer_type) == I8 || (integer_type) == I16 || (integer_type) == I32)
#define ALL_BITS(type) (SIZE_OF(type) == 1 ? 0xffU : SIZE_OF(type) == 2 ? 0xffffU : 0xffffffffU)
#define HIGHEST_OF(integer_type) \
  ((integer_type) == BOOL ? 1U : ALL_BITS(integer_type) >> (IS_SIGNED(integer_type) ? 1 : 0))
#define LOWEST_OF(integer_type) (IS_SIGNED(integer_type) ? -1 - (int)HIGHEST_OF(integer_type) : 0)

// Any byte but 0 is true, and counts as 1. Pillow, for one, stores 255.
#define TRUTH_OF(byte) (((byte) + 255) >> 8)

// A float cannot hold a 32-bit integer's value, and so carries its bits. Only programs that do no arithmetic,
// such as rank filters, have both.
#define IS_CARRIED(type) (REAL_SIZE == 4 && ((type) == U32 || (type) == I32))

typedef WIDE(int) ints;
#define AS_INTS PASTE(as_, WIDE(int))
#define AS_FLOATS PASTE(as_, WIDE(float))

// Halves go through their bits, which every device treats alike, subnormal ones too.
FUNCTION lanes from_half(ints bits) {
  const ints size = bits & 0x7fff;
  const ints subnormal = AS_INTS(CONVERT(float, size) * 0x1p-24f);
  const ints normal = (size << 13) + (size < 0x7c00 ? (ints)(112 << 23) : (ints)(224 << 23));
  return CONVERT(real, AS_FLOATS((size < 0x400 ? subnormal : normal) | (bits & 0x8000) << 16));
}

FUNCTION ints to_half(lanes value) {
  const ints bits = AS_INTS(CONVERT(float, value));
  const ints size = bits & 0x7fffffff;
  const ints subnormal = AS_INTS(AS_FLOATS(size) + 0.5f) - 0x3f000000;
  const ints normal = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
  const ints rounded = size < 0x38800000 ? subnormal : size < 0x47800000 ? normal : (ints)(0x7c00);
  return size > 0x7f800000 ? (ints)(0x7e00) : rounded | (bits >> 16 & 0x8000);
}

// A bf16 is the upper half of a float.
FUNCTION lanes from_brain_float(ints bits) { return CONVERT(real, AS_FLOATS(bits << 16)); }

FUNCTION ints to_brain_float(lanes value) {
  const ints bits = AS_INTS(CONVERT(float, value));
  const ints size = bits & 0x7fffffff;
  const ints number = size > 0x7f800000 ? (ints)(0x7fc00000) : bits;
  return (number + 0x7fff + (number >> 16 & 1)) >> 16;
}

// Rounds to nearest, ties to even, and saturates; NaN becomes 0. Only the type's own bits count.
FUNCTION ints to_integer(lanes value, int type) {
  const lanes lowest = ALL(LOWEST_OF(type)), highest = ALL(HIGHEST_OF(type));
  if (IS_SIGNED(type)) value = value == value ? value : ALL(0);
#if LANES == 1
  value = fmin(fmax(value, lowest), highest);
#else
  value = value > lowest ? value : lowest;
  value = value < highest ? value : highest;
#endif
  return CONVERT(int, AS_INTEGERS(value + ROUNDER));
}

// What a sample of any type but f64 stores, in the low bits.
FUNCTION ints bits_of(lanes value, int type) {
  if (type == F32 || IS_CARRIED(type)) return AS_INTS(CONVERT(float, value));
  if (type == BF16) return to_brain_float(value);
  return type == F16 ? to_half(value) : to_integer(value, type);
}

// Vectors that may start at any sample.
typedef WIDE(uchar) __attribute__((aligned(1))) loose_u8;
typedef WIDE(ushort) __attribute__((aligned(2))) loose_u16;
typedef WIDE(short) __attribute__((aligned(2))) loose_i16;
typedef WIDE(uint) __attribute__((aligned(4))) loose_u32;
typedef WIDE(int) __attribute__((aligned(4))) loose_i32;
typedef WIDE(float) __attribute__((aligned(4))) loose_f32;

// LANES samples. A program has f64 samples only if `real` is double.
FUNCTION lanes read_lanes(const __global uchar* at, int type) {
  if (type == U8) return CONVERT(real, CONVERT(int, *(const __global loose_u8*)at));
  if (type == BOOL) return CONVERT(real, TRUTH_OF(CONVERT(int, *(const __global loose_u8*)at)));
  if (type == I8) return CONVERT(real, (CONVERT(int, *(const __global loose_u8*)at) ^ 128) - 128);
  if (type == U16) return CONVERT(real, CONVERT(int, *(const __global loose_u16*)at));
  if (type == I16) return CONVERT(real, CONVERT(int, *(const __global loose_i16*)at));
  if (type == F16) return from_half(CONVERT(int, *(const __global loose_u16*)at));
  if (type == BF16) return from_brain_float(CONVERT(int, *(const __global loose_u16*)at));
  if (type == F32 || IS_CARRIED(type)) return CONVERT(real, *(const __global loose_f32*)at);
  if (type == U32) return CONVERT(real, *(const __global loose_u32*)at);
  if (type == I32) return CONVERT(real, *(const __global loose_i32*)at);
  return *(const __global loose_lanes*)at;
}

FUNCTION void write_lanes(__global uchar* at, int type, lanes value) {
#if defined(__AVX2__) && LANES == 8 && REAL_SIZE == 4
  // These instructions saturate at 0 by themselves, and take a NaN there too.
  if (type == U8 || type == U16) {
    const int8 whole = __builtin_ia32_cvtps2dq256(__builtin_ia32_minps256(ALL(HIGHEST_OF(type)), value));
    const short8 halves = __builtin_ia32_packusdw128(whole.lo, whole.hi);
    const char16 bytes = __builtin_ia32_packuswb128(halves, halves);
    if (type == U8) *(__global loose_u8*)at = as_uchar16(bytes).lo;
    if (type == U16) *(__global loose_i16*)at = halves;
    return;
  }
#endif
  if (SIZE_OF(type) == 1) *(__global loose_u8*)at = CONVERT(uchar, bits_of(value, type));
  if (SIZE_OF(type) == 2) *(__global loose_u16*)at = CONVERT(ushort, bits_of(value, type));
  if (SIZE_OF(type) == 4) *(__global loose_i32*)at = bits_of(value, type);
  if (SIZE_OF(type) == 8) *(__global loose_lanes*)at = value;
}

// One sample.
FUNCTION real read_sample(const __global uchar* at, int type) {
  if (type == U8) return *at;
  if (type == BOOL) return TRUTH_OF(*at);
  if (type == I8) return (*at ^ 128) - 128;
  if (type == U16) return *(const __global ushort*)at;
  if (type == I16) return *(const __global short*)at;
  if (type == F16) return FIRST_LANE(from_half((ints)((int)*(const __global ushort*)at)));
  if (type == BF16) return as_float((uint) * (const __global ushort*)at << 16);
  if (type == F32 || IS_CARRIED(type)) return *(const __global float*)at;
  if (type == U32) return *(const __global uint*)at;
  if (type == I32) return *(const __global int*)at;
  return *(const __global real*)at;
}

// For a running sum. It gives total + term, but Intel's CPU runtime 2026.22 reorders a loop of plain
// additions.
FUNCTION real added_in_order(real total, real term) { return fma(term, (real)1, total); }

// `bits` are bits_of() the value.
FUNCTION void write_bits(__global uchar* at, int type, int bits, real value) {
  if (SIZE_OF(type) == 1) *at = (uchar)bits;
  if (SIZE_OF(type) == 2) *(__global ushort*)at = (ushort)bits;
  if (SIZE_OF(type) == 4) *(__global int*)at = bits;
  if (SIZE_OF(type) == 8) *(__global real*)at = value;
}

FUNCTION void write_sample(__global uchar* at, int type, real value) {
  write_bits(at, type, FIRST_LANE(bits_of(ALL(value), type)), value);
}

// Samples in words of 32 bits, as a GPU moves them.
#if LANES == 1
// Sample k of some words of narrow integers.
FUNCTION int unpack_integer(const uint* words, int k, int type) {
  const int below = 8 * (k * SIZE_OF(type) % 4), spare = 32 - 8 * SIZE_OF(type);
  const uint word = words[k * SIZE_OF(type) / 4];
  if (type == BOOL) return TRUTH_OF((int)(word >> below & 0xff));
  return IS_SIGNED(type) ? (int)(word << (spare - below)) >> spare : (int)(word >> below & ALL_BITS(type));
}

// Sample k of some words. A narrow integer is put under the exponent of 2^23, which beats a conversion.
FUNCTION real unpack(const uint* words, int k, int type) {
#if REAL_SIZE == 8
  if (type == F64) return as_double((ulong)words[2 * k + 1] << 32 | words[2 * k]);
#endif
  uint word = words[k * SIZE_OF(type) / 4];
  if (type == F32 || IS_CARRIED(type)) return as_float(word);
  if (type == U32) return word;
  if (type == I32) return (int)word;
  if (type == BOOL) return unpack_integer(words, k, type);
  const int byte = k * SIZE_OF(type) % 4;
  if (type == F16) return from_half(word >> 8 * byte);
  if (type == BF16) return as_float(byte == 0 ? word << 16 : word & 0xffff0000);
  if (IS_SIGNED(type)) word ^= type == I8 ? 0x80808080 : 0x80008000;  // Now it counts from the lowest value.
#ifdef NVIDIA
  uint bits;
  asm("prmt.b32 %0, %1, 0x4b000000, %2;"
      : "=r"(bits)
      : "r"(word), "r"(SIZE_OF(type) == 1 ? 0x7440 + byte : 0x7410 + byte * 0x11));
#else
  const uint bits = 0x4b000000 | (word >> 8 * byte & ALL_BITS(type));
#endif
  return as_float(bits) - (0x1p23f - LOWEST_OF(type));
}

// Word k of some samples.
FUNCTION uint pack(const real* values, int k, int type) {
#if REAL_SIZE == 8
  if (type == F64) return (uint)(as_ulong(values[k / 2]) >> k % 2 * 32);
#endif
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
  UNROLL
  for (int byte = 0; byte < 4; byte += SIZE_OF(type))
    word |= ((uint)bits_of(values[(4 * k + byte) / SIZE_OF(type)], type) & ALL_BITS(type)) << 8 * byte;
  return word;
}
#endif
