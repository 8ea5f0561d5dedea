// The method "host-network": the devices' selection networks, taken a step at a time on many vectors at once.

#include "methods/rank/network.hpp"
#include "methods/jobs.hpp"
#include "primitives/bordered.hpp"

namespace clfilter::detail {
namespace {

/// Outputs below one another, which share most of their steps.
constexpr int host_network_rows = 4;

/// A network whose values lie in as few slots as can be, so that they stay in the first cache.
struct SlottedNetwork {
  explicit SlottedNetwork(const std::vector<NetworkStep>& network) {
    std::map<int, int> slot_of;
    std::vector<int> free_slots;
    const auto slot_for = [&](int value) {
      if (!slot_of.contains(value)) {
        if (free_slots.empty()) free_slots.push_back(slots++);
        slot_of[value] = free_slots.back();
        free_slots.pop_back();
      }
      return slot_of[value];
    };
    // From the end, a value takes a slot where it is last read, and frees it where it is made.
    for (std::size_t k = network.size(); k-- > 0;) {
      const auto [kind, value, a, b] = network[k];
      if (kind == write_result) {
        steps.push_back({kind, 0, slot_for(value), a});
        continue;
      }
      const int slot = free_slots.emplace_back(slot_of.at(value));
      steps.push_back(
          {kind, slot, kind == read_tap ? a : slot_for(a), has_two_values(kind) ? slot_for(b) : b});
    }
    std::ranges::reverse(steps);
  }

  /// A tap has its line and its place, and a result its row, and neither has its offset yet.
  std::vector<SlotStep> steps;
  int slots = 0;
};

template <class Key>
class TileSelector {
 public:
  void select(const Rank& rank, const SlottedNetwork& network, int rows, ConstView in, View out,
              const Rect& area) {
    constexpr std::size_t slot_keys = network_slot_bytes / sizeof(Key);
    const std::size_t count = area.width * in.shape().channels;
    const auto result_pitch = static_cast<Index>(round_up(count, slot_keys));
    tile_.read(in, rank.around, area, AsKeys<Key>{}, rows - 1);
    const int lines = rows + rank.around.window.height - 1;
    steps_ = network.steps;
    for (SlotStep& step : steps_) {
      if (step.kind == read_tap)
        step.a = step.a / lines * tile_.slice_pitch + step.a % lines * tile_.pitch + std::exchange(step.b, 0);
      if (step.kind == write_result) step.b *= result_pitch;
    }
    Key* slots = slots_.with_room_for(network.slots * slot_keys);
    Key* results = results_.with_room_for(rows * result_pitch);
    for (std::size_t top = 0; top < area.height; top += rows) {
      loops_.select(steps_, tile_.row(top), slots, results, count);
      for (std::size_t y = top; y < std::min(top + rows, area.height); ++y)
        loops_.write(out.shape().type, results + (y - top) * result_pitch, start_of(out, area, y), count,
                     false);
    }
  }

 private:
  const KeyLoops<Key>& loops_ = key_loops<Key>();
  BorderedTile<Key> tile_;
  std::vector<SlotStep> steps_;
  Cells<Key> slots_, results_;
};

void emit_host_network(Lowering& lowering, const RankJob& job, const ScheduledProgram&) {
  lowering.on_host("network", [&](Host& host) {
    const Rank& rank = job.rank;
    const View in = host_view(job.in);
    const View out = host_view(job.out);
    const int rows = rank.around.window.height > 1 && out.shape().height > 1 ? host_network_rows : 1;
    const std::vector<std::int32_t>& by_count = rank.ranks_by_count();
    const SlottedNetwork& network =
        rank.tables->get({TableTag::host_network, {rows, in.shape().channels}}, [&] {
          return SlottedNetwork(make_network(rank.footprint, static_cast<int>(rank.rank), by_count,
                                             {1, rows, in.shape().channels}, 2));
        });
    visit_key(in.shape().type, [&]<class Key>(Key) {
      const TileNeeds needs{rank.around.window, sizeof(Key),
                            static_cast<double>(network.steps.size() * sizeof(Key)) / rows};
      for_each_tile<TileSelector<Key>>(&host, out.shape(), needs,
                                       [&](TileSelector<Key>& selector, const Rect& tile) {
                                         selector.select(rank, network, rows, in, out, tile);
                                       });
    });
  });
}

Reason host_cannot_select(const Target&, const RankJob& job) {
  constexpr int most_pixels = 225;  // Beyond these, working a network out takes long.
  return job.rank.footprint.count() > most_pixels
             ? Reason{"the footprint has more than # pixels", most_pixels}
             : Reason{};
}

/// A step takes longer on wider keys, and sliding does not.
Reason host_should_not_select(const Target&, const RankJob& job) {
  constexpr std::array most_by_size{225, 169, 100, 49};
  const int most = most_by_size.at(std::countr_zero(size_of(job.in.shape.type))) /
                   (is_line(job.rank.around.window) ? 3 : 1);
  if (job.rank.footprint.count() > most) return {"sliding is faster beyond # pixels", most};
  return job.out.shape.row_bytes() < 32 ? Reason{"the rows are too short for vectors"} : Reason{};
}

}  // namespace

Method<RankJob> host_network_method() {
  return {.name = "host-network",
          .devices = Devices::host,
          .cannot = host_cannot_select,
          .should_not = host_should_not_select,
          .emit = emit_host_network};
}

}  // namespace clfilter::detail
