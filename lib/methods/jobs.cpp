#include "methods/jobs.hpp"

namespace clfilter::detail {
namespace {

std::string window_on(const Neighbourhood& around, const Plane& in) {
  return cat(size_as_text(around.window), " on ", to_string(in.shape));
}

std::string footprint_on(const Footprint& footprint, const Neighbourhood& around, const Plane& in) {
  return cat(footprint.is_rectangle() ? "" : cat(footprint.count(), " pixels within "),
             window_on(around, in));
}

}  // namespace

std::string describe(const SumJob& job) {
  return cat(job.fold.order == Fold::Order::separable ? "a separable sum of " : "a sum of ",
             window_on(job.fold.around, job.in),
             job.ending != nullptr ? ", with an expression after it" : "");
}

std::string describe(const PresentSumJob& job) { return cat(describe(job.sum), ", with missing samples"); }

std::string describe(const AlphaSumJob& job) { return cat(describe(job.sum), ", with alpha"); }

std::string describe(const HeightsJob& job) { return cat("heights of ", window_on(job.fold.around, job.in)); }

std::string describe(const StepsJob& job) {
  return cat(job.steps, job.steps == 1 ? " step of " : " steps of ", describe(job.sum));
}

std::string describe(const ExtremeJob& job) {
  return cat(job.extreme.kind == Fold::Kind::minimum ? "the minimum of " : "the maximum of ",
             footprint_on(job.extreme.footprint, job.extreme.around, job.in));
}

std::string describe(const RankJob& job) {
  return cat("rank ", job.rank.rank, " of ", footprint_on(job.rank.footprint, job.rank.around, job.in));
}

}  // namespace clfilter::detail
