// How a filter reaches its window. The samples wait as `real`, with the border written out around them: in a
// tile (TILED), or in a padded copy of the image, which serves windows of any size.
//
// INPUTS           how many images the filter reads.
// WINDOW_ROWS      for a tile: each row of the window, with a bit for each pixel that takes part.
// CENTRE_X, ...    for a tile: the place in the window of the pixel that is filtered.
// ADDS_CHANNELS    whether the result has more channels than the image.
// IS_TURNED        whether the planes and the window have X and Y swapped. The filter does not see that.
// PARAMETER_NAMES  those of a user's filter. Ours have four numbers.

#if !TILED
#define TAP_SPACE __global
typedef long distance_in_samples;
#else
typedef int distance_in_samples;
TABLE int window_rows[] = WINDOW_ROWS;
#if ON_CPU
#define TAP_SPACE
#else
#define TAP_SPACE __local
#endif
#endif

typedef struct {
  long first[3], whole[3];  // Where the planes start in the whole result, and its size.
  int centre[3], size[3];   // Of the window.
  int channels;             // Of the image. Where they are more than CHANNELS, each is a frame here.
  int row_words;            // Of the mask.
  int lookup_size;
  int unseen_channels;  // Those that are only there because the result has more.
} Geometry;
HAS_SIZE(Geometry, 88);

typedef struct {
  const TAP_SPACE real* centre[INPUTS];
  distance_in_samples row, slice, channel;  // From one to the next.
  const __global uint* mask;                // Without a tile, what WINDOW_ROWS has with one.
  Geometry geometry;
  long x;  // In samples.
  int y, z;
  uint frame;
  const __global real* numbers;  // For lookup().
} Taps;

// Under KEEPS_ALPHA, the colour of each pixel whose alpha is 0. A tap gives the centre's in its place.
#define HIDDEN_COLOUR (-0x1.abcdeep126f)

#ifndef PARAMETER_NAMES
#define PARAMETER_NAMES first, second, third, fourth
#endif

typedef struct {
  real PARAMETER_NAMES;
  Taps clfilter_taps;
} Window;

typedef struct {
  real at[PARAMETER_COUNT];
} ParameterValues;

FUNCTION int axis_of_planes(int axis) { return IS_TURNED && axis < 2 ? 1 - axis : axis; }

FUNCTION int centre_along(const Window* w, int seen_axis) {
  const int axis = axis_of_planes(seen_axis);
#if TILED
  return axis == 0 ? CENTRE_X : axis == 1 ? CENTRE_Y : CENTRE_Z;
#else
  return w->clfilter_taps.geometry.centre[axis];
#endif
}

FUNCTION int size_along(const Window* w, int seen_axis) {
  const int axis = axis_of_planes(seen_axis);
#if TILED
  return axis == 0 ? WIDTH : axis == 1 ? HEIGHT : DEPTH;
#else
  return w->clfilter_taps.geometry.size[axis];
#endif
}

FUNCTION int all_channels(const Window* w) {
  return CHANNELS_APART ? w->clfilter_taps.geometry.channels : CHANNELS;
}

FUNCTION bool covers(const Window* w, int dx, int dy, int dz) {
  const uint i = (uint)dx + centre_along(w, 0), j = (uint)dy + centre_along(w, 1),
             k = (uint)dz + centre_along(w, 2);
  if (i >= size_along(w, 0) || j >= size_along(w, 1) || k >= size_along(w, 2)) return false;
  if (IS_RECTANGLE) return true;
  const uint column = IS_TURNED ? j : i, row = IS_TURNED ? i : k * size_along(w, 1) + j;
#if TILED
  return (window_rows[row] >> column & 1) != 0;
#else
  return (w->clfilter_taps.mask[row * w->clfilter_taps.geometry.row_words + column / 32] >> column % 32 &
          1) != 0;
#endif
}

// `dc` channels beside the one that is filtered.
FUNCTION lanes tap_beside(const Window* w, int input, int dx, int dy, int dz, int dc) {
  if ((uint)input >= INPUTS || !covers(w, dx, dy, dz)) return ALL(NAN);
  const Taps* taps = &w->clfilter_taps;
  const int across = IS_TURNED ? dy : dx, down = IS_TURNED ? dx : dy;
  const TAP_SPACE real* centre = taps->centre[input] + dc * taps->channel;
  const lanes value =
      *(const TAP_SPACE loose_lanes*)(centre + (dz * taps->slice + down * taps->row + across * CHANNELS));
  if (!KEEPS_ALPHA) return value;
  return value == ALL(HIDDEN_COLOUR) ? *(const TAP_SPACE loose_lanes*)centre : value;
}

FUNCTION long position_along(const Window* w, int axis) {
  const Taps* taps = &w->clfilter_taps;
  const Geometry* geometry = &taps->geometry;
  const long place = axis == 2 ? taps->z : axis_of_planes(axis) == 0 ? taps->x / CHANNELS : taps->y;
  const long position = geometry->first[axis] + place;
  return position < geometry->whole[axis] ? position : position % geometry->whole[axis];
}
