#include "graph/branches.hpp"

#include <clfilter/error.hpp>

namespace clfilter::detail {
namespace {

using Role = Descriptor::Role;

const std::string& name_in(const Step& step) { return setting<std::string>(*step.settings, "name"); }

bool gives_a_name(const Step& step) {
  return step.descriptor->role == Role::names || step.descriptor->role == Role::loads;
}

std::vector<std::string> names_read_by(const Step& step) {
  if (step.descriptor->role == Role::takes) return {name_in(step)};
  std::vector<std::string> names;
  for (const auto& [parameter, value] : *step.settings) {
    for (const Operand& image : operands_in(value)) {
      if (!image.name().empty()) names.push_back(image.name());
    }
  }
  return names;
}

}  // namespace

Branches::Branches(const Steps& steps)
    : reads(steps.size()), uses(steps.size() + 1), leads_to_output(steps.size() + 1) {
  std::map<std::string, std::size_t> results{{"in", 0}};
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const Step& step = *steps[k];
    const Role role = step.descriptor->role;
    if (role == Role::names) {
      results[name_in(step)] = output;
    } else if (role == Role::takes) {
      output = results.at(name_in(step));
    } else if (role == Role::loads) {
      results[name_in(step)] = k + 1;
    } else if (role != Role::sets_spacing && role != Role::goes_back) {
      reads[k].first = output;
      for (const std::string& name : names_read_by(step)) reads[k].named[name] = results.at(name);
      output = k + 1;
      if (role == Role::marks_missing || role == Role::decodes) results["in"] = output;
    }
  }
  // The steps that stand first also set up the plan, and so count even if the output comes from a loaded
  // image.
  if (const std::size_t input = results["in"]; step_in_role(steps, Role::loads) != nullptr) ++uses[input];
  ++uses[output];
  leads_to_output[output] = true;
  for (std::size_t k = steps.size(); k-- > 0;) {
    if (uses[k + 1] == 0 && steps[k]->descriptor->operation.gives_table()) uses[k + 1] = 1;
    if (uses[k + 1] == 0) continue;
    const auto use = [&](std::size_t result) {
      ++uses[result];
      if (leads_to_output[k + 1]) leads_to_output[result] = true;
    };
    if (steps[k]->descriptor->role != Role::loads) use(reads[k].first);
    for (const auto& [name, result] : reads[k].named) use(result);
  }
}

std::optional<SampleType> own_type_of_result(const Steps& steps, SampleType input) {
  using enum Effect::Levels;
  if (std::ranges::none_of(
          steps, [](const auto& step) { return step->descriptor->operation.effect.type.has_value(); }))
    return std::nullopt;
  const Branches branches(steps);
  std::vector<std::optional<SampleType>> types(steps.size() + 1);
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const Effect effect = steps[k]->descriptor->operation.effect;
    if (effect.levels == masks || effect.levels == stretches) continue;
    std::optional<SampleType>& type = types[k + 1] =
        effect.type ? effect.type : types[branches.reads[k].first];
    // Arithmetic with such a result must not squeeze it into the input's integers.
    for (const auto& [name, result] : branches.reads[k].named) {
      if (!type && is_integer(input) && (effect.levels == computes || effect.levels == states))
        type = types[result];
    }
  }
  return types[branches.output];
}

void require_known_names(const Steps& steps, const Step& next) {
  if (gives_a_name(next) && name_in(next) == "in")
    throw InvalidArgument("@in is the input; choose another name");
  const auto table_of = [](const Step& step) {
    return optional_setting<std::string>(*step.settings, "table");
  };
  if (const auto table = table_of(next);
      table && std::ranges::any_of(steps, [&](const auto& step) { return table_of(*step) == table; }))
    throw InvalidArgument(
        cat("an earlier step gives the table ", in_quotes(*table), "; choose another name"));
  for (const std::string& name : names_read_by(next)) {
    std::vector<std::string> known{"@in"};
    for (const auto& step : steps) {
      if (gives_a_name(*step) && std::ranges::count(known, cat("@", name_in(*step))) == 0)
        known.push_back(cat("@", name_in(*step)));
    }
    if (std::ranges::count(known, cat("@", name)) == 0)
      throw InvalidArgument(
          cat("no earlier result is named ", in_quotes(cat("@", name)), "; use ", one_of(known)));
  }
}

}  // namespace clfilter::detail
