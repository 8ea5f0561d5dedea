#include <clfilter/error.hpp>
#include <clfilter/footprint.hpp>

#include "values/samples.hpp"
#include "values/text.hpp"

namespace clfilter {
namespace {

using Chord = Footprint::Chord;

std::vector<Chord> chords_of(Window size) {
  detail::require_valid(size);
  std::vector<Chord> chords(size.height);
  for (int y = 0; y < size.height; ++y) chords[y] = {0, y, size.width};
  return chords;
}

std::vector<Chord> chords_of(const Kernel& kernel) {
  detail::require_dense(kernel.size());
  std::vector<Chord> chords;
  for (int y = 0; y < kernel.size().height; ++y) {
    for (int x = 0; x < kernel.size().width; ++x) {
      if (kernel.at(x, y) == 0) continue;
      if (x > 0 && kernel.at(x - 1, y) != 0) {
        ++chords.back().length;
      } else {
        chords.push_back({x, y, 1});
      }
    }
  }
  return chords;
}

int checked_radius(double radius) {
  constexpr int most = detail::most_dense_side / 2;
  if (!(radius >= 0 && radius < most + 1))
    throw InvalidArgument(detail::cat("a footprint's radius is 0 to ", most, ", not ", radius));
  return static_cast<int>(radius);
}

/// A chord in each row, `reach(distance from the middle row)` pixels to each side.
template <class Reach>
std::vector<Chord> centred_chords(int radius, Reach&& reach) {
  std::vector<Chord> chords;
  for (int y = 0; y <= 2 * radius; ++y) {
    const int half = reach(std::abs(y - radius));
    chords.push_back({radius - half, y, 2 * half + 1});
  }
  return chords;
}

}  // namespace

Footprint::Footprint(Window size, std::vector<Chord> chords)
    : size_(size),
      anchor_{size.width / 2, size.height / 2},
      chords_(std::make_shared<std::vector<Chord>>(std::move(chords))) {
  for (const Chord& chord : *chords_) count_ += chord.length;
  if (count_ == 0) throw InvalidArgument("the footprint is empty; at least one of its entries must not be 0");
}

Footprint::Footprint(Window size) : Footprint(size, chords_of(size)) {}

Footprint::Footprint(const Kernel& kernel) : Footprint(kernel.size(), chords_of(kernel)) {
  anchor_ = kernel.anchor();
}

Footprint Footprint::disk(double radius) {
  const int whole = checked_radius(radius);
  return {2 * whole + 1, centred_chords(whole, [&](int dy) {
            return static_cast<int>(std::sqrt(radius * radius - dy * dy));
          })};
}

Footprint Footprint::diamond(int radius) {
  checked_radius(radius);
  return {2 * radius + 1, centred_chords(radius, [&](int dy) { return radius - dy; })};
}

Footprint Footprint::cross(int radius) {
  checked_radius(radius);
  return {2 * radius + 1, centred_chords(radius, [&](int dy) { return dy == 0 ? radius : 0; })};
}

Footprint Footprint::with_anchor(Anchor anchor) const {
  detail::require_inside(anchor, size_);
  Footprint changed = *this;
  changed.anchor_ = anchor;
  return changed;
}

Footprint Footprint::flipped() const {
  std::vector<Chord> turned(chords_->rbegin(), chords_->rend());
  for (Chord& chord : turned)
    chord = {size_.width - chord.x - chord.length, size_.height - 1 - chord.y, chord.length};
  return Footprint(size_, std::move(turned))
      .with_anchor({size_.width - 1 - anchor_.x, size_.height - 1 - anchor_.y});
}

bool Footprint::operator==(const Footprint& other) const {
  return size_ == other.size_ && anchor_ == other.anchor_ && count_ == other.count_ &&
         (is_rectangle() || chords() == other.chords());
}

}  // namespace clfilter
