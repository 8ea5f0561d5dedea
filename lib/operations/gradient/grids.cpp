// The gradients of the nodes that move pixels.

#include "operations/gradient/filters.hpp"
#include "operations/gradient/rules.hpp"

namespace clfilter::detail {
namespace {

GatheredLine transposed(const LineResampling& line) {
  std::vector<GatheredLine::Share> shares;
  for (Index result = 0; result < std::ssize(line.taps); ++result) {
    const LineTaps& taps = line.taps[result];
    for (Index k = 0; k < taps.count; ++k) {
      const Index sample = remap(taps.first + k, static_cast<Index>(line.size), line.border);
      if (sample >= 0)
        shares.push_back({sample, result, taps.count == 1 ? 1 : line.weights[result * line.most_taps + k]});
    }
  }
  return {line.size, std::move(shares)};
}

}  // namespace

GradientRule rule_for_lines(std::vector<std::shared_ptr<const LineResampling>> lines) {
  return [all = std::move(lines)](GraphBuilder& builder, const BackwardCall& call) {
    for (std::size_t k = all.size(); k-- > 0;) {
      const Sides sides = sides_of_shape(builder.shape());
      add_gathering(
          builder,
          [&](std::size_t axis) {
            return axis == all[k]->axis ? transposed(*all[k]) : GatheredLine::unchanged(sides[axis]);
          },
          k == 0 ? call.type : builder.real());
    }
  };
}

GradientRule rule_for_part(Anchor corner) {
  return [=](GraphBuilder& builder, const BackwardCall& call) {
    add_placing(builder, sides_of_shape(builder.shape_of(call.input())), {}, offset_of(corner),
                sides_of_shape(builder.shape()), call.type);
  };
}

}  // namespace clfilter::detail
