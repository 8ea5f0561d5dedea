// Whether a pixel lies on an edge, by scikit-image's rule for Canny's method. The host compiles this file
// too.

// Sobel's, from the rows above, at and below a pixel, each of which has the samples to its left, at it and to
// its right.
FUNCTION void find_slopes(const lanes* above, const lanes* own, const lanes* below, lanes* x_slope,
                          lanes* y_slope, lanes* size) {
  *x_slope = fma(own[2] - own[0], ALL(2), (above[2] - above[0]) + (below[2] - below[0]));
  *y_slope = fma(below[1] - above[1], ALL(2), (below[0] - above[0]) + (below[2] - above[2]));
  *size = square_root(fma(*x_slope, *x_slope, *y_slope * *y_slope));
}

// As is_set() sees them under a mask of their bits: all edges have the first, and strong ones the second too.
enum { NO_EDGE = 0, WEAK_EDGE = 1, STRONG_EDGE = 3 };

// `size` points at the size of the pixel's slope, in a list whose rows are `down` apart. On an edge
// it is at least as large as on either side, along the slope's direction.
FUNCTION int edge_at(const GLOBAL lanes* size, int64 down, lanes x_slope, lanes y_slope, lanes low,
                     lanes high) {
  const bool is_steep = fabs(y_slope) > fabs(x_slope);
  const lanes more = is_steep ? fabs(y_slope) : fabs(x_slope),
              less = is_steep ? fabs(x_slope) : fabs(y_slope);
  const int64 x_step = x_slope < ALL(0) ? -1 : 1, y_step = y_slope < ALL(0) ? -down : down;
  const int64 straight = is_steep ? y_step : x_step, slanting = x_step + y_step;
  const bool is_highest = (size[slanting] - size[straight]) * less <= (*size - size[straight]) * more &&
                          (size[-slanting] - size[-straight]) * less <= (*size - size[-straight]) * more;
  return is_highest && *size >= low && *size > ALL(0) ? (*size >= high ? STRONG_EDGE : WEAK_EDGE) : NO_EDGE;
}
