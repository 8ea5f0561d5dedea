// Where the pixels of a map lie.

#include "values/georeference.hpp"

#include <algorithm>
#include <cmath>

#include "platform/text.hpp"

namespace clfilter {
namespace detail {
namespace {

// GeoTIFF's keys.
constexpr int model_key = 1024, raster_type_key = 1025, geographic_system_key = 2048,
              projected_system_key = 3072, projection_key = 3075, first_vertical_key = 4096;
constexpr int geographic_model = 2, pixel_is_point = 2, user_defined = 32767;

/// The keys whose value is one number. After a header, each is its own number, the tag that holds its value
/// or 0, a count, and the value or its place in that tag.
std::map<int, double> numeric_keys(const Georeference& geo) {
  constexpr int doubles_tag = 34736;
  std::map<int, double> values;
  for (std::size_t at = 4; at + 4 <= geo.keys.size(); at += 4) {
    const std::size_t value = geo.keys[at + 3];
    if (geo.keys[at + 1] == 0) values[geo.keys[at]] = static_cast<double>(value);
    if (geo.keys[at + 1] == doubles_tag && value < geo.double_parameters.size())
      values[geo.keys[at]] = geo.double_parameters[value];
  }
  return values;
}

/// How far the point that the tags place lies from its pixel's corner.
double inset_of(const Georeference& geo) {
  return numeric_keys(geo)[raster_type_key] == pixel_is_point ? 0.5 : 0;
}

/// EPSG's number at the end of a system's text, or 0.
int code_in_text(const std::string& text) {
  const std::size_t digits = text.find_first_of("0123456789", text.rfind("\"EPSG\""));
  const std::size_t end = text.find_first_not_of("0123456789", digits);
  const bool is_last = end != std::string::npos && std::count(&text[end], &text.back() + 1, ']') == 2;
  return is_last ? to_number<int>(std::string_view(text).substr(digits, end - digits)).value_or(0) : 0;
}

/// EPSG's number for the coordinate system, or 0.
int system_of(const Georeference& geo) {
  if (const int code = code_in_text(geo.well_known_text); code != 0) return code;
  std::map<int, double> keys = numeric_keys(geo);
  // A projection without a number still names the geographic system that it starts from.
  const bool is_geographic =
      keys.contains(model_key) ? keys[model_key] == geographic_model : !keys.contains(projected_system_key);
  const double code = keys[is_geographic ? geographic_system_key : projected_system_key];
  return code > 0 && code < user_defined ? static_cast<int>(code) : 0;
}

bool has_system_in_keys(const Georeference& geo) {
  const std::map<int, double> keys = numeric_keys(geo);
  return keys.contains(geographic_system_key) || keys.contains(projected_system_key);
}

/// For two systems that GeoTIFF's keys spell out.
std::string difference_in_keys(const Georeference& first, const Georeference& second) {
  const std::map<int, double> others = numeric_keys(second);
  for (const auto& [key, value] : numeric_keys(first)) {
    if (key == raster_type_key || key >= first_vertical_key || !others.contains(key)) continue;
    const double other = others.at(key);
    if (value != user_defined && other != user_defined && std::abs(value - other) > 1e-9 * std::abs(value))
      return cat("their coordinate systems differ: GeoTIFF's key ", key, " is ", value, " and ", other);
  }
  // A projection for which GeoTIFF has no keys is described in the text alone.
  const bool is_in_keys = others.contains(projection_key) && numeric_keys(first).contains(projection_key);
  return is_in_keys || first.text_parameters == second.text_parameters
             ? ""
             : "their coordinate systems have no EPSG code, and are described differently";
}

std::string difference_in_system(const Georeference& first, const Georeference& second) {
  const auto has_system = [](const Georeference& geo) {
    return !geo.well_known_text.empty() || has_system_in_keys(geo);
  };
  if (!has_system(first) || !has_system(second)) return "";
  if (const int a = system_of(first), b = system_of(second); a != 0 || b != 0) {
    const auto name_of = [](int code) { return code != 0 ? cat("EPSG:", code) : "one without an EPSG code"; };
    return a == b ? "" : cat("their coordinate systems are ", name_of(a), " and ", name_of(b));
  }
  if (has_system_in_keys(first) && has_system_in_keys(second)) return difference_in_keys(first, second);
  return first.well_known_text == second.well_known_text
             ? ""
             : "their coordinate systems have no EPSG code, and are described differently";
}

std::string pair_as_text(double first, const char* between, double second) {
  return cat(with_digits(first, 12), between, with_digits(second, 12));
}

/// Moves control points and polynomials to the pixels of another image. False if polynomials cannot say that.
bool move_control_points(Georeference& geo, const PixelMap& from_source) {
  const double inset = inset_of(geo);
  std::vector<double>& points = geo.tie_points;
  for (std::size_t k = 0; !geo.transform() && k + 6 <= points.size(); k += 6) {
    const auto [x, y, z] = from_source({points[k] + inset, points[k + 1] + inset, 0});
    points[k] = x - inset;
    points[k + 1] = y - inset;
  }
  // After two error estimates come five offsets and five scales. The first two of each are those of the line
  // and of the sample, which count from the middle of a pixel.
  std::vector<double>& numbers = geo.rational_polynomials;
  if (numbers.size() < 12) return true;
  const auto [x, y, z] = from_source({numbers[3] + 0.5, numbers[2] + 0.5, 0});
  numbers[2] = y - 0.5;
  numbers[3] = x - 0.5;
  numbers[7] *= from_source.rows[1][1];
  numbers[8] *= from_source.rows[0][0];
  return from_source.is_diagonal();
}

}  // namespace

std::optional<Georeference> georeference_under(const Georeference& geo, const PixelMap& to_source) {
  const auto [across_x, down_x, deep_x, left] = to_source.rows[0];
  const auto [across_y, down_y, deep_y, top] = to_source.rows[1];
  if (deep_x != 0 || deep_y != 0) return std::nullopt;
  if (across_x == 1 && down_x == 0 && across_y == 0 && down_y == 1) return geo.moved_to(left, top);
  const std::optional<PixelMap> from_source = to_source.inverse();
  Georeference moved = geo;
  if (!from_source || !move_control_points(moved, *from_source)) return std::nullopt;
  if (const auto old = geo.transform()) {
    Georeference::Transform both{};
    for (const std::size_t k : {0, 3}) {
      both[k] = (*old)[k] + (*old)[k + 1] * left + (*old)[k + 2] * top;
      both[k + 1] = (*old)[k + 1] * across_x + (*old)[k + 2] * across_y;
      both[k + 2] = (*old)[k + 1] * down_x + (*old)[k + 2] * down_y;
    }
    moved.set_transform(both);
  }
  return moved;
}

std::optional<double> metres_in_unit_of(const Georeference& geo) {
  constexpr int linear_unit_key = 3076;
  const std::map<double, double> metres_by_code{{9001, 1}, {9002, 0.3048}, {9003, 1200.0 / 3937}};
  std::map<int, double> keys = numeric_keys(geo);
  if (keys[model_key] == geographic_model) return std::nullopt;
  if (metres_by_code.contains(keys[linear_unit_key])) return metres_by_code.at(keys[linear_unit_key]);
  // Writers may leave out a unit that follows from the system's number. UTM's zones on WGS 84 are in metres.
  const int zones = system_of(geo) / 100;
  return zones == 326 || zones == 327 ? std::optional(1.0) : std::nullopt;
}

}  // namespace detail

std::optional<Georeference::Transform> Georeference::transform() const {
  Transform found{};
  // A tie point is a pixel's I, J and K, and then its X, Y and Z on the map.
  if (const auto& point = tie_points; point.size() >= 6 && pixel_scale.size() >= 2) {
    found = {point[3] - point[0] * pixel_scale[0],
             pixel_scale[0],
             0,
             point[4] + point[1] * pixel_scale[1],
             0,
             -pixel_scale[1]};
  } else if (const auto& matrix = transformation; matrix.size() == 16) {
    found = {matrix[3], matrix[0], matrix[1], matrix[7], matrix[4], matrix[5]};
  } else {
    return std::nullopt;
  }
  const double inset = detail::inset_of(*this);
  for (const std::size_t axis : {0, 3}) found[axis] -= inset * (found[axis + 1] + found[axis + 2]);
  return found;
}

void Georeference::set_transform(const Transform& transform) {
  const double inset = detail::inset_of(*this);
  const auto [x, across_x, down_x, y, across_y, down_y] = transform;
  const double left = x + inset * (across_x + down_x);
  const double top = y + inset * (across_y + down_y);
  pixel_scale = tie_points = transformation = {};
  if (down_x == 0 && across_y == 0 && down_y < 0) {
    pixel_scale = {across_x, -down_y, 0};
    tie_points = {0, 0, 0, left, top, 0};
  } else {
    transformation = {across_x, down_x, 0, left, across_y, down_y, 0, top, 0, 0, 0, 0, 0, 0, 0, 1};
  }
}

Georeference Georeference::moved_to(double x, double y) const {
  Georeference moved = *this;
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

std::string Georeference::difference_from(const Georeference& other, std::size_t width,
                                          std::size_t height) const {
  using namespace detail;
  if (std::string systems = difference_in_system(*this, other); !systems.empty()) return systems;
  const std::optional<Transform> a = transform();
  const std::optional<Transform> b = other.transform();
  if (!a || !b) {
    const auto has_place = [](const Georeference& geo) {
      return !geo.tie_points.empty() || !geo.transformation.empty() || !geo.rational_polynomials.empty();
    };
    const bool are_alike =
        !a && !b && tie_points == other.tie_points && rational_polynomials == other.rational_polynomials;
    return are_alike || !has_place(*this) || !has_place(other) ? ""
                                                               : "their control points or polynomials differ";
  }
  // Programs round positions differently, so a hundredth of a pixel anywhere in the image is allowed.
  const double allowed = std::min(std::hypot((*a)[1], (*a)[4]), std::hypot((*a)[2], (*a)[5])) / 100;
  const auto drift = [&](std::size_t k) { return std::hypot((*a)[k] - (*b)[k], (*a)[k + 3] - (*b)[k + 3]); };
  if (drift(1) * static_cast<double>(width) + drift(2) * static_cast<double>(height) > allowed) {
    if ((*a)[1] == (*b)[1] && (*a)[5] == (*b)[5]) return "they are turned against each other";
    return cat("their pixels are ", pair_as_text((*a)[1], " x ", -(*a)[5]), " and ",
               pair_as_text((*b)[1], " x ", -(*b)[5]));
  }
  if (drift(0) <= allowed) return "";
  return cat("their corners lie ", with_digits(drift(0), 6), " apart, at ",
             pair_as_text((*a)[0], ", ", (*a)[3]), " and at ", pair_as_text((*b)[0], ", ", (*b)[3]));
}

}  // namespace clfilter
