#pragma once

#include "operations/objects/planning.hpp"
#include "primitives/objects/tally.hpp"

namespace clfilter::detail {

/// A filter that adds up a record for each label of its first input, in one trip over the image. If it
/// measures two inputs, the second has values, which take a further trip. The places of extremes in f64 take
/// a third.
class LabelSurvey : public ChannelFilter {
 public:
  /// What a Measurement holds. Both lists are in the order of their keys, and once all trips are made, the
  /// second has a record for each of the first.
  struct Records {
    explicit Records(const Measurement& measurement);
    /// Those of one channel in one frame.
    std::span<const LabelPlace> places_in(std::uint64_t series) const;

    std::span<const LabelPlace> places{};
    std::span<const LabelValues> values{};
  };

  LabelSurvey(const char* name, const GraphBuilder& builder, const std::vector<Image>& inputs, int trips);

  Measurement measure(const MeasureCall& call) const override;
  Measurement merge(const Measurement& first, const Measurement& second) const override;
  Measurement conclude(Measurement merged, const Measurement& earlier) const override;

 protected:
  const Shape& whole() const { return whole_; }
  /// The channels that have records. One channel of labels serves for all of the values.
  std::size_t surveyed_channels() const { return channels_; }

 private:
  Shape whole_;
  std::size_t channels_;
};

}  // namespace clfilter::detail
