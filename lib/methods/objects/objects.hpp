// Runs the primitives of primitives/objects/, each on one channel.
//
// Each has programs, and a method on the host. That one also takes over from a device where programs would
// be slow or cannot finish, and where a sample is wrong, which it then names.
#pragma once

#include "primitives/objects/components.hpp"
#include "primitives/objects/copying.hpp"
#include "primitives/objects/distance.hpp"
#include "primitives/objects/flood.hpp"
#include "primitives/objects/tally.hpp"

namespace clfilter::detail {

/// Calls `work` with channels in the host's memory. If `writes_last`, the last is a result. A device's are
/// copied there and back.
void on_host_with(Lowering& lowering, const char* name, std::span<const Channel> channels, bool writes_last,
                  const std::function<void(Host&, std::span<const HostChannel>)>& work);

void emit_copying(Lowering& lowering, const Copying& copying, const Channel& in, const Channel& out);

// These three take their inputs, and then their result.

/// The image, and for Question::Kind::marked the marks.
void emit_question(Lowering& lowering, const Question& question, std::span<const Channel> channels);
void emit_search(Lowering& lowering, const DistanceSearch& search, std::span<const Channel> channels);
void emit_flood(Lowering& lowering, const Flood& flood, std::span<const Channel> channels);

/// From an image of reals to the edges of cl/edges/canny.cl. `gains` has a factor for each column, and then
/// for each row. It takes three planes like the image.
void emit_thinning(Lowering& lowering, double low, double high, std::span<const double> gains,
                   std::span<const Channel> channels);

/// A tally takes a plane of floats, or this many slots of its table if that is more.
constexpr std::size_t fewest_tally_slots = 128, tally_slot_bytes = 68;

/// Of one frame, with the labels and perhaps their values. They wait for the device.
std::vector<LabelPlace> tally_places(Lowering& lowering, const TallyArea& area,
                                     std::span<const Channel> channels);
std::vector<LabelValues> tally_values(Lowering& lowering, const TallyArea& area,
                                      std::span<const SumRule> rules, std::span<const Channel> channels);

}  // namespace clfilter::detail
