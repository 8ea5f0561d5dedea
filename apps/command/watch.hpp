#pragma once

#include <clfilter/image.hpp>

#include <optional>

namespace clfilter::apps {

/// Looks at a job's samples as they pass, for signs that the result is not what was meant.
class SampleWatch {
 public:
  /// What to warn of.
  struct Concerns {
    std::optional<double> nodata;  ///< Such samples do not count.
    bool of_nan;                   ///< And of -9999: the input does not say which samples are missing.
    bool of_range;                 ///< A change of type that leaves a picture nearly black or mostly clipped.
    bool of_nothing;               ///< A user's filter that gives nothing but NaN or 0.
    bool of_decibels;              ///< Mostly negative samples, where a step takes them for powers.
  };
  explicit SampleWatch(const Concerns& concerns) : concerns_(concerns) {}

  void see_input(ConstView rows);
  void see_output(ConstView rows);
  std::vector<std::string> warnings() const;

 private:
  std::optional<std::string> warning_of_range() const;

  Concerns concerns_;
  bool has_nan_ = false, has_usual_nodata_ = false;
  bool has_signal_ = false, gives_signal_ = false;  ///< Some sample is neither 0 nor NaN.
  SampleType in_{}, out_{};
  std::size_t seen_ = 0, dim_ = 0, clipped_ = 0, below_zero_ = 0, seen_in_ = 0;
};

}  // namespace clfilter::apps
