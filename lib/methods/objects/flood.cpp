// The launches of a reconstruction and of a watershed (cl/flood/).

#include "methods/objects/launching.hpp"

namespace clfilter::detail {
namespace {

class DeviceFlood {
 public:
  DeviceFlood(Lowering& lowering, const Flood& flood, const Shape& shape)
      : lowering_(lowering),
        flood_(flood),
        shape_(shape),
        key_size_(flood.key_size(shape.type)),
        tile_(flood.neighbours.crosses(2) ? Window(16, 8, 8) : Window(32, 32)),
        trouble_(lowering, flood.is_watershed) {}

  /// False if it has given up.
  bool run(std::span<const Channel> channels) {
    const std::size_t local_cells = area_of(tile_) + area_of(Window(tile_.width + 2, tile_.height + 2,
                                                                    tile_.depth > 1 ? tile_.depth + 2 : 1));
    if ((local_cells + 4) * key_size_ > lowering_.local_memory()) return false;
    const auto keys = list_of(key_size_);
    const auto guides = list_of(key_size_);
    const auto labels =
        flood_.is_watershed ? list_of(sizeof(std::uint32_t)) : lowering_.allocate(sizeof(std::uint32_t));
    Arguments start = sides_of(shape_).int32(flood_.is_watershed);
    add_channel(add_channel(start, channels[0]), channels[1]).int32(channels.size() > 3);
    add_channel(start, channels[channels.size() - 2])
        .int64(flood_.highest_label)
        .buffer(keys)
        .buffer(guides)
        .buffer(labels)
        .buffer(trouble_.buffer);
    launch_for_pixels(lowering_,
                      source("start_flood", "flood/start.cl", key_size_, {},
                             std::array{channels[0], channels[1], channels[channels.size() - 2]}),
                      shape_, 64, start);
    if (!relax(keys, guides, std::nullopt) || trouble_.has_come()) return false;
    if (flood_.is_watershed) {
      const auto steps = list_of(sizeof(std::uint32_t));
      for (const bool knows_steps : {false, true}) {
        launch_for_pixels(
            lowering_, source("link_pixels", "flood/link.cl", key_size_, with_neighbours()), shape_, 256,
            sides_of(shape_).int32(knows_steps).buffer(keys).buffer(steps).buffer(labels).buffer(guides));
        if (!relax(knows_steps ? labels : steps, guides, knows_steps ? 0 : 1)) return false;
      }
    }
    Arguments finish =
        sides_of(shape_).int32(flood_.is_watershed).buffer(flood_.is_watershed ? labels : keys);
    launch_for_pixels(
        lowering_,
        source("finish_flood", "flood/finish.cl", flood_.is_watershed ? 4 : key_size_, {}, channels.last(1)),
        shape_, 32, add_channel(finish, channels.back()));
    return true;
  }

 private:
  std::shared_ptr<Buffer> list_of(std::size_t cell_size) const {
    return lowering_.allocate(pixels_of(shape_) * cell_size);
  }
  Constants with_neighbours() const { return Constants().set("NEIGHBOURS", flood_.neighbours.bits); }
  ProgramSource source(const char* entry, const char* file, std::size_t key_size, Constants constants = {},
                       std::span<const Channel> channels = {}) const {
    return object_source(lowering_, entry, {"flood/keys.cl", file}, channels,
                         constants.set("KEY_SIZE", key_size));
  }

  /// Runs rounds until no tile is awake. With a `loss` the guides are links, and else ceilings. It gives up
  /// on paths that wind through the image many times, which the host's queue follows sooner.
  bool relax(const std::shared_ptr<Buffer>& keys, const std::shared_ptr<Buffer>& guides,
             std::optional<int> loss) {
    Constants constants =
        with_neighbours().set("TILE_X", tile_.width).set("TILE_Y", tile_.height).set("TILE_Z", tile_.depth);
    const ScheduledProgram program =
        program_for_any_image(lowering_,
                              source("relax_tiles", "flood/relax.cl", loss ? 4 : key_size_,
                                     constants.set("FOLLOWS_LINKS", loss.has_value())),
                              &Profile::floods);
    const Grid grid{divide_up(shape_.width, tile_.width),
                    divide_up(shape_.height, tile_.height),
                    256.0 * static_cast<double>(shape_.width * shape_.height * tile_.depth),
                    SIZE_MAX,
                    divide_up(shape_.depth, tile_.depth),
                    shape_.frames};
    const auto wakes = filled_words(lowering_, grid.groups(), 0);
    const auto latest = filled_words(lowering_, 1, 0);
    const std::size_t most_rounds =
        std::min<std::size_t>(64 + 8 * (grid.across + grid.down + grid.depth), 8192);
    // Looking makes the host wait for the device, so that becomes rarer as the rounds go on.
    for (std::uint32_t round = 0; round < most_rounds;) {
      for (const std::uint32_t end = round + 3 + round / 4; round < end; ++round)
        lowering_.launch(program, grid,
                         sides_of(shape_)
                             .buffer(keys)
                             .buffer(guides)
                             .int32(loss.value_or(0))
                             .value_of("uint", round)
                             .buffer(wakes)
                             .buffer(latest));
      std::array<std::uint32_t, 1> last_awake{};
      lowering_.read(*latest, std::as_writable_bytes(std::span(last_awake)));
      if (last_awake[0] < round) return true;
    }
    return false;
  }

  Lowering& lowering_;
  const Flood& flood_;
  Shape shape_;
  std::size_t key_size_;
  Window tile_;
  Trouble trouble_;
};

}  // namespace

void emit_flood(Lowering& lowering, const Flood& flood, std::span<const Channel> channels) {
  const Shape& shape = channels[0].shape();
  if (suits_programs(lowering, shape) && DeviceFlood(lowering, flood, shape).run(channels)) return;
  on_host_with(lowering, "flood", channels, true,
               [&](Host& host, std::span<const HostChannel> views) { flood_on_host(host, flood, views); });
}

}  // namespace clfilter::detail
