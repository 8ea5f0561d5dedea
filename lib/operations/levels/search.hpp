// Finds two levels for each channel of each frame, in a few trips over an image.
#pragma once

#include "graph/builder.hpp"
#include "operations/levels/tallies.hpp"

namespace clfilter::detail {

/// The first trip finds the range, and the next a histogram. Percentiles of floats take further histograms,
/// each of one bin of the one before, until that bin has a single value.
class LevelSearch {
 public:
  using Pair = std::array<double, 2>;

  /// Of the result so far. `rule` is "range", "percentiles", or one that threshold_by() knows. Then both
  /// levels are its threshold.
  LevelSearch(const GraphBuilder& builder, std::string rule, const Pair& percents = {});

  int rounds() const;
  std::size_t fixed_bytes() const;
  Measurement measure(Lowering& lowering, const Plane& part, const Region& region,
                      const Measurement& earlier) const;
  Measurement conclude(const Measurement& merged, const Measurement& earlier) const;

  struct Found {
    Pair levels;
    Extent range;
  };
  /// For some series, from what the last round has concluded. One without samples has 0 for all.
  static std::vector<Found> found_in(const Measurement& concluded, std::size_t first, std::size_t count);

 private:
  struct Series;

  bool is_by_keys() const;
  bool has_bin_for_each_value(const Extent& range) const;
  std::vector<Series> series_in(const Measurement& earlier) const;
  std::vector<Series> started(const std::vector<Extent>& ranges) const;
  void narrow(Series& series, std::span<const Tally> tallies, std::size_t number) const;
  void choose_threshold(Series& series, std::span<const std::uint64_t> counts) const;

  std::string rule_;
  Pair percents_;
  SampleType real_;
  Shape whole_;
  std::optional<SampleType> integers_;
};

/// A percentage as in "99%". Throws unless it is 0 to 100.
double percent_in(std::string_view text);

/// The expression for the levels of each channel of a plane.
using WithLevels = std::function<Expression(std::span<const LevelSearch::Found>)>;

/// Adds a node that searches the first of `inputs`, and then applies an expression to all of them. It gives
/// the node's number. `shows` is how many of the two levels the report has.
ImageNumber add_level_search(GraphBuilder& builder, const char* name, const LevelSearch& search,
                             const WithLevels& expression, std::vector<ImageNumber> inputs, SampleType type,
                             int shows);

/// Likewise, with the levels that an earlier such node has found.
void add_with_levels_of(GraphBuilder& builder, const char* name, ImageNumber search,
                        const WithLevels& expression, std::vector<ImageNumber> inputs, SampleType type);

/// Calls `add(type)` for a step that measures the result so far. Alpha and hidden colours are NaN meanwhile.
void without_hidden(GraphBuilder& builder, Alpha alpha, const std::function<void(SampleType)>& add);

/// One number for each channel.
template <class Number>
Expression of_each_channel(std::span<const LevelSearch::Found> channels, Number&& number) {
  std::vector<Expression> numbers;
  for (const LevelSearch::Found& found : channels) numbers.emplace_back(number(found));
  return by_channel(numbers);
}

}  // namespace clfilter::detail
