#include "support/support.hpp"

#include <fstream>

#include "common/devices.hpp"
#include "values/samples.hpp"

namespace clfilter::test {

const Context& device() {
  static const Context context = apps::open_alone(
      {.warn = [](const std::string& message) { MESSAGE("SKIPPED on a device: ", message); }});
  return context;
}

const Context& reference() {
  static const Context context({.device = "reference"});
  return context;
}

Image image_of(const Shape& shape, const Values& values) {
  REQUIRE(values.size() == shape.row_samples() * detail::all_rows(shape));
  Image image(shape);
  detail::write_row(View(image.row(0), {values.size(), 1, 1, shape.type}), 0, values.data());
  return image;
}

Values values_of(ConstView image) {
  const Image packed(image);
  Values values(packed.shape().bytes() / size_of(packed.shape().type));
  detail::read_row(ConstView(packed.row(0), {values.size(), 1, 1, packed.shape().type}), 0, values.data());
  return values;
}

bool same(ConstView a, ConstView b) {
  return a.shape() == b.shape() && apps::compare(Image(a), Image(b)).samples == 0;
}

Image run(const Pipeline& pipeline, ConstView in, const RunOptions& options) {
  Image expected = pipeline.run(reference(), in, {.type = options.type});
  try {
    const apps::Difference difference = apps::compare(pipeline.run(device(), in, options), expected);
    CHECK_MESSAGE(difference.samples == 0, to_string(in.shape()), " ", options.schedule, ": first at ",
                  difference.x, ",", difference.y);
  } catch (const Unsupported& error) {
    if (device().device().fp64) throw;
    MESSAGE("SKIPPED: ", std::string(error.what()));
  }
  return expected;
}

std::filesystem::path Folder::write(const std::string& name, std::string_view contents) const {
  std::ofstream(path() / name, std::ios::binary) << contents;
  return path() / name;
}

std::string contents_of(const std::filesystem::path& path) {
  return words(std::ifstream(path, std::ios::binary).rdbuf());
}

}  // namespace clfilter::test
