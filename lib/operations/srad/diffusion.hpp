// What the filters of one SRAD step have in common.
#pragma once

#include "graph/filter.hpp"
#include "methods/srad/srad.hpp"

namespace clfilter::detail {

struct Diffusion {
  std::unique_ptr<SradPhases> phases(Lowering& lowering) const { return make_srad_phases(lowering, setup); }
  Halo halo() const { return {.edge = Halo::Edge::bounded, .reach = {2, 2, setup.is_volume ? 2U : 0U}}; }
  std::size_t all_channels() const { return whole.frames * whole.channels; }
  /// Whether Q comes from a region.
  bool measures_q() const { return !options.q0 && !options.automatic_roi; }
  /// Whether the program that writes J also measures it for the next iteration.
  bool measures_as_it_goes(const FilterCall& call) const {
    return call.uncut && measures_q() && !setup.has_missing;
  }

  /// The measurement of the whole image in which `values`, those of a region's frames, are all that has been
  /// seen.
  template <class Value>
  Measurement measurement_of(const PerChannel<Value>& values, const Region& region) const {
    PerChannel<Value> all(all_channels());
    std::ranges::copy(values, all.begin() + region.axes[3].begin * whole.channels);
    return as_measurement(all);
  }

  /// The part of a measurement that is about a call's frames.
  template <class Value>
  PerChannel<Value> measured_for(const FilterCall& call, std::size_t key) const {
    const PerChannel<Value> all = from_measurement<Value>(call.measured(key), all_channels());
    const Region::Interval& frames = call.placement.held.axes[3];
    return {all.begin() + frames.begin * whole.channels, all.begin() + frames.end() * whole.channels};
  }

  PerChannel<SradScale> scales(const FilterCall& call) const;
  /// Notes the Q that was measured for an iteration, and warns if the first is 0.
  void tell_of(const FilterCall& call, const Speckle& speckle, std::int64_t iteration) const;

  SradSetup setup;
  Shape whole;
  SradOptions options;
  std::int64_t iterations;
  SampleType source;  ///< The type of the pipeline's input.
  /// The key of the step's first node, which measures the ranges. The next measures Q.
  std::size_t entry;
};

}  // namespace clfilter::detail
