#include "execute/cutting.hpp"

#include <numeric>

#include "execute/strips.hpp"

namespace clfilter::detail {
namespace {

[[noreturn]] void refuse_for_memory(const std::string& cause) {
  throw OutOfMemory(
      Message(cat("the job does not fit in device memory, even in bands (", cause, "); allow it more ("))
      << Mention{"max_memory"} << "), or use another device");
}

/// The output leaves along its slowest axis. An input that passes by may have a slower one.
std::size_t axis_of_strips(const Graph& graph) {
  const std::size_t own = streamed_axis(graph.output());
  return graph.reads_out_of_order() ? own : std::max(own, streamed_axis(graph.inputs[0]));
}

/// Enough rows to be worth a launch, and to make their halo a small part, unless that takes much memory.
std::size_t strip_size(const Graph& graph, std::size_t axis) {
  constexpr std::size_t ample_bytes = std::size_t{48} << 20;
  const Shape& shape = graph.output();
  const std::size_t all = Region::whole(shape).axes[axis].size;
  if (graph.needs_whole_frames()) return axis < filtered_axes ? all : 1;
  const auto rows_needed = [&](std::size_t rows) {
    const Region strip = strip_of(shape, axis, {static_cast<Index>((all - rows) / 2), rows});
    return graph.needs(strip)[0].axes[axis].size;
  };
  // A smaller image takes several of the input's rows for each of its own.
  const std::size_t few = std::min<std::size_t>(std::max<std::size_t>(all, 3) - 2, 8);
  const std::size_t step =
      std::max<std::size_t>((std::max(rows_needed(few), rows_needed(1)) - rows_needed(1)) / few, 1);
  const std::size_t each = std::max(
      shape.bytes() / all, step * graph.inputs[0].bytes() / Region::whole(graph.inputs[0]).axes[axis].size);
  // The halo is counted in the output's rows. Under a rotation the whole image would count as one.
  const auto moves_at_random = [](const Node& node) { return node.filter->properties.reads_out_of_order; };
  const std::size_t halo =
      std::ranges::any_of(graph.nodes, moves_at_random) ? 0 : (rows_needed(1) - 1) / step;
  return std::min(std::max({comfortable_bytes / 2 / each, std::min(4 * halo, ample_bytes / each), halo / 2,
                            std::size_t{1}}),
                  all);
}

/// False if its rows pass by, and are to be filtered as they do.
bool may_run_whole(const Backend& backend, const Graph& plan, bool is_streamed) {
  const bool has_own_memory = !backend.traits().shares_memory && backend.info().kind != DeviceKind::reference;
  return !is_streamed || (plan.needs_whole_image() && has_own_memory);
}

}  // namespace

Region reserved_region(const Backend& backend, const Graph& plan, bool is_streamed) {
  if (may_run_whole(backend, plan, is_streamed)) return Region::whole(plan.output());
  // Several strips, so that their halos are a small part, and the plan need not be cut into more passes for
  // lack of memory.
  constexpr std::size_t strips = 8;
  const std::size_t axis = axis_of_strips(plan);
  const std::size_t all = Region::whole(plan.output()).axes[axis].size;
  return strip_of(plan.output(), axis, {0, std::min(strips * strip_size(plan, axis), all)});
}

Cutting::Cutting(const Backend& backend, std::size_t reserved, bool is_streamed)
    : backend_(backend),
      // At least two planes share the budget, and so each is within the largest allocation.
      budget_(std::min<std::size_t>(reserved, backend.info().max_allocation * 2)),
      is_streamed_(is_streamed),
      shares_memory_(backend.traits().shares_memory) {}

std::vector<Region> Cutting::strips_of_pass(const Graph& pass) const {
  if (!is_streamed_) return {Region::whole(pass.output())};
  const std::size_t axis = axis_of_strips(pass);
  return strips_of(pass.output(), axis, strip_size(pass, axis));
}

std::size_t Cutting::room_beside(const Graph& pass, const std::vector<Region>& strips) const {
  if (shares_memory_ || strips.size() < 2) return 0;
  return budget_ - std::min(budget_, Bands(strips[0]).bytes(pass));
}

bool Cutting::runs_uncut(const Graph& plan) const {
  if (!may_run_whole(backend_, plan, is_streamed_) ||
      plan.device_bytes(Region::whole(plan.output())) > budget_)
    return false;
  if (!faster_bands(plan, Region::whole(plan.output()))) return true;
  PassCutter cutter(plan);
  return cutter.next(affordable_overlap(plan)).measures() || !cutter.is_done();
}

void Cutting::require_room_for_frames(const Graph& plan) const {
  for (Node node : plan.nodes) {
    if (!node.filter->properties.needs_whole_frames) continue;
    Graph alone{plan.real, plan.input_shapes(node)};
    std::iota(node.inputs.begin(), node.inputs.end(), 0);
    alone.nodes.push_back(node);
    const std::size_t bytes = Bands::least_bytes(alone, Region::whole(node.shape));
    if (bytes > budget_)
      throw OutOfMemory(
          Message(cat(node.filter->properties.name, " needs a whole ",
                      node.shape.is_volume() ? "volume" : "image", " at once, in ", divide_up(bytes, 1 << 20),
                      " MiB, and there is room for ",
                      with_digits(static_cast<double>(budget_) / (1 << 20), 4), " MiB; allow it more ("))
          << Mention{"max_memory"} << "), crop the image, or use another device");
  }
}

Bands Cutting::largest_bands(const Graph& graph, const Region& region) const {
  if (std::optional<Bands> bands = Bands::within(graph, region, budget_)) return *bands;
  refuse_for_memory(failures_ > 0 ? first_failure_
                                  : cat("the smallest needs ", Bands::least_bytes(graph, region),
                                        " bytes, and there is room for ", budget_));
}

std::optional<Bands> Cutting::faster_bands(const Graph& graph, const Region& region) const {
  const Bands one(region);
  // The smallest bands whose halos add little work.
  for (std::size_t bytes = 2 * comfortable_bytes;
       shares_memory_ && is_streamed_ && bytes < std::min(one.bytes(graph), budget_); bytes *= 2) {
    std::optional<Bands> bands = Bands::within(graph, region, bytes);
    if (bands && bands->bytes_per_pixel(graph) <=
                     (bytes < 8 * comfortable_bytes ? 1.25 : 2) * one.bytes_per_pixel(graph))
      return bands;
  }
  if (one.bytes(graph) <= 4 * comfortable_bytes || (shares_memory_ && !graph.has_scratch()))
    return std::nullopt;
  constexpr double most_waste = 1.35;
  const auto comfortable = [&](bool keeps_rows) {
    const std::optional<Bands> bands =
        Bands::within(graph, region, std::min(budget_, comfortable_bytes), keeps_rows);
    return bands && bands->bytes_per_pixel(graph) <= most_waste * one.bytes_per_pixel(graph) ? bands
                                                                                             : std::nullopt;
  };
  // A CPU works on whole rows where they lie, but parts of rows are copied in and out.
  const std::optional<Bands> of_whole_rows = shares_memory_ ? comfortable(true) : std::nullopt;
  return of_whole_rows ? of_whole_rows : comfortable(false);
}

PerAxis<std::size_t> Cutting::affordable_overlap(const Graph& plan) const {
  const Shape& shape = plan.inputs[0];
  const std::size_t pixels = budget_ / (2 * with_type(shape, plan.real).pixel_bytes());
  const auto side = static_cast<std::size_t>(shape.depth > 1 ? std::cbrt(pixels) : std::sqrt(pixels));
  const auto beside = [&](std::size_t others) { return std::max(side, pixels / others) / 4; };
  return {beside(shape.height * shape.depth), beside(shape.width * shape.depth),
          beside(shape.width * shape.height)};
}

void Cutting::note_failure(const OutOfMemory& error, std::size_t bytes) {
  constexpr int most_failures = 8;
  if (failures_++ == 0) first_failure_ = error.what();
  if (failures_ == most_failures) refuse_for_memory(first_failure_);
  budget_ = std::min(budget_, bytes) / 2;
}

}  // namespace clfilter::detail
