// Whether a pixel lies on an edge, by scikit-image's rule for Canny's method. The host compiles this file too.

// As is_set() sees them under a mask of their bits: all edges have the first, and strong ones the second too.
enum { NO_EDGE = 0, WEAK_EDGE = 1, STRONG_EDGE = 3 };

// `size` points at the size of the pixel's slope, and its neighbours' are `across` and `down` away. On an edge
// it is at least as large as on either side, along the slope's direction.
FUNCTION int edge_at(const GLOBAL lanes* size, int64 across, int64 down, lanes x_slope, lanes y_slope, lanes low, lanes high) {
  const bool is_steep = fabs(y_slope) > fabs(x_slope);
  const lanes more = is_steep ? fabs(y_slope) : fabs(x_slope), less = is_steep ? fabs(x_slope) : fabs(y_slope);
  const int64 x_step = x_slope < ALL(0) ? -across : across, y_step = y_slope < ALL(0) ? -down : down;
  const int64 straight = is_steep ? y_step : x_step, slanting = x_step + y_step;
  const bool is_highest = (size[slanting] - size[straight]) * less <= (*size - size[straight]) * more &&
                          (size[-slanting] - size[-straight]) * less <= (*size - size[-straight]) * more;
  return is_highest && *size >= low && *size > ALL(0) ? (*size >= high ? STRONG_EDGE : WEAK_EDGE) : NO_EDGE;
}
