#pragma once

#include <clfilter/image.hpp>

#include <optional>

namespace clfilter::apps {

/// Looks at a job's samples as they pass, for signs that the result is not what was meant.
class SampleWatch {
 public:
  void see_input(ConstView rows);
  void see_output(ConstView rows);

  bool has_seen_nan() const { return has_nan_; }
  /// For a change of type that has left a picture nearly black or mostly clipped.
  std::optional<std::string> warning_of_range() const;

 private:
  bool has_nan_ = false;
  bool has_signal_ = false;  ///< Some input is not 0.
  SampleType in_{}, out_{};
  std::size_t seen_ = 0, dim_ = 0, clipped_ = 0, below_zero_ = 0, seen_in_ = 0;
};

}  // namespace clfilter::apps
