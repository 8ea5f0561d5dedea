// The public face of graphs and passes.

#include "execute/banded_run.hpp"
#include "execute/dispatch.hpp"

namespace clfilter {
namespace {

void require_part(const Shape& whole, const Region& region, const Shape& given) {
  const Shape wanted = detail::with_size(whole, region);
  if (to_string(wanted) != to_string(given))
    throw InvalidArgument(
        detail::cat("the region is ", to_string(wanted), ", but its view is ", to_string(given)));
}

void require_inside(const Region& region, const Shape& shape) {
  if (region.pixels() == 0 || !detail::contains(Region::whole(shape), region))
    throw InvalidArgument(
        detail::cat("a region must have pixels, and lie inside its image of ", to_string(shape)));
}

/// The caller's view need not say that it has alpha.
detail::InputImage input_of(ConstView part, const Region& region, const Shape& whole) {
  require_part(whole, region, part.shape());
  return {{part.row(0), detail::with_size(whole, region), part.strides()}, region, whole};
}

}  // namespace

Shape Plan::output_shape() const { return graph_->output(); }

std::vector<PlanPass> Plan::passes(std::size_t overlap) const {
  std::vector<PlanPass> all;
  for (detail::PassCutter cutter(*graph_); !cutter.is_done();)
    all.push_back(PlanPass(std::make_shared<detail::Pass>(cutter.next({overlap, overlap, overlap}))));
  return all;
}

std::vector<std::size_t> PlanPass::inputs() const { return pass_->inputs; }
std::size_t PlanPass::output() const { return pass_->output; }
Shape PlanPass::output_shape() const { return pass_->graph.output(); }

std::vector<Region> PlanPass::needs(const Region& region) const {
  require_inside(region, output_shape());
  std::vector<Region> regions = pass_->graph.needs(region);
  regions.resize(pass_->inputs.size());
  return regions;
}

std::optional<std::size_t> PlanPass::measures() const {
  return pass_->measures() ? std::optional(pass_->graph.nodes[0].key) : std::nullopt;
}

std::vector<Region> PlanPass::needs_to_measure(const Region& region) const {
  require_inside(region, pass_->graph.inputs[0]);
  std::vector<Region> regions(pass_->measured_inputs(),
                              pass_->graph.nodes[0].filter->needs_to_measure(region));
  return regions;
}

Measurement PlanPass::measure(const Context& context, std::span<const ConstView> parts, const Region& region,
                              const Measurement& earlier) const {
  const std::vector<Region> regions = needs_to_measure(region);
  if (parts.size() != regions.size())
    throw InvalidArgument(detail::cat("the pass measures ", regions.size(), " inputs, not ", parts.size()));
  std::vector<detail::InputImage> inputs;
  for (std::size_t k = 0; k < parts.size(); ++k)
    inputs.push_back(input_of(parts[k], regions[k], pass_->graph.inputs[k]));
  const RunOptions options;
  const Context runner = detail::context_for_pass(context, pass_->graph, region, nullptr, options);
  detail::BandedRun run(detail::Access::engine(runner), detail::measuring_part(*pass_), region, options);
  return run.measure(*pass_, inputs, region, earlier);
}

std::array<std::size_t, 3> Plan::origin() const {
  const auto middle = graph_->place_of(graph_->image_count() - 1).to_input({0.5, 0.5, 0.5});
  std::array<std::size_t, 3> pixel{};
  std::ranges::transform(middle, pixel.begin(),
                         [](double at) { return static_cast<std::size_t>(std::max(at, 0.0)); });
  return pixel;
}

Provenance Plan::provenance() const {
  const detail::Meaning& meaning = graph_->meaning;
  const auto [input, to_input] = graph_->place_of(graph_->image_count() - 1);
  Provenance found{.keeps_levels = meaning.has_input_levels};
  if (input != 0) return {};
  if (meaning.is_on_input_grid) found.to_input = to_input.for_indices().rows;
  if (meaning.has_input_channels) found.channels = meaning.picked_channels;
  for (int channel = 0;
       found.channels && meaning.picked_channels.empty() && channel < output_shape().channels; ++channel)
    found.channels->push_back(channel);
  return found;
}

int PlanPass::measuring_rounds() const { return pass_->graph.nodes[0].filter->properties.measuring_rounds; }

Measurement PlanPass::conclude(const Measurement& merged, const Measurement& earlier) const {
  return pass_->graph.nodes[0].filter->conclude(merged, earlier);
}

bool Plan::needs_whole_image() const { return graph_->needs_whole_image(); }

Measurement PlanPass::merge(const Measurement& first, const Measurement& second) const {
  return pass_->graph.nodes[0].filter->merge(first, second);
}

std::optional<DataTable> PlanPass::table_of(const Measurement& measurement) const {
  return pass_->graph.nodes[0].filter->table_of(measurement);
}

bool PlanPass::needs_whole_frames() const { return pass_->graph.needs_whole_frames(); }

void PlanPass::run_into(const Context& context, std::span<const ConstView> parts, const Region& region,
                        const Measurements& measurements, View out, const RunOptions& options) const {
  const std::vector<Region> regions = needs(region);
  if (parts.size() != regions.size())
    throw InvalidArgument(detail::cat("the pass has ", regions.size(), " inputs, not ", parts.size()));
  require_part(output_shape(), region, out.shape());
  std::vector<detail::InputImage> inputs;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (detail::may_overlap(parts[k], out))
      throw InvalidArgument("a pass cannot write into the memory of its input");
    inputs.push_back(input_of(parts[k], regions[k], pass_->graph.inputs[k]));
  }
  const Context runner = detail::context_for_pass(context, pass_->graph, region, &measurements, options);
  detail::BandedRun run(detail::Access::engine(runner), pass_->graph, region, options);
  run.run(*pass_, inputs, measurements, region, out);
  run.finish();
}

}  // namespace clfilter
