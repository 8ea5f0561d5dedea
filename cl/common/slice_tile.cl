// For a group that walks along Z: a tile of TILE_ROWS x TILE_PITCH samples of one slice after another.
//
// The tile lies at the same place in each slice, so a work-item finds its samples, border and all, only once.
// It fetches those of the next slice while the group works on the last.

#define TILE_PITCH (LEFT + GROUP_X * COLS + RIGHT)
#define TILE_SAMPLES (TILE_ROWS * TILE_PITCH)
#define OWN_SAMPLES ((TILE_SAMPLES + GROUP - 1) / GROUP)

typedef struct {
  int offsets[OWN_SAMPLES];  // In bytes from the slice's start, or -1 for the border's constant.
  real values[OWN_SAMPLES];
} Fetch;

// On AMD's GPUs a real call costs registers, and scratch memory for those that it saves.
#ifdef __AMDGCN__
FUNCTION
#else
RARE
#endif
int offset_in_slice(long x, long y, long length, int height, int pitch, int border) {
  const long column = remap_sample(x, length, border), row = remap(y, height, border);
  return column < 0 || row < 0 ? -1 : (int)row * pitch + (int)column * SIZE_OF(IN_TYPE);
}

FUNCTION void find_samples(Fetch* fetch, const Source* in, long left, long top, int item) {
  UNROLL
  for (int k = 0; k < OWN_SAMPLES; k++) {
    const int at = min(k * GROUP + item, TILE_SAMPLES - 1);
    fetch->offsets[k] = offset_in_slice(left + at % TILE_PITCH, top + at / TILE_PITCH, in->length, in->height,
                                        (int)in->pitch, in->border);
  }
}

FUNCTION void fetch_slice(Fetch* fetch, const Source* in, int dz) {
  const Source slice = slice_beside(in, dz);
  UNROLL
  for (int k = 0; k < OWN_SAMPLES; k++) {
    const bool is_there = fetch->offsets[k] >= 0 && slice.height > 0;
    fetch->values[k] = is_there ? read_sample(slice.data + fetch->offsets[k], IN_TYPE) : in->outside;
  }
}

FUNCTION void put_slice(__local real* tile, const Fetch* fetch, int item) {
  UNROLL
  for (int k = 0; k < OWN_SAMPLES; k++) {
    if ((k + 1) * GROUP <= TILE_SAMPLES || k * GROUP + item < TILE_SAMPLES)
      tile[k * GROUP + item] = fetch->values[k];
  }
}

FUNCTION void read_tile_line(const __local real* from, real* line) {
  UNROLL
  for (int k = 0; k < LINE; k += QUAD) get_quad(from + k, line + k);
}
