#pragma once

#include <clfilter/kernel.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace clfilter {

/// The pixels of a window that take part in a rank filter. There is at least one.
class Footprint {
 public:
  /// Neighbouring pixels in a row.
  struct Chord {
    int x = 0;
    int y = 0;
    int length = 1;
    bool operator==(const Chord&) const = default;
  };

  /// All of a rectangle. The anchor starts at (width / 2, height / 2).
  Footprint(Window size);
  Footprint(int side) : Footprint(Window(side)) {}
  Footprint(int width, int height) : Footprint(Window(width, height)) {}
  /// The pixels whose weights are not 0, with the kernel's anchor.
  explicit Footprint(const Kernel& kernel);

  /// The pixels at a distance of `radius` or less from the middle.
  static Footprint disk(double radius);
  /// Those that `radius` steps up, down, left or right reach.
  static Footprint diamond(int radius);
  /// The middle row and the middle column.
  static Footprint cross(int radius);

  Window size() const { return size_; }
  Anchor anchor() const { return anchor_; }
  /// Row by row, and each row from the left.
  const std::vector<Chord>& chords() const { return *chords_; }
  std::int64_t count() const { return count_; }
  bool is_rectangle() const { return count_ == std::int64_t{size_.width} * size_.height; }

  Footprint with_anchor(Anchor anchor) const;
  /// The pixels and the anchor, turned by 180 degrees.
  Footprint flipped() const;

  bool operator==(const Footprint& other) const;

 private:
  Footprint(Window size, std::vector<Chord> chords);

  Window size_;
  Anchor anchor_;
  std::shared_ptr<const std::vector<Chord>> chords_;
  std::int64_t count_ = 0;
};

}  // namespace clfilter
