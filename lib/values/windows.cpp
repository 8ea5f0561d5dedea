#include "values/windows.hpp"

#include <clfilter/error.hpp>

#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

Anchor anchor_in(Window window, int x, int y, int z) {
  return {x, y, window.depth > 1 ? std::optional(z) : std::nullopt};
}

}  // namespace

std::string size_as_text(Window window) {
  return cat(window.width, "x", window.height, window.depth != 1 ? cat("x", window.depth) : "");
}

std::optional<Window> to_window(std::string_view text) {
  std::vector<int> sides;
  for (const std::string_view part : split(text, 'x')) {
    const std::optional<int> side = to_number<int>(part);
    if (!side || sides.size() == 3) return std::nullopt;
    sides.push_back(*side);
  }
  return sides.size() == 1 ? Window(sides[0]) : Window(sides[0], sides[1], sides.size() == 3 ? sides[2] : 1);
}

void require_valid(Window window) {
  if (std::min({window.width, window.height, window.depth}) < 1 || longest_side(window) > most_side)
    throw InvalidArgument(
        cat("a window of ", size_as_text(window), " is not allowed; a side is 1 to ", most_side));
}

void require_dense(Window window) {
  require_valid(window);
  if (is_line(window)) return;
  if (longest_side(window) > most_dense_side || area_of(window) > area_of(Window(most_dense_side))) {
    throw InvalidArgument(
        cat("a window of ", size_as_text(window), " is not allowed here; a side is 1 to ", most_dense_side,
            window.depth > 1 ? " and there are at most 4097^2 pixels" : "",
            ", and more only for a single row or column, a box, a Gaussian or an erosion's rectangle"));
  }
}

void require_inside(Anchor anchor, Window window) {
  const int z = anchor.z.value_or(0);
  if (std::min({anchor.x, anchor.y, z}) >= 0 && anchor.x < window.width && anchor.y < window.height &&
      z < window.depth)
    return;
  throw InvalidArgument(cat("the anchor ", anchor.x, ",", anchor.y, anchor.z ? cat(",", z) : "",
                            " lies outside the ", size_as_text(window), " window; X is 0 to ",
                            window.width - 1, " and Y is 0 to ", window.height - 1,
                            anchor.z ? cat(", and Z 0 to ", window.depth - 1) : ""));
}

Anchor middle_of(Window window) {
  return anchor_in(window, window.width / 2, window.height / 2, window.depth / 2);
}

Anchor moved_anchor(Anchor old, Anchor wanted, Window window) {
  require_inside(wanted, window);
  return anchor_in(window, wanted.x, wanted.y, wanted.z.value_or(old.z.value_or(0)));
}

Anchor opposite(Anchor anchor, Window window) {
  return anchor_in(window, window.width - 1 - anchor.x, window.height - 1 - anchor.y,
                   window.depth - 1 - anchor.z.value_or(0));
}

}  // namespace clfilter::detail
