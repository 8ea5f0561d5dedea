#pragma once

#include <clfilter/clfilter.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "common/samples.hpp"
#include "common/table.hpp"
#include "platform/system.hpp"

namespace clfilter::test {

using apps::random_image;
using apps::random_kernel;
using apps::words;
using enum SampleType;
using Values = std::vector<double>;

/// The device under test: CLFILTER_DEVICE, else the best. It is a static, and so is alive at exit.
const Context& device();
const Context& reference();

Image image_of(const Shape& shape, const Values& values);
inline Image row_of(SampleType type, const Values& values) {
  return image_of({values.size(), 1, 1, type}, values);
}
inline Image flat_image(const Shape& shape, double value) {
  return image_of(shape, Values(shape.bytes() / size_of(shape.type), value));
}
Values values_of(ConstView image);
bool same(ConstView a, ConstView b);

/// Runs on the device and on the reference, checks that the bytes are the same, and gives them.
Image run(const Pipeline& pipeline, ConstView in, const RunOptions& options = {});
inline Values result(const Pipeline& pipeline, ConstView in, const RunOptions& options = {}) {
  return values_of(run(pipeline, in, options));
}

/// What `action` throws, which must be an `Expected`.
template <class Expected = InvalidArgument, class Action>
std::string message_of(Action&& action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  return "nothing was thrown";
}

/// For CHECK(message == Has{"part"}).
struct Has {
  friend bool operator==(const std::string& text, const Has& has) {
    return text.find(has.part) != std::string::npos;
  }
  friend std::ostream& operator<<(std::ostream& out, const Has& has) {
    return out << "..." << has.part << "...";
  }
  std::string part;
};

/// A new folder, removed with all that it holds.
class Folder : public apps::TemporaryFolder {
 public:
  std::filesystem::path operator/(const std::string& name) const { return path() / name; }
  std::filesystem::path write(const std::string& name, std::string_view contents) const;
};

std::string contents_of(const std::filesystem::path& path);

}  // namespace clfilter::test
