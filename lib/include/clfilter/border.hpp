#pragma once

#include <string_view>

namespace clfilter {

/// What a window sees beyond the edge of the image `abcd`.
class Border {
 public:
  enum Mode {
    clamp,       ///< aa|abcd|dd
    symmetric,   ///< ba|abcd|dc
    reflect101,  ///< cb|abcd|cb
    wrap,        ///< cd|abcd|ab
    zero,        ///< 00|abcd|00, or another value through constant()
    valid,       ///< Nothing: the output shrinks to whole windows.
    keep,        ///< Nothing: pixels without a whole window are copied from the input.
    ignore,      ///< Nothing: a window has only its pixels that lie in the image.
  };

  constexpr Border(Mode mode = clamp) : mode_(mode) {}

  /// VV|abcd|VV. Its mode() is `zero`.
  static constexpr Border constant(double value) {
    Border border(zero);
    border.value_ = value;
    return border;
  }

  /// A name as the command takes it: "wrap", "replicate", "constant:255", ...
  static Border parse(std::string_view text);

  constexpr Mode mode() const { return mode_; }
  constexpr double value() const { return value_; }
  bool operator==(const Border&) const = default;

 private:
  Mode mode_;
  double value_ = 0;
};

}  // namespace clfilter
