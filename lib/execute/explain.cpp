#include "execute/explain.hpp"

#include "execute/cutting.hpp"
#include "execute/evaluate.hpp"
#include "execute/overrides.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

// A plan may have a million iterations, and a pass for each.
constexpr std::int64_t most_explained_iterations = 10000;
constexpr std::size_t most_explained_passes = 16;
/// Fewer are enough to find a job's programs. It is a multiple of the usual counts of fused steps.
constexpr std::int64_t most_surveyed_iterations = 120;
constexpr double likely_rounds = 32;

/// A launch of each program, by the program's key.
using LaunchOfEach = std::map<std::string, command::Launch>;

/// Stands in for the device, and for the images.
class BandExplainer final : public Runner, public Surroundings {
 public:
  BandExplainer(const Graph& graph, LaunchOfEach& programs) : graph_(graph), programs_(programs) {}

  void run(LaunchList& list) override {
    for (const Command& each : list) std::visit([this](const auto& command) { note(command); }, each);
  }
  std::shared_ptr<Buffer> buffer_in(Slot) const override { return nullptr; }
  /// So it lists the launches of a first call.
  std::shared_ptr<Buffer> find_table(const TableOwner&, const TableTag&) const override { return nullptr; }
  bool explains() const override { return true; }

  Plane fetch(Lowering& lowering, ImageNumber input, const Region& region) override {
    return lowering.allocate_image(with_size(graph_.inputs[input], region));
  }
  std::optional<Plane> output(Lowering&, const Region&) override { return std::nullopt; }
  void around_node(Lowering& lowering, const Node& node, const std::function<void()>& lower) override {
    stages.push_back({node.filter->properties.name});
    lower();
    lowering.flush();
  }

  std::vector<Explanation::Stage> stages;
  double work = 0;

 private:
  void note(const command::Launch& launch) {
    const WantedProgram& program = *launch.program.program;
    programs_.try_emplace(program.source.key(), launch);
    work += launch.grid.work * static_cast<double>(launch.grid.depth * launch.grid.frames);
    add({program.source.user ? program.source.user->filter.name() : program.source.files.back(),
         launch.program.schedule.name(), launch.grid.groups(), launch.program.schedule.group()});
  }
  void note(const command::RunOnHost& host) { add({host.name}); }
  void note(const command::Read&) { stages.back().reads_back = true; }
  void note(const Explanation::Choice& choice) {
    std::vector<Explanation::Choice>& choices = stages.back().choices;
    if (std::ranges::count(choices, choice) == 0) choices.push_back(choice);
  }
  /// The other commands are about memory, which the lowering adds up.
  void note(const auto&) {}

  void add(const Explanation::Launch& launch) {
    std::vector<Explanation::Launch>& launches = stages.back().launches;
    const auto same = std::ranges::find_if(launches, [&](const Explanation::Launch& other) {
      return other.program == launch.program && other.schedule == launch.schedule &&
             other.groups == launch.groups;
    });
    if (same == launches.end()) return launches.push_back(launch);
    ++same->times;
  }

  const Graph& graph_;
  LaunchOfEach& programs_;
};

class PlanExplainer {
 public:
  PlanExplainer(const Engine& engine, const RunOptions& options, std::int64_t most_iterations)
      : most_iterations_(most_iterations),
        overrides_(overrides_for(engine, options)),
        target_(*engine.backend, overrides_, engine.memory.available()) {
    explanation_.device = cat(target_.device().id, ", ", target_.device().name);
    explanation_.profile = target_.is_host() ? "host" : profile_of(target_).name;
  }

  void add_plan(const Engine& engine, const Graph& plan, Route route) {
    const Backend& backend = *engine.backend;
    const bool is_streamed = route == Route::rows;
    const std::size_t wanted = Bands(reserved_region(backend, plan, is_streamed)).bytes(plan);
    const Cutting cutting(backend, std::min(wanted, engine.memory.left_by_images()), is_streamed);
    if (route != Route::device) cutting.require_room_for_frames(plan);
    if (route != Route::device && !cutting.runs_uncut(plan)) return add_passes(plan, cutting);
    add_band(plan, Region::whole(plan.output()), 1, nullptr);
  }

  void add_region(const Graph& pass, const Region& region, const Measurements* measurements) {
    if (measurements != nullptr) return add_band(pass, region, 1, &(measurements_ = *measurements));
    BandExplainer explainer(pass, programs_);
    Lowering lowering(target_, explainer);
    add_measuring(explainer, lowering, pass.nodes[0], region);
  }

  Explanation explanation() {
    explanation_.programs = programs_.size();
    return std::move(explanation_);
  }

  JobNeeds needs(const Graph& graph) const {
    // Nobody has counted the passes that were left out, but they are very many.
    JobNeeds all{.work = work_ * (explanation_.has_more_passes ? 16 : 1)};
    all.follows_data = std::ranges::any_of(
        graph.nodes, [](const Node& node) { return node.filter->properties.follows_data; });
    for (const auto& [key, launch] : programs_) all.launches.push_back(launch);
    return all;
  }

 private:
  void add_passes(const Graph& plan, const Cutting& cutting) {
    PassCutter cutter(plan);
    while (!cutter.is_done() && explanation_.passes.size() < most_explained_passes) {
      const Graph graph = cutter.next(cutting.affordable_overlap(plan)).graph;
      const std::vector<Region> strips = cutting.strips_of_pass(graph);
      const auto bands_of = [&](const Region& strip) {
        return cutting.faster_bands(graph, strip).value_or(cutting.largest_bands(graph, strip));
      };
      const Bands first = bands_of(strips[0]);
      add_band(graph, first[0], first.count() * (strips.size() - 1) + bands_of(strips.back()).count(),
               &measurements_);
    }
    explanation_.has_more_passes = !cutter.is_done();
  }

  static Measurement add_measuring(BandExplainer& explainer, Lowering& lowering, const Node& node,
                                   const Region& part) {
    const Filter& filter = *node.filter;
    Measurement measurement;
    explainer.around_node(lowering, node, [&] {
      const Region held = filter.needs_to_measure(part);
      std::vector<Plane> planes;
      for (const ImageNumber input : std::span(node.inputs).first(filter.properties.measured_inputs))
        planes.push_back(as_filters_take(lowering, explainer.fetch(lowering, input, held)));
      measurement = filter.measure_in_rounds([&](const Measurement& earlier) {
        return filter.measure({lowering, planes, held, part, earlier});
      });
    });
    explainer.stages.back().name += " (measuring)";
    return measurement;
  }

  void add_band(const Graph& whole, const Region& band, std::size_t bands, Measurements* measurements) {
    Graph graph = whole;
    for (Node& node : graph.nodes) {
      // Where each iteration shrinks the image, the image limits their number.
      if (node.filter->properties.halo.shrink == PerAxis<std::size_t>{})
        node.iterations = std::min(node.iterations, most_iterations_);
    }
    for (Loop& loop : graph.loops) loop = {loop.first, loop.end, loop.state, 1};
    BandExplainer explainer(graph, programs_);
    Lowering lowering(target_, explainer);
    if (const Node& first = graph.nodes[0];
        measurements != nullptr && first.filter->properties.measures != Filter::Measures::never)
      (*measurements)[first.key] = add_measuring(explainer, lowering, first, graph.needs(band)[0]);
    const RunOptions silent;
    Monitor monitor(graph, silent);
    Evaluation{lowering, graph, explainer, monitor, measurements}.lower(band);
    lowering.flush();
    const std::span stages = std::span(explainer.stages).last(graph.nodes.size());
    for (std::size_t k = 0; k < stages.size(); ++k) {
      stages[k].iterations_left_out = whole.nodes[k].iterations - graph.nodes[k].iterations;
      if (const Loop* loop = whole.loop_around(k))
        stages[k].name += loop->is_until_stable ? ", in each round until nothing changes"
                                                : cat(", in each of ", loop->rounds, " rounds");
    }
    // A loop that ends when nothing changes allows far more rounds than it is likely to take.
    const double growth =
        whole.repeats_until_stable() ? likely_rounds : whole.total_iterations() / graph.total_iterations();
    work_ += explainer.work * static_cast<double>(bands) * growth;
    explanation_.passes.push_back(
        {with_size(graph.output(), band), bands, lowering.peak_bytes(), std::move(explainer.stages)});
  }

  std::int64_t most_iterations_;
  Overrides overrides_;
  Target target_;
  Measurements measurements_;
  LaunchOfEach programs_;
  double work_ = 0;
  Explanation explanation_;
};

}  // namespace

Explanation explain_plan(const Engine& engine, const Graph& plan, const RunOptions& options, Route route) {
  PlanExplainer explainer(engine, options, most_explained_iterations);
  explainer.add_plan(engine, plan, route);
  return explainer.explanation();
}

JobNeeds needs_of_plan(const Engine& engine, const Graph& plan, const RunOptions& options, Route route) {
  PlanExplainer explainer(engine, options, most_surveyed_iterations);
  explainer.add_plan(engine, plan, route);
  return explainer.needs(plan);
}

JobNeeds needs_of_pass(const Engine& engine, const Graph& pass, const Region& region,
                       const Measurements* measurements) {
  PlanExplainer explainer(engine, {}, most_surveyed_iterations);
  explainer.add_region(pass, region, measurements);
  return explainer.needs(pass);
}

}  // namespace clfilter::detail
