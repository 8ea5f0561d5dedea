// Compiles our functions of a window for the reference, on the host's copy of what they use of the contract.

#include "primitives/function/built_in.hpp"

#include "values/device_code.hpp"

namespace clfilter::detail {
namespace device_code {

int centre_along(const auto* w, int axis) { return w->before[axis]; }
int size_along(const auto* w, int axis) { return w->size[axis]; }
int channels(const auto* w) { return w->channels; }

/// The offsets are within the window's size.
bool in_window3(const auto* w, int dx, int dy, int dz) {
  return w->mask[((dz + w->before[2]) * w->size[1] + dy + w->before[1]) * w->size[0] + dx + w->before[0]] !=
         0;
}

template <class Real>
Real tap(const HostWindow<Real>* w, int /*input*/, int dx, int dy, int dz, int c) {
  if (!in_window3(w, dx, dy, dz)) return NAN;
  const Real* centre = w->centre + (c - w->channel) * w->steps[3];
  const Real value = centre[dx * w->steps[0] + dy * w->steps[1] + dz * w->steps[2]];
  return w->keeps_alpha && value == hidden_colour ? *centre : value;
}
auto at3(const auto* w, int dx, int dy, int dz) { return tap(w, 0, dx, dy, dz, w->channel); }
auto at(const auto* w, int dx, int dy) { return at3(w, dx, dy, 0); }

#include "values/enter_device_code.hpp"
#define Window HostWindow<lanes>
#include "program/each_tap.cl"
//
#include "edges/bilateral.cl"
#include "edges/speckle.cl"
#include "median/present.cl"
#undef Window
#include "values/leave_device_code.hpp"

}  // namespace device_code

namespace {

template <class Real, Real (*function)(const HostWindow<Real>*)>
CLFILTER_INLINE_FMA Real compiled(const HostWindow<Real>* window) {
  return function(window);
}

}  // namespace

#define BUILT_IN(name, file, cost, trips)                                                                \
  const BuiltInFunction name##_function {                                                                \
    file, #name, compiled<float, device_code::name<float>>, compiled<double, device_code::name<double>>, \
        cost, trips                                                                                      \
  }

BUILT_IN(local_variation, "edges/speckle.cl", 12, 2);
BUILT_IN(lee_or_kuan, "edges/speckle.cl", 12, 2);
BUILT_IN(frost, "edges/speckle.cl", 80, 3);
BUILT_IN(bilateral, "edges/bilateral.cl", 80, 5);
BUILT_IN(percentile_of_present, "median/present.cl", 200, 33);

}  // namespace clfilter::detail
