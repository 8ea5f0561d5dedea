#pragma once

#include <clfilter/unpacking.hpp>

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clfilter {

namespace detail {
class Weights;
}

/// The size of a window in pixels: up to 65,535 a side. Dense weights and medians take up to 4097, unless the
/// window is a single line, and up to 4097^2 pixels in all.
struct Window {
  /// Along every axis that is filtered: a square on a flat image, and a cube in a volume.
  constexpr Window(int side) : width(side), height(side), follows_axes(true) {}
  /// In a volume, each slice is filtered on its own.
  constexpr Window(int columns, int rows) : width(columns), height(rows) {}
  constexpr Window(int columns, int rows, int slices) : width(columns), height(rows), depth(slices) {}

  /// As it is in a volume.
  constexpr Window for_volumes() const { return {width, height, follows_axes ? width : depth}; }
  /// As they are on a flat image.
  constexpr bool operator==(const Window& other) const {
    return width == other.width && height == other.height && depth == other.depth;
  }

  int width;
  int height;
  int depth = 1;
  bool follows_axes = false;
};

/// The position in a window that lies on the output pixel.
struct Anchor {
  int x = 0;
  int y = 0;
  std::optional<int> z{};  ///< Without it, the window keeps its own: at first depth / 2.
  bool operator==(const Anchor&) const = default;
};

/// The weights of a weighted sum, with what a kernel file may add to them:
///
///     out[y][x] = scale * sum(w[j][i] * in[y + j - anchor.y][x + i - anchor.x]) + offset
///
/// Weights with a depth filter a volume, and others each slice. gaussian(), box() and ones() of a single
/// side, and laplacian(), follow the image's axes: they are flat here, and for_volumes() gives their form in
/// a volume.
class Kernel {
 public:
  /// `weights` go row by row and slice by slice, and are finite. The anchor starts at half of each side.
  Kernel(Window size, std::vector<double> weights);
  Kernel(std::initializer_list<std::initializer_list<double>> rows);

  /// w[k][j][i] = along_z[k] * column[j] * row[i]. Only the factors are stored.
  static Kernel outer_product(std::vector<double> column, std::vector<double> row,
                              std::vector<double> along_z = {1});
  /// Sums to 1. Without a size, the radius is ceil(3 sigma).
  static Kernel gaussian(double sigma);
  static Kernel gaussian(double sigma, Window size);
  /// With a sigma for X, Y and perhaps Z. One of 0 leaves its axis as it is.
  static Kernel gaussian_by_axis(const std::vector<double>& sigmas, std::optional<Window> size = {});
  /// A row: the derivative of some order, or with 0 the Gaussian itself, as SciPy's gaussian_filter1d() has
  /// it. Without a radius it reaches 4 sigma.
  static Kernel gaussian_derivative(double sigma, int order, std::optional<int> radius = {});
  /// The mean of a window.
  static Kernel box(Window size);
  /// The sum of a window.
  static Kernel ones(Window size);
  static Kernel sobel_x();
  static Kernel sobel_y();
  static Kernel laplacian();
  static Kernel sharpen();
  static Kernel emboss();

  Window size() const { return size_; }
  const std::vector<double>& weights() const;
  /// The column and the row, if the kernel was made of them.
  std::optional<std::pair<std::vector<double>, std::vector<double>>> factors() const;
  /// With factors(), the third. It is {1} for flat weights.
  std::vector<double> factor_along_z() const;
  double at(int x, int y, int z = 0) const;
  Anchor anchor() const { return anchor_; }
  double scale() const { return scale_; }
  double offset() const { return offset_; }

  /// As in "gaussian:2,13", for a Gaussian, a box, ones() or laplacian() that has not been changed. Otherwise
  /// it is empty.
  const std::string& preset() const { return preset_; }
  /// The sum of the weights, times the scale.
  double sum() const;
  /// Whether the weights are a column times a row, closely enough to run that way on u8 images.
  bool separable() const;

  Kernel with_anchor(Anchor anchor) const;
  Kernel with_scale(double scale) const;
  Kernel with_offset(double offset) const;
  /// The weights and the anchor, turned by 180 degrees.
  Kernel flipped() const;
  /// Scaled so that sum() is 1. Weights that sum to 0 stay as they are.
  Kernel normalized() const;

  /// What it is in a volume.
  const Kernel& for_volumes() const { return for_volumes_ ? *for_volumes_ : *this; }
  /// What it is on an image of this shape. That no longer follows the axes.
  Kernel for_image(const Shape& shape) const;
  /// The same on flat images, and `form` in volumes.
  Kernel with_form_for_volumes(const Kernel& form) const;

  /// As they are on a flat image.
  bool operator==(const Kernel& other) const;

 private:
  friend class detail::Weights;
  explicit Kernel(std::shared_ptr<const detail::Weights> weights);
  /// A copy under another preset's name, or under none.
  Kernel named(std::string preset = "") const;

  std::shared_ptr<const detail::Weights>
      weights_;  ///< Copies share them, and what has been worked out of them.
  Window size_;
  Anchor anchor_;
  double scale_ = 1;
  double offset_ = 0;
  std::string preset_;
  std::shared_ptr<const Kernel> for_volumes_;  ///< Null if that is this.
};

}  // namespace clfilter
