#include <clfilter/array.hpp>
#include <clfilter/axes.hpp>
#include <clfilter/error.hpp>

#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter {
namespace detail {
namespace {

std::string sizes_as_text(std::span<const std::size_t> sizes) {
  std::string text;
  for (const std::size_t size : sizes) text += cat(text.empty() ? "" : ", ", size);
  return cat("(", text, ")");
}

std::string usual_axes(std::span<const std::size_t> sizes) {
  if (sizes.size() == 1) return "X";
  if (sizes.size() == 2) return "YX";
  if (sizes.size() == 3 && sizes[2] <= 4) return "YXC";
  if (sizes.empty() || sizes.size() > 5)
    throw InvalidArgument(cat("an array has 1 to 5 axes, but its shape is ", sizes_as_text(sizes)));
  const char* example = std::array{"ZYX", "CZYX", "TZCYX"}.at(sizes.size() - 3);
  throw InvalidArgument(
      Message(cat("an array of ", sizes_as_text(sizes),
                  " is not N, H x W or H x W x C with 1 to 4 channels; name its axes, as in "))
      << Mention{"axes", example} << " (X, Y and Z are filtered; C for channels and T for time are not)");
}

}  // namespace
}  // namespace detail

std::string axes_for(std::span<const std::size_t> sizes, std::string_view given) {
  using namespace detail;
  if (given.empty()) return usual_axes(sizes);
  std::string axes = upper_case(given);
  const auto refuse = [&](const std::string& cause) {
    throw InvalidArgument(Message() << Mention{"axes"} << cat(": ", in_quotes(given), " ", cause));
  };
  if (axes.find_first_not_of("XYZCT") != std::string::npos)
    refuse("has a letter other than X, Y, Z, C and T");
  for (const char letter : axes) {
    if (std::ranges::count(axes, letter) > 1) refuse(cat("has ", letter, " twice"));
  }
  if (axes.size() != sizes.size())
    refuse(cat("names ", axes.size(), axes.size() == 1 ? " axis" : " axes", ", but the array of ",
               sizes_as_text(sizes), " has ", sizes.size()));
  if (axes.find('X') == std::string::npos) refuse("has no X");
  return axes;
}

Shape shape_for(std::span<const std::size_t> sizes, std::string_view axes, SampleType type) {
  return ArrayLayout::contiguous(type, sizes, axes_for(sizes, axes)).shape();
}

std::string axes_of(const Shape& shape, const Metadata& metadata) {
  const std::string& named = metadata.axis_letters;
  std::string needed;
  std::string usual;
  for (const char axis : std::string_view("TZYXC")) {
    const bool is_needed = size_along(shape, axis) > 1 || axis == 'X';
    const bool is_usual = (axis == 'Y' && metadata.axes != 1) || (axis == 'Z' && shape.is_volume()) ||
                          (axis == 'C' && metadata.axes == 3 && named.empty());
    if (is_needed) needed += axis;
    if (is_needed || is_usual) usual += axis;
  }
  if (named.empty() || needed.find_first_not_of(named) != std::string::npos)
    return usual == "XC" ? "YXC" : usual;
  return axes_for(std::vector<std::size_t>(named.size(), 1), named);
}

std::size_t size_along(const Shape& shape, char axis) {
  const std::array sizes{shape.width, shape.height, shape.depth, static_cast<std::size_t>(shape.channels),
                         shape.frames};
  const std::size_t place = std::string_view("XYZCT").find(axis);
  if (place >= sizes.size()) throw InvalidArgument("an axis is X, Y, Z, C or T");
  return sizes[place];
}

}  // namespace clfilter
