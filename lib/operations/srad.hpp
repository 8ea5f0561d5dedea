// SRAD a part at a time, for an image whose pieces are in different processes.
#pragma once

#include "operations/srad_work.hpp"
#include "operations/steps.hpp"

namespace clfilter::detail {

struct SradPart {
  enum class Kind { enter, iterate, leave };

  Kind kind;
  SampleType source;         ///< The type of the whole image.
  PerChannel<Range> ranges;  ///< Of the whole image.
  std::int64_t iteration = 0;
  PerChannel<double> speckle{};  ///< The iteration's Q, from speckle_of(), unless the options give q0.
};

/// The parts, run in turn, give the bytes of make_srad(). An iteration looks two pixels far.
SharedStep make_srad_part(const SradPart& part, const SradOptions& options);

}  // namespace clfilter::detail
