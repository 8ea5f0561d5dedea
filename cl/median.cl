// The median of each window: the value that AREA / 2 others are sorted before. NaN sorts last.
// One of the median_*.cl files follows this one, and finds it.

#define AREA (WIDTH * HEIGHT)

// For those that find it a bit at a time: keys of KEY_BITS bits, which sort as the samples do.
#define KEY_BITS (IN_SIZE < 4 ? 8 * IN_SIZE : 8 * REAL_SIZE)
#define KEY(value) (IN_SIZE < 4 ? CONVERT(integer, value) : to_key(value))
#define VALUE(key) (IN_SIZE < 4 ? CONVERT(real, key) : from_key(key))
// Float keys have a sign, so that a search starts from the lowest key and first flips that bit.
#define LOWEST_KEY (IN_SIZE < 4 ? 0 : ~INTEGER_MAX)
#define BIT(place) ((integer)((ulong)1 << (place)))
