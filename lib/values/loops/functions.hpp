// The devices' own code for expressions, alpha and functions of a window, on the host's vectors.
#pragma once

#include "pointwise/operators.cl"
#include "values/loops/vectors.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

/// With a pixel in each lane. The functions below are the host's copy of the contract of cl/program.
template <class lanes>
struct LaneWindow : HostWindow<ScalarOf<lanes>> {};

[[gnu::always_inline]] inline int centre_along(const auto* w, int axis) { return w->before[axis]; }
[[gnu::always_inline]] inline int size_along(const auto* w, int axis) { return w->size[axis]; }
[[gnu::always_inline]] inline int channels(const auto* w) { return w->channels; }

/// The offsets are within the window's size.
[[gnu::always_inline]] inline bool in_window3(const auto* w, int dx, int dy, int dz) {
  return w->mask[((dz + w->before[2]) * w->size[1] + dy + w->before[1]) * w->size[0] + dx + w->before[0]] !=
         0;
}

/// Our functions read only pixels that take part.
template <class lanes>
[[gnu::always_inline]] inline lanes tap(const LaneWindow<lanes>* w, int /*input*/, int dx, int dy, int dz,
                                        int c) {
  const auto* centre = w->centre + (c - w->channel) * w->channel_step;
  const lanes value = load(centre + dx + dy * w->row_step + dz * w->slice_step);
  if (!w->keeps_alpha) return value;
  return value == in_all_lanes<lanes>(hidden_colour) ? load(centre) : value;
}
[[gnu::always_inline]] inline auto at3(const auto* w, int dx, int dy, int dz) {
  return tap(w, 0, dx, dy, dz, w->channel);
}
[[gnu::always_inline]] inline auto at(const auto* w, int dx, int dy) { return at3(w, dx, dy, 0); }

#include "values/enter_device_code.hpp"
#define Window LaneWindow<lanes>
#include "program/each_tap.cl"
//
#include "alpha/actions.cl"
#include "edges/bilateral.cl"
#include "edges/speckle.cl"
#include "edges/statistics.cl"
#undef Window

template <class Real>
[[gnu::flatten]] void operate(int operation, const std::array<const Real*, 3>& operands, Real* results,
                              std::size_t count) {
  using lanes = Vector<Real>;
  const auto for_each_vector = [=](const auto& compute) {
    for (std::size_t x = 0; x < count; x += lane_count<Real>)
      store(results + x, compute(load(operands[0] + x), load(operands[1] + x), load(operands[2] + x)));
  };
#define NAME_OF(name, value) name,
  enum class Place { EACH_OPERATOR(NAME_OF) };
#define OPERATE(name, value)                                                      \
  case Place::name:                                                               \
    return for_each_vector([]([[maybe_unused]] lanes a, [[maybe_unused]] lanes b, \
                              [[maybe_unused]] lanes c) -> lanes { return value; });
  switch (static_cast<Place>(operation)) { EACH_OPERATOR(OPERATE) }
#undef NAME_OF
#undef OPERATE
}

#include "values/leave_device_code.hpp"

template <class Real>
[[gnu::flatten]] void apply_function(WindowFunction function, const HostWindow<Real>& first, Real* results,
                                     std::size_t count) {
  using lanes = Vector<Real>;
  LaneWindow<lanes> window{first};
  for (std::size_t x = 0; x < count; x += lane_count<Real>, window.centre += lane_count<Real>) {
    const lanes centre = load(window.centre);
    lanes result = function == WindowFunction::bilateral          ? bilateral(&window)
                   : function == WindowFunction::uneven_bilateral ? uneven_bilateral(&window)
                   : function == WindowFunction::deviation        ? deviation(&window)
                   : function == WindowFunction::majority         ? majority(&window)
                   : function == WindowFunction::frost            ? frost(&window)
                   : function == WindowFunction::lee_or_kuan      ? lee_or_kuan(&window)
                                                                  : local_variation(&window);
    if (window.keeps_alpha) result = centre == in_all_lanes<lanes>(hidden_colour) ? centre : result;
    if (window.keeps_missing) result = centre == centre ? result : centre;
    store(results + x, result);
  }
}

template <class Real>
[[gnu::flatten]] void after_alpha(int action, const std::array<const Real*, 4>& rows,
                                  const std::array<Real, 3>& numbers, bool gives_alpha, Real* results,
                                  std::size_t count) {
  const auto a = in_all_lanes<Vector<Real>>(numbers[0]);
  const auto b = in_all_lanes<Vector<Real>>(numbers[1]);
  const auto c = in_all_lanes<Vector<Real>>(numbers[2]);
  for (std::size_t x = 0; x < count; x += lane_count<Real>) {
    const Vector<Real> x_alpha = load(rows[1] + x);
    const Vector<Real> y_alpha = load(rows[3] + x);
    store(results + x, gives_alpha ? alpha_after(action, x_alpha, y_alpha, a, c)
                                   : colour_after(action, load(rows[0] + x), x_alpha, load(rows[2] + x),
                                                  y_alpha, a, b, c));
  }
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
