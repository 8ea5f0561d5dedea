// How a result stands against another, as the keys of a report. docs/same-bytes.md gives them.
#pragma once

#include "common/arguments.hpp"
#include "common/json.hpp"
#include "common/samples.hpp"

namespace clfilter::apps {

/// What a case should give, and the device or the file that has given it.
struct Expected {
  Image image;
  std::string from;
};

/// From --ulps and --tolerance.
Tolerance tolerance_in(const Arguments& arguments);

/// The status "same", "close" or "differs", the hash, and all about a difference.
Json findings_of(const Image& got, const Expected& expected, const Tolerance& tolerance);
/// Of a result that is not the same.
std::string describe_result(const Json& result);
/// Whether its status is "differs" or "failed".
bool is_fault(const Json& result);

/// Where in an image some samples lie, as rows of text in which '#' marks them.
class SampleMap {
 public:
  explicit SampleMap(const Shape& shape);

  void mark(std::size_t sample);
  const std::vector<std::string>& rows() const { return rows_; }

 private:
  Shape shape_;
  std::vector<std::string> rows_;
};

/// An image within a report, with its samples in base 64.
Json as_json(const Image& image);
/// Nothing if it is damaged.
std::optional<Image> image_in(const Json& json);

/// The results of one case, on several devices.
struct Rival {
  Json* result;
  std::string device;
  std::optional<Image> image;  ///< Without it, only the result's hash is compared.
};
/// Holds each that has not failed against `expected`, or else against the one that most of the others are
/// close to.
void judge(std::span<Rival> rivals, const std::optional<Expected>& expected, const Tolerance& tolerance);

}  // namespace clfilter::apps
