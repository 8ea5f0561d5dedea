// Comes after .cl files that the host compiles.

#undef FUNCTION
#undef UNROLL
#undef BY_SIZE
#undef ALL
#undef EXACTLY
#undef ROUNDER
#undef AS_LANES
#undef AS_INTEGERS
#undef integers
#undef INTEGER_FUNCTION
#undef GLOBAL
