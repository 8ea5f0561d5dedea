// For CPUs: floats that no cache could hold go straight to memory, which spares reading their lines first.
//
// STREAM  whether that pays on this device, and the output's type is `real`.

#if STREAM && defined(__x86_64__)
FUNCTION bool is_streamed(Plane out, int slices) {
  // On a Zen 3, streams to rows that are multiples of 2 KB apart take up to twice as long as plain stores.
  const bool rows_collide = LANES * REAL_SIZE == 32 && out.pitch % 2048 == 0;
  return out.pitch * out.height * slices >= 32 << 20 && ((size_t)out.data | out.pitch) % 16 == 0 &&
         !rows_collide;
}
FUNCTION void end_stream(void) { __builtin_ia32_sfence(); }
FUNCTION void stream_lanes(__global uchar* at, lanes value) {
  const union {
    lanes all;
    uint4 quarters[LANES * REAL_SIZE / 16];
  } parts = {value};
  UNROLL
  for (int k = 0; k < LANES * REAL_SIZE / 16; k++)
    __builtin_nontemporal_store(parts.quarters[k], (__global uint4*)at + k);
}
#else
FUNCTION bool is_streamed(Plane out, int slices) { return false; }
FUNCTION void end_stream(void) {}
FUNCTION void stream_lanes(__global uchar* at, lanes value) {}
#endif
