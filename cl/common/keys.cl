// For rank filters: integers that sort as the samples of IN_TYPE do, and are as narrow as pays.
//
// Under a negative `sign` they sort the other way. Either way a NaN sorts last.
//
// DESCENDING  if it is defined, it says that in place of the sign.

#if LANES == 1 || !IS_NARROW_INTEGER(IN_TYPE)
typedef integer key;
#define LAST_KEY INTEGER_MAX
#elif SIZE_OF(IN_TYPE) == 1 && IS_SIGNED(IN_TYPE)
typedef char key;
#define LAST_KEY 127
#elif SIZE_OF(IN_TYPE) == 1
typedef uchar key;
#define LAST_KEY 255
#elif IS_SIGNED(IN_TYPE)
typedef short key;
#define LAST_KEY 32767
#else
typedef ushort key;
#define LAST_KEY 65535
#endif

// These take keys and vectors of keys alike, and are their own inverses.
#ifdef DESCENDING
#define DIRECTED(k) (DESCENDING ? ~(k) : (k))
#else
#define DIRECTED(k) ((k) ^ (key)(sign < 0 ? -1 : 0))
#endif
#define SORTABLE(bits)                      \
  (IN_TYPE == I32   ? (bits)                \
   : IN_TYPE == U32 ? (bits) ^ ~INTEGER_MAX \
                    : (bits) ^ (((bits) >> (8 * REAL_SIZE - 1)) & INTEGER_MAX))

FUNCTION key key_of(real sample, real sign) {
  if (IS_NARROW_INTEGER(IN_TYPE)) return DIRECTED((key)sample);
  const integer bits = PASTE(as_, integer)(sample);
  return IS_INTEGER(IN_TYPE) || sample == sample ? DIRECTED(SORTABLE(bits)) : LAST_KEY;
}

FUNCTION real sample_with(key directed, real sign) {
  const key k = DIRECTED(directed);
  return IS_NARROW_INTEGER(IN_TYPE) ? (real)k : PASTE(as_, real)(SORTABLE((integer)k));
}

#if LANES == 1
#define KEY_LANES 1
typedef key keys;
#else
// A vector has as many keys as fit, so bytes go four times as fast as floats.
#define KEY_LANES (LANES * REAL_SIZE / (int)sizeof(key))
typedef key __attribute__((ext_vector_type(KEY_LANES))) keys;
typedef keys __attribute__((aligned(1))) loose_keys;

FUNCTION keys read_keys(const __global uchar* at, real sign) {
#if IS_NARROW_INTEGER(IN_TYPE)
  return DIRECTED(*(const __global loose_keys*)at);
#else
  const lanes samples = read_lanes(at, IN_TYPE);
  const keys all = DIRECTED(SORTABLE(AS_INTEGERS(samples)));
  return IS_INTEGER(IN_TYPE) ? all : samples == samples ? all : (keys)(LAST_KEY);
#endif
}

FUNCTION void write_keys(__global uchar* at, keys directed, real sign) {
  const keys all = DIRECTED(directed);
#if IS_NARROW_INTEGER(IN_TYPE)
  *(__global loose_keys*)at = all;
#else
  write_lanes(at, IN_TYPE, AS_LANES(SORTABLE(all)));
#endif
}
#endif

FUNCTION keys first_of(keys a, keys b) { return b < a ? b : a; }
FUNCTION keys last_of(keys a, keys b) { return b < a ? a : b; }
