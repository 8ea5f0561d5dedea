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
    int z = 0;
    bool operator==(const Chord&) const = default;
  };

  /// All of a rectangle or a box. The anchor starts at half of each side.
  Footprint(Window size);
  Footprint(int side) : Footprint(Window(side)) {}
  Footprint(int width, int height) : Footprint(Window(width, height)) {}
  Footprint(int width, int height, int depth) : Footprint(Window(width, height, depth)) {}
  /// The pixels whose weights are not 0, with the kernel's anchor.
  explicit Footprint(const Kernel& kernel);

  /// The pixels of a slice at a distance of `radius` or less from the middle.
  static Footprint disk(double radius);
  /// Likewise, along every axis of the image. The next two follow the image's axes too.
  static Footprint ball(double radius);
  /// With a radius for each axis. Without one for Z it is an ellipse in a slice.
  static Footprint ellipsoid(double along_x, double along_y, double along_z = 0);
  /// The pixels that `radius` steps along the axes reach.
  static Footprint diamond(int radius);
  /// The middle line along each axis.
  static Footprint cross(int radius);

  /// What it is in a volume. One that follows the image's axes is flat until then.
  Footprint for_volumes() const;
  /// What it is on an image of this shape.
  Footprint for_image(const Shape& shape) const;

  Window size() const { return size_; }
  Anchor anchor() const { return anchor_; }
  /// Slice by slice, row by row, and each row from the left.
  std::vector<Chord> chords() const;
  std::int64_t count() const { return count_; }
  bool is_rectangle() const { return count_ == std::int64_t{size_.width} * size_.height * size_.depth; }

  Footprint with_anchor(Anchor anchor) const;
  /// The pixels and the anchor, turned by 180 degrees.
  Footprint flipped() const;

  /// With Y and Z in each other's place.
  Footprint with_z_down() const;

  /// What load_footprint() reads back to an equal one. It is empty for one that follows the image's axes and
  /// whose anchor has been moved.
  std::string text() const;

  bool operator==(const Footprint& other) const;

 private:
  /// How for_volumes() makes another footprint, if it does.
  enum class Form { fixed, cube, ball, diamond, cross };

  Footprint(Window size, std::vector<Chord> chords);
  static Footprint centred(Form form, double radius, bool has_depth);

  Window size_;
  Anchor anchor_;
  std::shared_ptr<const std::vector<Chord>>
      chords_;  ///< Null for a rectangle or a box, which may have billions.
  std::int64_t count_ = 0;
  Form form_ = Form::fixed;
  double radius_ = 0;
  std::string shape_{};        ///< As in "disk:3", if it is one of the shapes.
  int anchor_in_volumes_ = 0;  ///< Along Z.
};

}  // namespace clfilter
