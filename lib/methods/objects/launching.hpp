// What the launches of the programs for objects share.
#pragma once

#include "methods/common/lists.hpp"
#include "methods/objects/objects.hpp"

namespace clfilter::detail {

/// With the files of cl/objects/ that all of them need. `channels` are the program's, in their order.
ProgramSource object_source(const Target& target, const char* entry, std::vector<const char*> files,
                            std::span<const Channel> channels = {}, Constants constants = {});

/// The Sides of cl/objects/channel.cl, which are the first argument of most.
Arguments sides_of(const Shape& shape, SampleType real = SampleType::f32);
/// Adds a buffer and its Channel.
Arguments& add_channel(Arguments& arguments, const Channel& channel);

/// For a program with a FOR_EACH_PIXEL. `work` is that of a pixel.
void launch_for_pixels(Lowering& lowering, const ProgramSource& source, const Shape& shape, double work,
                       Arguments arguments, SampleType real = SampleType::f32,
                       ScheduleRules Profile::*rules = &Profile::objects);

/// Whether an image's sides fit the programs' ints, and the device is not the host.
inline bool suits_programs(const Target& target, const Shape& shape) {
  return !target.is_host() &&
         std::max({shape.width, shape.height, shape.depth, shape.frames}) < INT32_MAX / 2;
}

/// The words in which programs say that they have given up.
class Trouble {
 public:
  /// One that is not `possible` is never looked at, which spares the wait for the device.
  Trouble(Lowering& lowering, bool is_possible)
      : buffer(is_possible ? filled_words(lowering, words.size(), 0) : lowering.allocate(sizeof words)),
        lowering_(lowering),
        is_possible_(is_possible) {}

  bool has_come() {
    if (is_possible_) lowering_.read(*buffer, std::as_writable_bytes(std::span(words)));
    return words[0] != 0;
  }

  std::array<std::uint32_t, 4> words{};
  std::shared_ptr<Buffer> buffer;

 private:
  Lowering& lowering_;
  bool is_possible_;
};

}  // namespace clfilter::detail
