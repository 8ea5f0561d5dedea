// A flood raises each pixel's key to the highest that reaches it, and no key passes a pixel's ceiling. 0 is
// the key of what nothing reaches. A watershed floods the inverted keys of its samples.
//
// KEY_SIZE    4 or 8: the bytes of a key.
// NEIGHBOURS  a bit for each.

#if KEY_SIZE == 8
typedef ulong Key;
#else
typedef uint Key;
#endif

// Neighbours are numbered as in primitives/objects/adjacency.hpp.
#define FOR_EACH_NEIGHBOUR(n) \
  FOR_EACH (n, 27)            \
    if ((NEIGHBOURS >> n & 1) != 0)
#define DX(n) ((n) % 3 - 1)
#define DY(n) ((n) / 3 % 3 - 1)
#define DZ(n) ((n) / 9 - 1)

FUNCTION bool is_within(Sides sides, int x, int y, int z) {
  return (uint)x < (uint)sides.width && (uint)y < (uint)sides.height && (uint)z < (uint)sides.depth;
}
