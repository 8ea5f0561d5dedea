#pragma once

#include <clfilter/image.hpp>
#include <clfilter/message.hpp>

#include <optional>
#include <string>

namespace clfilter::detail {

/// Notices when weights that do not sum to 1 have driven much of an integer image to an end of its range.
class ClipWatch {
 public:
  /// Looks at the input at once, because the output may take its place.
  ClipWatch(double weight_sum, ConstView in) : sum_(weight_sum), before_(share_at_end(in)) {}

  std::optional<Message> warning(ConstView out) const;

 private:
  double share_at_end(ConstView image) const;

  double sum_;
  double before_;
};

}  // namespace clfilter::detail
