// What an operation declares, once: the public Operation, and how it becomes nodes.
#pragma once

#include <clfilter/descriptors.hpp>

#include "graph/graph.hpp"

namespace clfilter::detail {

class GraphBuilder;

struct Descriptor {
  enum class Role {
    filters,
    names,  ///< Gives the result so far its "name".
    takes,  ///< Goes on from the result of that "name".
    loads,  ///< Gives its own result a "name", and leaves the result so far as it is.
    // A pipeline has at most one step of each of the next four, and they stand first, in this order.
    marks_missing,  ///< Its result is what later steps know as the input.
    decodes,        ///< Likewise. It brings samples into linear light.
    sets_spacing,
    /// The output is the gradient of the "image" with that number, from the "gradient" of the steps' result.
    goes_back,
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
  bool names_alpha;  ///< The setting "alpha" was given, and is not just its default.
};

using Steps = std::vector<std::shared_ptr<const Step>>;

/// The first step in a role, or null.
inline const Step* step_in_role(const Steps& steps, Descriptor::Role role) {
  const auto found = std::ranges::find(steps, role, [](const auto& step) { return step->descriptor->role; });
  return found != steps.end() ? found->get() : nullptr;
}

inline const Step* marking_in(const Steps& steps) {
  return step_in_role(steps, Descriptor::Role::marks_missing);
}

/// The images that a setting holds, if any.
std::span<const Operand> operands_in(const Setting& value);

/// With every value in its parameter's own type and range, and with the defaults.
Settings normalised(const Operation& operation, const Settings& given);

/// Whether any is a length with a unit. Those stay text until in_pixels() is called.
bool has_units(const Operation& operation, const Settings& settings);
Settings in_pixels(const Operation& operation, Settings settings, const Spacing& spacing, const Shape& shape);

/// Of the kind `sigmas`. Each has one number for all axes, or one for X, Y and perhaps Z.
std::vector<std::vector<double>> sigmas_in(const Setting& value);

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
