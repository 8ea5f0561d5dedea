// The list of operations.

#include "operations/registry.hpp"

#include <clfilter/error.hpp>

// The descriptor that the operation's folder defines as describe_NAME().
#define DESCRIBED(name)                  \
  [] {                                   \
    extern Descriptor describe_##name(); \
    return describe_##name();            \
  }()

namespace clfilter {
namespace detail {

// This is static, because in an unnamed namespace the functions that it declares could not be linked.
static std::vector<Descriptor> all_descriptors() {
  std::vector<Descriptor> all;
  const auto add = [&](const char* group, std::initializer_list<Descriptor> members) {
    for (const Descriptor& member : members) all.emplace_back(member).operation.group = group;
  };
  add("blur, sharpen and find edges",
      {DESCRIBED(correlate), DESCRIBED(convolve), DESCRIBED(stencil), DESCRIBED(gaussian), DESCRIBED(unsharp),
       DESCRIBED(deconvolve), DESCRIBED(gradient), DESCRIBED(laplace), DESCRIBED(dog), DESCRIBED(ridges),
       DESCRIBED(deviation)});
  add("remove noise and speckle",
      {DESCRIBED(median), DESCRIBED(percentile), DESCRIBED(majority), DESCRIBED(bilateral), DESCRIBED(nlm),
       DESCRIBED(lee), DESCRIBED(kuan), DESCRIBED(frost), DESCRIBED(srad)});
  add("change shapes and remove backgrounds",
      {DESCRIBED(erode), DESCRIBED(dilate), DESCRIBED(open), DESCRIBED(close), DESCRIBED(top_hat),
       DESCRIBED(black_hat), DESCRIBED(rolling_ball), DESCRIBED(erode_heights), DESCRIBED(dilate_heights)});
  add("change the size and the grid", {DESCRIBED(crop), DESCRIBED(pad), DESCRIBED(resize), DESCRIBED(rotate),
                                       DESCRIBED(affine), DESCRIBED(project)});
  add("change channels and levels",
      {DESCRIBED(channel), DESCRIBED(grey), DESCRIBED(flatten), DESCRIBED(rescale), DESCRIBED(clahe)});
  add("find and measure objects",
      {DESCRIBED(threshold), DESCRIBED(local_threshold), DESCRIBED(peaks), DESCRIBED(canny),
       DESCRIBED(fill_holes), DESCRIBED(clear_border), DESCRIBED(keep_objects), DESCRIBED(label),
       DESCRIBED(distance), DESCRIBED(nearest), DESCRIBED(expand_labels), DESCRIBED(reconstruct),
       DESCRIBED(watershed), DESCRIBED(measure)});
  add("compute", {DESCRIBED(calc), DESCRIBED(add), DESCRIBED(subtract), DESCRIBED(multiply),
                  DESCRIBED(divide), DESCRIBED(abs), DESCRIBED(sqrt), DESCRIBED(matmul), DESCRIBED(program)});
  // These have no option of their own, and are not among operations(). Two are for clfilter.ndimage,
  // and the last two for gradients.
  add("", {DESCRIBED(keep_as), DESCRIBED(take), DESCRIBED(load), DESCRIBED(nodata), DESCRIBED(linear),
           DESCRIBED(spacing), DESCRIBED(interpolate), DESCRIBED(spline_filter), DESCRIBED(learned_sum),
           DESCRIBED(backward)});
  return all;
}

const std::vector<Descriptor>& descriptors() {
  // It is never destroyed, because a static of the caller's may run a pipeline at exit.
  static const auto& all = *new std::vector(all_descriptors());
  return all;
}

void plan_as(GraphBuilder& builder, std::string_view operation, const Settings& settings) {
  const Descriptor& descriptor = descriptor_named(operation);
  descriptor.plan(builder, normalised(descriptor.operation, settings));
}

const Descriptor& descriptor_named(std::string_view name) {
  for (const Descriptor& descriptor : descriptors()) {
    if (descriptor.operation.name == name) return descriptor;
  }
  throw InvalidArgument(cat("there is no operation ", in_quotes(name)));
}

}  // namespace detail

std::span<const Operation* const> operations() {
  static const std::vector<const Operation*> all = [] {
    std::vector<const Operation*> list;
    for (const detail::Descriptor& descriptor : detail::descriptors()) {
      if (!descriptor.operation.option.empty()) list.push_back(&descriptor.operation);
    }
    return list;
  }();
  return all;
}

}  // namespace clfilter
