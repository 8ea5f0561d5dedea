// One result of a warp: the spline through an image's samples, at a position. The host compiles this file
// too.
//
// READ_TAP(at)  the sample at an address.
// HAS_FLOATS    whether a sample may be NaN or infinite. Under a weight of 0 it must then be left out.

typedef struct Warp {
  // For each axis of the input: the position of the output plane's first pixel, and what a step along each of
  // the output's axes adds to it. They have `spare_bits` more bits of fraction than a position.
  // Mesa miscounts the size of an argument that holds an array of arrays.
  int64 start[3], steps[3 * 3];
  int64 whole[3];                     // The input's size.
  int64 held_first[3], held_last[3];  // The part of it that its plane holds.
  int64 pitches[3];                   // In bytes.
  int spare_bits, border, beyond, unused;
} Warp;

INTEGER_FUNCTION int64 position_in_input(const Warp* warp, int axis, int64 x, int64 y, int64 z) {
  const int64* steps = &warp->steps[3 * axis];
  return (warp->start[axis] + y * steps[1] + z * steps[2] + x * steps[0]) >> warp->spare_bits;
}

// Where images hold the positions, they count from the warp's start.
FUNCTION int64 position_of_number(const Warp* warp, int axis, lanes number) {
  return fabs(number) < ALL(0x1p29f)
             ? (warp->start[axis] >> warp->spare_bits) + (int64)nearest_whole(number * ALL(0x1p32f))
             : NOWHERE;
}

// Finds the byte offset and the weight of each tap along an axis. A tap on the border's constant gets the
// weight 0. It gives the weight of those taps together, or 1 if there are no others.
FUNCTION lanes find_taps(const Warp* warp, int axis, int64 position, int order, int64* offsets,
                         lanes* weights) {
  const int64 size = warp->whole[axis], held = warp->held_first[axis], pitch = warp->pitches[axis];
  position = placed(position, size, warp->beyond);
  const int64 first = first_tap(position, order);
  spline_weights(position, order, weights);
  lanes outside = ALL(0), inside = ALL(0);
  UNROLL
  for (int k = 0; k <= order; k++) {
    const int64 index = position == NOWHERE ? -1 : remap(first + k, size, warp->border);
    offsets[k] =
        index < 0 ? (first + k < 0 ? 0 : (warp->held_last[axis] - held) * pitch) : (index - held) * pitch;
    outside += index < 0 ? weights[k] : ALL(0);
    weights[k] = index < 0 ? ALL(0) : weights[k];
    inside += weights[k];
  }
  return inside > ALL(0) ? outside : ALL(1);
}

FUNCTION lanes with_tap(lanes total, lanes weight, lanes value) {
  return HAS_FLOATS && weight == ALL(0) ? total : fma(weight, value, total);
}

FUNCTION lanes sum_in_slice(const GLOBAL unsigned char* slice, int order, const int64* across,
                            const int64* down, const lanes* across_weights, const lanes* down_weights,
                            lanes origin) {
  lanes total = ALL(0);
  UNROLL
  for (int j = 0; j <= order; j++) {
    lanes row = ALL(0);
    UNROLL
    for (int i = 0; i <= order; i++)
      row = with_tap(row, across_weights[i], READ_TAP(slice + down[j] + across[i]) - origin);
    total = with_tap(total, down_weights[j], row);
  }
  return total;
}

// The usual case: all taps are inside the image, and so at fixed distances from the first.
INTEGER_FUNCTION bool is_inner_pixel(const Warp* warp, const int64* positions, int order, int axes) {
  // An even order's taps can all be inside while the position is not.
  const int margin = order % 2 == 0 ? 1 : 0;
  bool is_inside = true;
  UNROLL
  for (int axis = 0; axis < axes; axis++) {
    const int first = (int)first_tap(positions[axis], order);
    is_inside &= (first >= margin) & (first < (int)warp->whole[axis] - order - margin);
  }
  return is_inside;
}

// It gives false if a result is NaN, which may have come from under a weight of 0.
FUNCTION bool warp_inner_pixel(const Warp* warp, const GLOBAL unsigned char* image, const int64* positions,
                               int order, int axes, int channels, int sample_size, lanes* results) {
  const int step = channels * sample_size;
  bool is_right = true;
  int64 offset = 0;
  lanes weights[3][6];
  UNROLL
  for (int axis = 0; axis < axes; axis++) {
    const int first = (int)first_tap(positions[axis], order);
    offset += (first - (int)warp->held_first[axis]) * (axis == 0 ? step : warp->pitches[axis]);
    spline_weights(positions[axis], order, weights[axis]);
  }
  const int64 down = axes > 1 ? warp->pitches[1] : 0, deep = axes > 2 ? warp->pitches[2] : 0;
  image += offset;
  UNROLL
  for (int c = 0; c < channels; c++, image += sample_size) {
    const lanes origin = results[c] = READ_TAP(image + order / 2 * (step + down + deep));
    if (order == 0) continue;
    lanes total = ALL(0);
    UNROLL
    for (int k = 0; k <= (axes > 2 ? order : 0); k++) {
      lanes slice = ALL(0);
      UNROLL
      for (int j = 0; j <= (axes > 1 ? order : 0); j++) {
        const GLOBAL unsigned char* taps = image + k * deep + j * down;
        lanes row = ALL(0);
        UNROLL
        for (int i = 0; i <= order; i++)
          row = fma(weights[0][i], READ_TAP(taps + (int64)i * step) - origin, row);
        slice = axes > 1 ? fma(weights[1][j], row, slice) : row;
      }
      total = axes > 2 ? fma(weights[2][k], slice, total) : slice;
    }
    results[c] = origin + total;
    is_right &= !HAS_FLOATS || results[c] == results[c];
  }
  return is_right;
}

// `image` is the first sample of the plane's frame, or with 2 axes of the result's own slice.
FUNCTION void warp_pixel(const Warp* warp, const GLOBAL unsigned char* image, const int64* positions,
                         int order, int axes, int channels, int sample_size, lanes outside, lanes* results) {
  if (is_inner_pixel(warp, positions, order, axes) &&
      warp_inner_pixel(warp, image, positions, order, axes, channels, sample_size, results))
    return;
  int64 offsets[3][6];
  lanes weights[3][6], outer = ALL(0);
  UNROLL
  for (int k = 0; k <= order; k++) offsets[1][k] = 0, weights[1][k] = ALL(k == 0 ? 1 : 0);
  bool is_outside = false;
  UNROLL
  for (int axis = 0; axis < axes; axis++) {
    const lanes part = find_taps(warp, axis, positions[axis], order, offsets[axis], weights[axis]);
    is_outside = is_outside || part == ALL(1);
    outer = fma(ALL(1) - outer, part, outer);
  }
  const int middle = order / 2;
  const int64 nearest = offsets[0][middle] + offsets[1][middle] + (axes == 3 ? offsets[2][middle] : 0);
  UNROLL
  for (int c = 0; c < channels; c++, image += sample_size) {
    results[c] = is_outside ? outside : READ_TAP(image + nearest);
    if (order == 0 || is_outside) continue;
    const lanes origin = HAS_FLOATS ? as_origin(results[c]) : results[c];
    lanes total = ALL(0);
    UNROLL
    for (int k = 0; k <= (axes == 3 ? order : 0); k++) {
      const lanes slice = sum_in_slice(image + (axes == 3 ? offsets[2][k] : 0), order, offsets[0], offsets[1],
                                       weights[0], weights[1], origin);
      total = axes == 3 ? with_tap(total, weights[2][k], slice) : slice;
    }
    results[c] = origin + (outer > ALL(0) ? fma(outer, outside - origin, total) : total);
  }
}
