#include "graph/plan_cache.hpp"

#include "values/weights.hpp"

namespace clfilter::detail {
namespace {

bool are_alike(const Operand& a, const Operand& b) { return a.shape() == b.shape() && a.name() == b.name(); }

/// Images count as equal if their shapes are.
bool plans_alike(const Setting& a, const Setting& b) {
  const auto equals_b = [&]<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, Operand> || std::is_same_v<Value, std::vector<Operand>>) {
      return std::ranges::equal(operands_in(a), operands_in(b), are_alike);
    } else if constexpr (std::is_same_v<Value, Kernel>) {
      const auto& other = std::get<Kernel>(b);
      return value == other && value.for_volumes() == other.for_volumes();
    } else if constexpr (std::is_same_v<Value, double>) {
      return value == std::get<double>(b) || (std::isnan(value) && std::isnan(std::get<double>(b)));
    } else {
      return value == std::get<Value>(b);
    }
  };
  return a.index() == b.index() && std::visit(equals_b, a);
}

double fingerprint_of(const Steps& steps) {
  double total = 0;
  for (const auto& step : steps) {
    for (const auto& [name, value] : *step->settings) {
      if (const auto* kernel = std::get_if<Kernel>(&value)) total += std::abs(kernel->at(0, 0));
    }
  }
  return total;
}

std::size_t count_weights(const Settings& settings) {
  std::size_t count = 0;
  for (const auto& [name, value] : settings) {
    if (const auto* kernel = std::get_if<Kernel>(&value)) count += Weights::of(*kernel).stored_count();
    if (const auto* footprint = std::get_if<Footprint>(&value))
      count += footprint->is_rectangle() ? 0 : footprint->chords().size();
  }
  return count;
}

}  // namespace

bool PlanCache::Entry::is_for(const Steps& wanted, const Shape& input, const Meaning& meaning,
                              SampleType output) const {
  const auto same_setting = [](const auto& a, const auto& b) {
    return a.first == b.first && plans_alike(a.second, b.second);
  };
  const auto same_step = [&](const auto& kept, const std::shared_ptr<const Step>& step) {
    return kept.descriptor == step->descriptor && kept.meanings == step->meanings &&
           std::ranges::equal(*kept.settings, *step->settings, same_setting);
  };
  return graph->inputs[0] == input && graph->inputs[0].lacks_y() == input.lacks_y() &&
         graph->output().type == output && input_meaning == meaning &&
         std::ranges::equal(steps, wanted, same_step);
}

std::shared_ptr<const Graph> PlanCache::get(const Steps& steps, const Shape& input, const Meaning& meaning,
                                            SampleType output) {
  const double fingerprint = fingerprint_of(steps);
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.fingerprint == fingerprint && entry.is_for(steps, input, meaning, output);
  });
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
    return found->graph;
  }

  lock.unlock();
  Entry entry{{},
              meaning,
              std::make_shared<Graph>(GraphBuilder::build(steps, input, meaning, output, services_)),
              0,
              fingerprint};
  for (const auto& step : steps) {
    entry.steps.push_back({step->descriptor, step->settings, step->meanings});
    entry.weights += count_weights(*step->settings);
  }
  lock.lock();
  weights_ += entries_.emplace_front(std::move(entry)).weights;
  // The newest stays whatever its size, because a call asks for its plan more than once.
  for (; entries_.size() > 1 && (entries_.size() > most_plans || weights_ > most_weights);
       entries_.pop_back())
    weights_ -= entries_.back().weights;
  return entries_.front().graph;
}

}  // namespace clfilter::detail
