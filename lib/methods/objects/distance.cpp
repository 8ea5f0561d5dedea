// The launches that find the nearest sites (cl/distance/).

#include "methods/objects/launching.hpp"

namespace clfilter::detail {
namespace {

static_assert(sizeof(device_code::LineCosts) == 24);

/// A single work-item may have to search a whole line, which must not take long.
constexpr std::size_t longest_searched_line = 32768;

class DeviceSearch {
 public:
  DeviceSearch(Lowering& lowering, const DistanceSearch& search, const Shape& shape)
      : lowering_(lowering),
        search_(search),
        shape_(shape),
        trouble_(lowering,
                 lowering.limits_loops() || search.wanted == DistanceSearch::Wanted::nearest_labels),
        costs_{list_of(search.cost_size), list_of(search.cost_size)},
        names_{list_of(name_size()), list_of(name_size())} {}

  /// False if it has given up.
  bool run(const Channel& in, const Channel& out) {
    Arguments start = sides_of(shape_);
    add_channel(start, in)
        .int64(search_.highest_label)
        .buffer(costs_[0])
        .buffer(names_[0])
        .buffer(trouble_.buffer);
    launch_for_pixels(lowering_, source("find_sites", "distance/start.cl", with_wanted(), {&in, 1}), shape_,
                      32, start);
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      if (search_.weights[axis] != 0 && length_along(axis) > 1 && !search_along(axis)) return false;
    }
    const SampleType real = search_.has_names() ? SampleType::f32 : out.shape().type;
    Arguments finish =
        sides_of(shape_, real).buffer(costs_[0]).buffer(names_[0]).int32(search_.metric).real(search_.unit);
    launch_for_pixels(lowering_, source("write_distances", "distance/finish.cl", with_wanted(), {&out, 1}),
                      shape_, 64, add_channel(finish, out), real);
    return !trouble_.has_come();
  }

 private:
  std::size_t name_size() const { return search_.has_names() ? sizeof(std::uint32_t) : 0; }
  std::size_t length_along(std::size_t axis) const { return Region::whole(shape_).axes[axis].size; }
  std::shared_ptr<Buffer> list_of(std::size_t cell_size) const {
    return lowering_.allocate(std::max<std::size_t>(pixels_of(shape_) * cell_size, 4));
  }
  Constants with_wanted() const { return Constants().set("WANTED", search_.wanted); }
  ProgramSource source(const char* entry, const char* file, Constants constants = {},
                       std::span<const Channel> channels = {}) const {
    return object_source(lowering_, entry,
                         {"common/functions.cl", "distance/costs.cl", "distance/envelope.cl", file}, channels,
                         constants.set("COST_SIZE", search_.cost_size));
  }

  bool search_along(std::size_t axis) {
    const std::size_t length = length_along(axis);
    const std::size_t lines = pixels_of(shape_) / length;
    const std::size_t reach = profile_of(lowering_).steps_of_near_search;
    const bool may_be_far = std::min(search_.steps_along(axis), length - 1) > reach;
    if (may_be_far && length > longest_searched_line) return false;
    const auto unfinished = may_be_far ? filled_words(lowering_, lines, reach == 0 ? 1 : 0)
                                       : lowering_.allocate(lines * sizeof(std::uint32_t));
    if (reach > 0 || !may_be_far) {
      launch_for_pixels(
          lowering_,
          source("search_nearby", "distance/near.cl",
                 Constants().set("METRIC", search_.metric).set("HAS_NAMES", search_.has_names())),
          shape_, 1024,
          sides_of(shape_)
              .value_of("LineCosts", search_.along(axis))
              .int32(axis)
              .int32(reach)
              .buffer(costs_[0])
              .buffer(names_[0])
              .buffer(costs_[1])
              .buffer(names_[1])
              .buffer(unfinished),
          SampleType::f32, &Profile::searches);
    }
    if (may_be_far) {
      const auto sites = list_of(sizeof(int));
      const auto starts = list_of(sizeof(int));
      Arguments arguments =
          Arguments(SampleType::f32).value_of("LineCosts", search_.along(axis)).int64(lines).int32(length);
      arguments.int64(axis == 0 ? 1 : shape_.width * (axis == 1 ? 1 : shape_.height))
          .buffer(unfinished)
          .buffer(costs_[0])
          .buffer(names_[0]);
      launch_for_each(
          lowering_, source("search_lines", "distance/far.cl"), lines, 256.0 * static_cast<double>(length),
          arguments.buffer(sites).buffer(starts).buffer(costs_[1]).buffer(names_[1]).buffer(trouble_.buffer));
    }
    std::swap(costs_[0], costs_[1]);
    std::swap(names_[0], names_[1]);
    return true;
  }

  Lowering& lowering_;
  const DistanceSearch& search_;
  Shape shape_;
  Trouble trouble_;
  std::array<std::shared_ptr<Buffer>, 2> costs_, names_;  ///< What a launch reads, and what it writes.
};

}  // namespace

void emit_search(Lowering& lowering, const DistanceSearch& search, std::span<const Channel> channels) {
  const Shape& shape = channels[0].shape();
  if (suits_programs(lowering, shape) && DeviceSearch(lowering, search, shape).run(channels[0], channels[1]))
    return;
  on_host_with(lowering, "distances", channels, true, [&](Host& host, std::span<const HostChannel> views) {
    search_on_host(host, search, views[0], views[1]);
  });
}

}  // namespace clfilter::detail
