// What an operation declares, once: the public Operation, and how it becomes nodes.
#pragma once

#include <clfilter/descriptors.hpp>

#include "graph/graph.hpp"

namespace clfilter::detail {

class GraphBuilder;

struct Descriptor {
  enum class Role {
    filters,
    names,          ///< Gives the result so far its "name".
    takes,          ///< Goes on from the result of that "name".
    marks_missing,  ///< Stands first, and its result is what later steps know as the input.
  };

  Operation operation;
  /// Adds the nodes for one step. Settings have been through normalised().
  void (*plan)(GraphBuilder& builder, const Settings& settings);
  /// Throws for settings that are each in range and together wrong, as far as that shows without an image.
  void (*check)(const Settings& settings) = nullptr;
  Role role = Role::filters;
  /// The names of the earlier results that a step reads beside its parameters, as its setting "named".
  std::vector<std::string> (*names_read)(const Settings& settings) = nullptr;
};

/// An operation with its settings, in a pipeline.
struct Step {
  Step(const Descriptor& what, const Settings& given);

  const Descriptor* descriptor;
  /// Images are placeholders here, so that a plan that is kept keeps no pixels alive.
  std::shared_ptr<const Settings> settings;
  std::vector<Operand> images;    ///< In the order of their parameters' names, and without the named ones.
  std::vector<Meaning> meanings;  ///< Of those.
  /// Whether the metadata of one marks missing samples. It then stands in `images` as floats, with NaN for
  /// those.
  bool has_missing = false;
};

using Steps = std::vector<std::shared_ptr<const Step>>;

/// The step that marks missing samples, or null.
inline const Step* marking_in(const Steps& steps) {
  return !steps.empty() && steps[0]->descriptor->role == Descriptor::Role::marks_missing ? steps[0].get()
                                                                                         : nullptr;
}

/// The images that a setting holds, if any.
std::span<const Operand> operands_in(const Setting& value);

/// With every value in its parameter's own type and range, and with the defaults.
Settings normalised(const Operation& operation, const Settings& given);

/// A setting that has a default, or is the argument.
template <class Value>
const Value& setting(const Settings& settings, std::string_view name) {
  return std::get<Value>(settings.find(name)->second);
}

template <class Value>
std::optional<Value> optional_setting(const Settings& settings, std::string_view name) {
  return settings.contains(name) ? std::optional(setting<Value>(settings, name)) : std::nullopt;
}

}  // namespace clfilter::detail
