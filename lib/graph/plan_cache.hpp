#pragma once

#include <list>
#include <mutex>

#include "graph/builder.hpp"

namespace clfilter::detail {

/// The plans that were used last, by their steps and shapes. Threads may share it.
class PlanCache {
 public:
  static constexpr std::size_t most_plans = 64;
  static constexpr std::size_t most_weights = std::size_t{4} << 20;

  explicit PlanCache(const GraphBuilder::Services& services) : services_(services) {}

  std::shared_ptr<const Graph> get(const Steps& steps, const Shape& input, const Meaning& meaning,
                                   SampleType output);

 private:
  struct Entry {
    bool is_for(const Steps& wanted, const Shape& input, const Meaning& meaning, SampleType output) const;

    /// A step without its images.
    struct Kept {
      const Descriptor* descriptor;
      std::shared_ptr<const Settings> settings;
      std::vector<Meaning> meanings;
    };

    std::vector<Kept> steps;
    Meaning input_meaning;
    std::shared_ptr<const Graph> graph;
    std::size_t weights = 0;
    double fingerprint = 0;  ///< Quicker to compare than the steps, and equal if they are.
  };

  GraphBuilder::Services services_;
  std::mutex mutex_;
  std::list<Entry> entries_;  ///< The latest first.
  std::size_t weights_ = 0;
};

}  // namespace clfilter::detail
