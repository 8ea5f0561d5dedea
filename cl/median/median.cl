// The median of each window: the value that AREA / 2 others are sorted before. NaN sorts last.
// Another file of this folder follows this one, and finds it.

#define AREA (WIDTH * HEIGHT)

// For those that find it a bit at a time: keys of KEY_BITS bits, which sort as the samples do.
#define KEY_BITS (IS_INTEGER(IN_TYPE) ? 8 * SIZE_OF(IN_TYPE) : 8 * REAL_SIZE)
#define KEY(value) (IS_INTEGER(IN_TYPE) ? CONVERT(integer, value) : to_key(value))
#define VALUE(key) (IS_INTEGER(IN_TYPE) ? CONVERT(real, key) : from_key(key))
// Float keys have a sign, so that a search starts from the lowest key and first flips that bit.
#define LOWEST_KEY (IS_INTEGER(IN_TYPE) ? 0 : ~INTEGER_MAX)
#define BIT(place) ((integer)((ulong)1 << (place)))
