#include "pipeline/segment.hpp"

namespace clfilter::detail {
namespace {

void extend(Segment& segment, const Plan& plan, std::size_t index, std::int64_t first, std::int64_t rounds) {
  const Stage& stage = plan.stages[index];
  const Pass::Needs& needs = stage.pass->needs;
  const SampleType out = first + rounds == stage.rounds ? stage.out : plan.real;
  const std::size_t real = size_of(plan.real);
  const std::size_t planes = rounds > 1 ? 2 * real : size_of(segment.out.type) + size_of(out);
  segment.pixel_bytes = std::max(segment.pixel_bytes, (planes + needs.scratch * real) * segment.in.channels);
  segment.has_scratch = segment.has_scratch || !segment.moves.empty() || rounds > 1 || needs.scratch > 0;
  segment.stateful = segment.stateful || needs.stateful;
  segment.out = with_type(stage.pass->shape_after(segment.out, rounds), out);
  segment.moves.push_back({index, first, rounds, out});

  Reach& reach = segment.reach;
  const auto count = static_cast<std::size_t>(rounds);
  if (needs.reach.edge != Reach::Edge::none) reach.edge = needs.reach.edge;
  reach.x += count * needs.reach.x;
  reach.y += count * needs.reach.y;
  reach.shrink_x += count * needs.reach.shrink_x;
  reach.shrink_y += count * needs.reach.shrink_y;
  reach.whole_rows = needs.reach.whole_rows;
}

bool may_follow(const Segment& segment, const Pass::Needs& needs) {
  const Reach::Edge edge = segment.reach.edge;
  const bool same_edges =
      edge == Reach::Edge::none || needs.reach.edge == Reach::Edge::none || edge == needs.reach.edge;
  return same_edges && !needs.inspects && !needs.reach.whole_rows && !segment.reach.whole_rows;
}

std::size_t rounds_within(std::size_t most, std::size_t used, std::size_t each) {
  return each == 0 || most == SIZE_MAX ? SIZE_MAX : (most - std::min(most, used)) / each;
}

}  // namespace

Segment Segment::whole(const Plan& plan) {
  Segment segment{plan.input};
  for (std::size_t index = 0; index < plan.stages.size(); ++index)
    extend(segment, plan, index, 0, plan.stages[index].rounds);
  return segment;
}

Segment Segment::next(const Plan& plan, const Segment* previous, std::size_t most_x, std::size_t most_y) {
  Segment segment{previous != nullptr ? previous->out : plan.input};
  const Move last = previous != nullptr ? previous->moves.back() : Move{};
  std::int64_t first = last.first + last.rounds;
  for (std::size_t index = last.stage; index < plan.stages.size(); ++index, first = 0) {
    const Stage& stage = plan.stages[index];
    if (first == stage.rounds) continue;
    const Pass::Needs& needs = stage.pass->needs;
    const Reach& all = segment.reach;
    const Reach& one = needs.reach;
    const auto left = static_cast<std::size_t>(stage.rounds - first);
    std::size_t rounds =
        std::min({needs.barrier ? 1 : left, rounds_within(most_x, all.overlap_x(), one.overlap_x()),
                  rounds_within(most_y, all.overlap_y(), one.overlap_y())});
    if (segment.moves.empty()) {
      rounds = std::max<std::size_t>(rounds, 1);
    } else if (rounds == 0 || !may_follow(segment, needs)) {
      break;
    }
    extend(segment, plan, index, first, static_cast<std::int64_t>(rounds));
    if (needs.barrier || rounds < left) break;
  }
  return segment;
}

bool Segment::ends(const Plan& plan) const {
  return moves.back().stage + 1 == plan.stages.size() &&
         moves.back().first + moves.back().rounds == plan.stages.back().rounds;
}

}  // namespace clfilter::detail
