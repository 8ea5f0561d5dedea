#include <clfilter/metadata.hpp>

namespace clfilter {

Georeference Georeference::moved_to(double x, double y) const {
  Georeference moved = *this;
  // A tie point is a pixel's I, J and K, and then its X, Y and Z on the map.
  std::vector<double>& points = moved.tie_points;
  if (points.size() == 6 && pixel_scale.size() >= 2) {
    points[3] += x * pixel_scale[0];
    points[4] -= y * pixel_scale[1];
  } else {
    for (std::size_t k = 0; k + 6 <= points.size(); k += 6) points[k] -= x, points[k + 1] -= y;
  }
  for (std::size_t row = 0; row < 3 && transformation.size() == 16; ++row)
    moved.transformation[4 * row + 3] += x * transformation[4 * row] + y * transformation[4 * row + 1];
  // After two error estimates come the offsets of the line and of the sample.
  if (rational_polynomials.size() >= 4)
    moved.rational_polynomials[2] -= y, moved.rational_polynomials[3] -= x;
  return moved;
}

Metadata Metadata::stripped() const {
  Metadata rest = *this;
  rest.png_chunks = rest.profile = rest.exif = {};
  rest.resolution.reset();
  return rest;
}

}  // namespace clfilter
