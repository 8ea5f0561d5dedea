#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <vector>

namespace clfilter {

namespace detail {
class Weights;
}

/// The size of a window in pixels: up to 65,535 a side. Dense weights and medians take up to 4097, unless the
/// window is a single row or column.
struct Window {
  constexpr Window(int side) : width(side), height(side) {}
  constexpr Window(int columns, int rows) : width(columns), height(rows) {}
  bool operator==(const Window&) const = default;

  int width;
  int height;
};

/// The position in a window that lies on the output pixel.
struct Anchor {
  int x = 0;
  int y = 0;
  bool operator==(const Anchor&) const = default;
};

/// The weights of a weighted sum, with what a kernel file may add to them:
///
///     out[y][x] = scale * sum(w[j][i] * in[y + j - anchor.y][x + i - anchor.x]) + offset
class Kernel {
 public:
  /// `weights` go row by row, and are finite. The anchor starts at (width / 2, height / 2).
  Kernel(Window size, std::vector<double> weights);
  Kernel(std::initializer_list<std::initializer_list<double>> rows);

  /// w[j][i] = column[j] * row[i]. Only the two factors are stored.
  static Kernel outer_product(std::vector<double> column, std::vector<double> row);
  /// Sums to 1. Without a size, the radius is ceil(3 sigma).
  static Kernel gaussian(double sigma);
  static Kernel gaussian(double sigma, Window size);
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
  double at(int x, int y) const;
  Anchor anchor() const { return anchor_; }
  double scale() const { return scale_; }
  double offset() const { return offset_; }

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

  bool operator==(const Kernel& other) const;

 private:
  friend class detail::Weights;
  explicit Kernel(std::shared_ptr<const detail::Weights> weights);

  std::shared_ptr<const detail::Weights>
      weights_;  ///< Copies share them, and what has been worked out of them.
  Window size_;
  Anchor anchor_;
  double scale_ = 1;
  double offset_ = 0;
};

}  // namespace clfilter
