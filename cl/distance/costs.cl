// COST_SIZE  4 or 8: the bytes of a cost.

#if COST_SIZE == 8
typedef ulong Cost;
#else
typedef uint Cost;
#endif
#define COST_FUNCTION FUNCTION

// For WANTED, as in primitives/objects/distance.hpp.
enum { DISTANCES, NEAREST_PIXELS, NEAREST_LABELS };
