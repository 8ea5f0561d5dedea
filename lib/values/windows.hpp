// The limits of windows, and arithmetic on their sizes and anchors.
#pragma once

#include <clfilter/kernel.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

namespace clfilter::detail {

constexpr int most_side = 65535;
constexpr int most_dense_side = 4097;

constexpr std::int64_t area_of(Window window) {
  return std::int64_t{window.width} * window.height * window.depth;
}
constexpr int longest_side(Window window) { return std::max({window.width, window.height, window.depth}); }
/// Whether it reaches along one axis at most.
constexpr bool is_line(Window window) { return area_of(window) == longest_side(window); }

/// As in "7x3" or "5x5x3".
std::string size_as_text(Window window);

/// Reads "N" too. The sides are not checked.
std::optional<Window> to_window(std::string_view text);

void require_valid(Window window);
/// For a window that is more than a product of lines.
void require_dense(Window window);
void require_inside(Anchor anchor, Window window);

// The anchors that these give have a z only if the window has a depth.
Anchor middle_of(Window window);
/// `wanted`, with the z of `old` if it has none. Throws if it is outside the window.
Anchor moved_anchor(Anchor old, Anchor wanted, Window window);
/// Where an anchor is when its window is turned by 180 degrees.
Anchor opposite(Anchor anchor, Window window);

}  // namespace clfilter::detail
