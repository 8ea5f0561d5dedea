#include "operations/alpha/hiding.hpp"

#include "methods/alpha/alpha.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

class AlphaFilter final : public Filter {
 public:
  AlphaFilter(SampleType real, int channels, const AlphaWork& work)
      : Filter({.name = "alpha"}), real_(real), channels_(channels), work_(work) {}

  void run(const FilterCall& call) const override {
    emit_alpha(call.lowering, real_, channels_, work_, call.in(), call.inputs.back(), call.out);
  }

 private:
  SampleType real_;
  int channels_;
  AlphaWork work_;
};

}  // namespace

void add_alpha_work(GraphBuilder& builder, const AlphaWork& work, SampleType type,
                    std::optional<ImageNumber> second) {
  std::vector<ImageNumber> inputs{builder.current()};
  if (second) inputs.push_back(*second);
  builder.add(std::make_shared<AlphaFilter>(builder.real(), builder.shape().channels, work), inputs, type);
}

void hide_colours(GraphBuilder& builder, double colour) {
  const SampleType type = builder.shape().type;
  const bool is_held = std::isnan(colour) ? !is_integer(type) : marker_in(type, colour) == colour;
  add_alpha_work(builder, {AlphaWork::Action::hide, colour}, is_held ? type : builder.real());
}

void restore_hidden(GraphBuilder& builder, ImageNumber before, Anchor corner, SampleType type) {
  add_alpha_work(builder, {AlphaWork::Action::restore}, type, part_under(builder, before, corner));
}

void hide_gaps_of_map(GraphBuilder& builder, Alpha alpha, ImageNumber second, const Meaning& of_second) {
  if (of_second.is_map && heeds_alpha(builder, alpha) && builder.shape_of(second).alpha)
    add_alpha_work(builder, {AlphaWork::Action::share_hidden}, builder.shape().type, second);
}

void end_rank_with_alpha(GraphBuilder& builder, Alpha alpha, ImageNumber before, Anchor corner) {
  if (alpha == Alpha::keep) return restore_hidden(builder, before, corner, builder.shape().type);
  if (!is_integer(builder.shape().type)) hide_colours(builder, 0);
}

}  // namespace clfilter::detail
