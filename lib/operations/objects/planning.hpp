// What the steps on objects share when they add their nodes to a plan.
#pragma once

#include "operations/common/declaring.hpp"
#include "primitives/objects/adjacency.hpp"
#include "primitives/objects/channel.hpp"

namespace clfilter::detail {

/// A filter that takes each channel on its own. A second image with one channel serves them all.
class ChannelFilter : public Filter {
 public:
  /// An input of the filter.
  struct Image {
    ImageNumber number;
    std::optional<double> yes{};  ///< The sample that stands for true, if it is read as a mask.
  };

  /// `yes` is the result's, if that is a mask.
  ChannelFilter(const Properties& what, const GraphBuilder& builder, std::vector<Image> inputs,
                std::optional<double> yes = {});

  std::vector<ImageNumber> input_numbers() const;
  void run(const FilterCall& call) const override;

 protected:
  /// `channels` has that channel of each input, and then of the result.
  virtual void run_channel(const FilterCall& call, std::span<const Channel> channels, int channel) const = 0;
  /// That channel of each of the first inputs.
  std::vector<Channel> channel_of_each(std::span<const Plane> planes, int channel) const;
  int channel_count() const { return channel_counts_[0]; }

 private:
  std::vector<Image> inputs_;
  std::vector<int> channel_counts_;
  std::optional<double> yes_;
};

inline ImageNumber add_node(GraphBuilder& builder, const std::shared_ptr<const ChannelFilter>& filter,
                            SampleType type) {
  return builder.add(filter, filter->input_numbers(), type);
}

/// The planes of `real` that hold so many bytes for each pixel of one channel.
inline std::size_t planes_for(const GraphBuilder& builder, std::size_t bytes) {
  return divide_up(bytes, size_of(builder.real()) * builder.shape().channels);
}

/// Makes a step's descriptor say that its programs read labels as they are.
inline Descriptor on_objects(Descriptor descriptor) {
  descriptor.operation.takes_labels = true;
  return descriptor;
}

Parameter connectivity_option();
Parameter structure_option();
/// From those two options, for the result so far.
Adjacency neighbours_in(const GraphBuilder& builder, const Settings& settings);

/// The sample that stands for true, if an image of this meaning is a mask.
inline std::optional<double> yes_of(const GraphBuilder& builder, const Meaning& meaning) {
  return meaning.is_mask ? std::optional(builder.full_output()) : std::nullopt;
}

/// The type in which a step gives labels.
inline SampleType label_type(const GraphBuilder& builder) {
  return builder.stored_output_type() == SampleType::u32 ? SampleType::u32 : SampleType::i32;
}
/// For a step that passes its samples on. If those are not known to be a mask, they may be labels, and so a
/// change of type must neither scale nor saturate them.
void note_possible_labels(GraphBuilder& builder);
/// A type holds all whole numbers up to this one.
double highest_label_in(SampleType type);
/// Gives the labels so far the type `stored`, and lets the run fail if one is above `highest`.
void add_narrowing(GraphBuilder& builder, double highest, SampleType stored);

/// Drops the alpha of the result so far, after its hidden pixels have got this value.
void drop_alpha(GraphBuilder& builder, double hidden);
/// A second image of the step, likewise. Throws unless it has the size of the result so far, and as many
/// channels or one.
ChannelFilter::Image image_beside(GraphBuilder& builder, const char* parameter, double hidden);

/// Calls `add`, which makes a new result from that so far, and then makes it missing where that was.
void keeping_missing(GraphBuilder& builder, const std::function<void()>& add);

}  // namespace clfilter::detail
