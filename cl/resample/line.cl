// Resampling along one axis, by a table that the host has made (primitives/line_resampling.hpp).

// For one result: `count` neighbouring samples from `first` on, of which the one at `origin` weighs most.
// Without any it is the border's constant.
typedef struct {
  int first, count, origin;
} LineTaps;

typedef struct {
  int size;        // Of the whole input, along the axis.
  int held_first;  // Where its plane starts.
  int border;
  int most_taps;  // From the weights of a result to those of the next.
} Line;
HAS_SIZE(Line, 16);

// In the plane, or -1 for the border's constant.
FUNCTION int place_of_tap(Line line, int index) {
  if ((uint)index < (uint)line.size) return index - line.held_first;
  const int place = (int)remap(index, line.size, line.border);
  return place < 0 ? -1 : place - line.held_first;
}
