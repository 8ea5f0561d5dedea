#include "operations/pass.hpp"

#include <clfilter/error.hpp>

#include "operations/add.hpp"

namespace clfilter::detail {

Shape Pass::shape_after(const Shape& in, std::int64_t rounds) const {
  const Reach& reach = needs.reach;
  const auto count = static_cast<std::size_t>(rounds);
  const auto leaves_some = [&](std::size_t size, std::size_t loss) {
    return loss == 0 || count <= (size - 1) / loss;
  };
  if (!leaves_some(in.width, reach.shrink_x) || !leaves_some(in.height, reach.shrink_y)) {
    throw InvalidArgument(cat("under the border 'valid' a ", reach.shrink_x + 1, "x", reach.shrink_y + 1,
                              " window", rounds > 1 ? cat(", applied ", rounds, " times,") : "",
                              " leaves nothing of a ", in.width, " x ", in.height,
                              " image; use another border"));
  }
  return with_size(in, in.width - count * reach.shrink_x, in.height - count * reach.shrink_y);
}

void Plan::add(std::shared_ptr<Pass> pass, SampleType out, std::int64_t rounds) {
  shape = with_type(pass->shape_after(shape, rounds), out);
  stages.push_back({std::move(pass), rounds, out});
}

void Plan::convert(SampleType out, double gain) {
  if (out != shape.type || gain != 1) add(make_conversion(real, gain), out);
}

void Plan::admit(const Border& border) {
  const double value = border.value();
  if (std::isfinite(value)) require_finite(value, "the border's constant", real);
  const auto holds = [&]<class Sample>(Sample) { return to_sample<Sample>(value) == value; };
  if (!visit_type(shape.type, holds)) convert(real);
}

}  // namespace clfilter::detail
