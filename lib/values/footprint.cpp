#include <clfilter/error.hpp>
#include <clfilter/footprint.hpp>

#include <map>
#include <tuple>
#include <utility>

#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter {
namespace {

using Chord = Footprint::Chord;

std::vector<Chord> chords_of(const Kernel& kernel) {
  const Window size = kernel.size();
  detail::require_dense(size);
  std::vector<Chord> chords;
  for (int row = 0; row < size.height * size.depth; ++row) {
    const int y = row % size.height;
    const int z = row / size.height;
    for (int x = 0; x < size.width; ++x) {
      if (kernel.at(x, y, z) == 0) continue;
      if (x > 0 && kernel.at(x - 1, y, z) != 0) {
        ++chords.back().length;
      } else {
        chords.push_back({x, y, 1, z});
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

}  // namespace

Footprint::Footprint(Window size, std::vector<Chord> chords)
    : size_(size),
      anchor_(detail::middle_of(size)),
      chords_(std::make_shared<std::vector<Chord>>(std::move(chords))) {
  for (const Chord& chord : *chords_) count_ += chord.length;
  if (count_ == 0) throw InvalidArgument("the footprint is empty; at least one of its entries must not be 0");
}

Footprint::Footprint(Window size) : size_(size), anchor_(detail::middle_of(size)) {
  detail::require_valid(size);
  count_ = detail::area_of(size);
  if (!size.follows_axes) return;
  form_ = Form::cube;
  anchor_in_volumes_ = size.width / 2;
}

Footprint::Footprint(const Kernel& kernel) : Footprint(kernel.size(), chords_of(kernel)) {
  anchor_ = kernel.anchor();
}

Footprint Footprint::centred(Form form, double radius, bool has_depth) {
  const int whole = checked_radius(radius);
  const int side = 2 * whole + 1;
  const Window size(side, side, has_depth ? side : 1);
  detail::require_dense(size);
  // The pixels to each side of the middle of a row, or less than 0 for a row that has none.
  const auto reach = [&](int dy, int dz) {
    if (form == Form::diamond) return whole - dy - dz;
    if (form == Form::cross) return dy + dz == 0 ? whole : dy == 0 || dz == 0 ? 0 : -1;
    const double square = radius * radius - dy * dy - dz * dz;
    return square < 0 ? -1 : static_cast<int>(std::sqrt(square));
  };
  std::vector<Chord> chords;
  for (int z = 0; z < size.depth; ++z) {
    for (int y = 0; y < side; ++y) {
      const int half = reach(std::abs(y - whole), std::abs(z - size.depth / 2));
      if (half >= 0) chords.push_back({whole - half, y, 2 * half + 1, z});
    }
  }
  Footprint footprint(size, std::move(chords));
  if (has_depth) return footprint;
  const std::map<Form, const char*> names{
      {Form::fixed, "disk:"}, {Form::ball, "ball:"}, {Form::diamond, "diamond:"}, {Form::cross, "cross:"}};
  footprint.shape_ = detail::cat(names.at(form), radius);
  std::tie(footprint.form_, footprint.radius_, footprint.anchor_in_volumes_) =
      std::tuple(form, radius, whole);
  return footprint;
}

Footprint Footprint::ellipsoid(double along_x, double along_y, double along_z) {
  const std::array radii{checked_radius(along_x), checked_radius(along_y), checked_radius(along_z)};
  const Window size(2 * radii[0] + 1, 2 * radii[1] + 1, 2 * radii[2] + 1);
  detail::require_dense(size);
  const auto share = [](int offset, double radius) {
    return offset == 0 ? 0 : offset / radius * (offset / radius);
  };
  std::vector<Chord> chords;
  for (int z = 0; z < size.depth; ++z) {
    for (int y = 0; y < size.height; ++y) {
      // A pixel on the surface counts, however its distance is rounded.
      const double left = 1 + 0x1p-40 - share(y - radii[1], along_y) - share(z - radii[2], along_z);
      if (left < 0) continue;
      const int half = std::min(static_cast<int>(along_x * std::sqrt(left)), radii[0]);
      chords.push_back({radii[0] - half, y, 2 * half + 1, z});
    }
  }
  Footprint footprint(size, std::move(chords));
  footprint.shape_ = detail::cat("ball:", along_x, "x", along_y, "x", along_z);
  return footprint;
}

Footprint Footprint::disk(double radius) { return centred(Form::fixed, radius, false); }
Footprint Footprint::ball(double radius) { return centred(Form::ball, radius, false); }
Footprint Footprint::diamond(int radius) { return centred(Form::diamond, radius, false); }
Footprint Footprint::cross(int radius) { return centred(Form::cross, radius, false); }

Footprint Footprint::for_volumes() const {
  if (form_ == Form::fixed) return *this;
  const Footprint deep = form_ == Form::cube ? Footprint(size_.for_volumes()) : centred(form_, radius_, true);
  return deep.with_anchor({anchor_.x, anchor_.y, anchor_in_volumes_});
}

Footprint Footprint::for_image(const Shape& shape) const {
  Footprint whole = shape.is_volume() ? for_volumes() : *this;
  if (form_ == Form::fixed || !shape.lacks_y()) return whole;
  const Window size(size_.width, 1, whole.size_.depth);
  const Anchor anchor{anchor_.x, 0, whole.anchor_.z};
  if (form_ == Form::cube) return Footprint(size).with_anchor(anchor);
  std::vector<Chord> middle;
  for (const Chord& chord : *whole.chords_) {
    if (chord.y == size_.height / 2) middle.push_back({chord.x, 0, chord.length, chord.z});
  }
  return Footprint(size, std::move(middle)).with_anchor(anchor);
}

std::vector<Chord> Footprint::chords() const {
  if (chords_) return *chords_;
  std::vector<Chord> rows;
  for (int z = 0; z < size_.depth; ++z) {
    for (int y = 0; y < size_.height; ++y) rows.push_back({0, y, size_.width, z});
  }
  return rows;
}

Footprint Footprint::with_anchor(Anchor anchor) const {
  Footprint changed = *this;
  if (form_ != Form::fixed && anchor.z) {
    detail::require_inside(anchor, Window(size_.width).for_volumes());
    changed.anchor_in_volumes_ = *std::exchange(anchor.z, std::nullopt);
  }
  changed.anchor_ = detail::moved_anchor(anchor_, anchor, size_);
  return changed;
}

Footprint Footprint::flipped() const {
  Footprint turned = with_anchor(detail::opposite(anchor_, size_));
  if (form_ != Form::fixed) turned.anchor_in_volumes_ = size_.width - 1 - anchor_in_volumes_;
  if (!chords_) return turned;
  std::vector<Chord> chords(chords_->rbegin(), chords_->rend());
  for (Chord& chord : chords)
    chord = {size_.width - chord.x - chord.length, size_.height - 1 - chord.y, chord.length,
             size_.depth - 1 - chord.z};
  turned.chords_ = std::make_shared<std::vector<Chord>>(std::move(chords));
  return turned;
}

Footprint Footprint::with_z_down() const {
  const Window size(size_.width, size_.depth, size_.height);
  const Anchor anchor{anchor_.x, anchor_.z.value_or(0), anchor_.y};
  if (!chords_) return Footprint(size).with_anchor(anchor);
  std::vector<Chord> chords = *chords_;
  for (Chord& chord : chords) std::swap(chord.y, chord.z);
  std::ranges::sort(chords, {}, [](const Chord& chord) { return std::tuple(chord.z, chord.y, chord.x); });
  return Footprint(size, std::move(chords)).with_anchor(anchor);
}

std::string Footprint::text() const {
  using namespace detail;
  const bool is_centred =
      anchor_ == middle_of(size_) && (form_ == Form::fixed || anchor_in_volumes_ == size_.width / 2);
  if (is_centred && !chords_) return form_ == Form::cube ? cat(size_.width) : size_as_text(size_);
  if (is_centred && !shape_.empty()) return shape_;
  if (form_ != Form::fixed) return "";
  std::string marks(area_of(size_), '0');
  for (const Chord& chord : chords())
    std::fill_n(&marks[(chord.z * size_.height + chord.y) * size_.width + chord.x], chord.length, '1');
  std::string text =
      cat(size_as_text(size_), "+", anchor_.x, "+", anchor_.y, anchor_.z ? cat("+", *anchor_.z) : "", ":");
  for (const char mark : marks) text += cat(" ", mark);
  return text;
}

bool Footprint::operator==(const Footprint& other) const {
  const auto in_volumes = [](const Footprint& each) {
    return each.form_ == Form::fixed ? std::tuple(Form::fixed, 0.0, 0)
                                     : std::tuple(each.form_, each.radius_, each.anchor_in_volumes_);
  };
  return size_ == other.size_ && anchor_ == other.anchor_ && count_ == other.count_ &&
         in_volumes(*this) == in_volumes(other) && (is_rectangle() || *chords_ == *other.chords_);
}

}  // namespace clfilter
