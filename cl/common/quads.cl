// Local memory, up to four values an access.

#define QUAD SMALLER(COLS & -COLS, 4)

// Moves QUAD values to or from an aligned place in a tile.
FUNCTION void put_quad(__local real* to, const real* values) {
#if COLS > 1 && REAL_SIZE == 4
  float4 all;
  all.x = values[0], all.y = values[1], all.z = values[2], all.w = values[3];
  *(__local float4*)to = all;
#else
  UNROLL
  for (int k = 0; k < QUAD; k++) to[k] = values[k];
#endif
}

FUNCTION void get_quad(const __local real* from, real* values) {
#if COLS > 1 && REAL_SIZE == 4
  const float4 all = *(const __local float4*)from;
  values[0] = all.x, values[1] = all.y, values[2] = all.z, values[3] = all.w;
#else
  UNROLL
  for (int k = 0; k < QUAD; k++) values[k] = from[k];
#endif
}
