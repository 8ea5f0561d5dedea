#if LANES > 1
// Lane j of vector k becomes lane k of vector j.
FUNCTION void transpose(lanes* square) {
  UNROLL
  for (int size = 1; size < LANES; size *= 2) {
    lanes dealt[LANES];
    FOR_EACH (k, LANES / 2) {
      dealt[k] = (lanes)(square[2 * k].even, square[2 * k + 1].even);
      dealt[k + LANES / 2] = (lanes)(square[2 * k].odd, square[2 * k + 1].odd);
    }
    FOR_EACH (k, LANES) square[k] = dealt[k];
  }
}
#endif
