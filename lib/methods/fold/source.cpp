#include "methods/fold/source.hpp"

namespace clfilter::detail {
namespace {

/// How many weights go with the launch as an argument: all or none.
std::size_t passed_weights(const Target& target, const Fold& fold, const Schedule& schedule) {
  const bool fits = fold.weights.size() * size_of(fold.real) <= target.traits().array_argument_bytes;
  return fits && schedule.pattern != Pattern::direct ? fold.weights.size() : 0;
}

std::int64_t known_zero_taps(const Fold& fold) {
  if (!(fold.repeated || fold.has_fixed_zeros) || fold.weights.size() >= 64) return 0;
  std::int64_t bits = 0;
  for (std::size_t k = 0; k < fold.weights.size(); ++k)
    bits |= fold.weights[k] == 0 ? std::int64_t{1} << k : 0;
  return bits;
}

}  // namespace

ProgramSource fold_source(const Target& target, const Fold& fold, const Schedule& schedule,
                          const Margins& margins, const Plane& in, const Plane& out) {
  Constants constants = window_constants(fold.around, margins, in, out);
  constants.set("ORDER", fold.order).set("PASSED_WEIGHTS", passed_weights(target, fold, schedule));
  const bool is_sum = fold.kind == Fold::Kind::sum;
  if (is_sum) {
    constants.set("SKIP_ZEROS", fold.has_zeros && !is_integer(in.shape.type))
        .set("ZERO_TAPS", known_zero_taps(fold));
    constants.set("AFFINE", !fold.repeated || fold.scale != 1 || fold.offset != 0);
  } else {
    constants.set("LARGEST", fold.kind == Fold::Kind::maximum).set("HAS_HEIGHTS", !fold.weights.empty());
  }
  return {"fold",
          {"common/border.cl", "common/window.cl", "fold/weights.cl",
           is_sum ? "correlate/correlate.cl" : "erode/extreme.cl", "fold/fold.cl"},
          std::move(constants)};
}

std::shared_ptr<Buffer> weights_table(Lowering& lowering, const Fold& fold) {
  const Window window = fold.around.window;
  // A separable fold and its parts have one owner.
  const TableTag tag{TableTag::weights,
                     {window.width, window.height, window.depth, std::ssize(fold.weights)}};
  return lowering.table(fold.tables, tag, fold.weights.size() * size_of(fold.real),
                        [&](const auto& table) { lowering.write(*table, fold.weights, fold.real); });
}

std::shared_ptr<Buffer> add_weights(Arguments& arguments, Lowering& lowering, const Fold& fold,
                                    const Schedule& schedule) {
  const bool are_passed = passed_weights(lowering, fold, schedule) > 0;
  auto buffer = are_passed || fold.weights.empty() ? nullptr : weights_table(lowering, fold);
  const std::array<double, 1> none{};
  arguments.buffer(buffer).reals_of("PassedWeights",
                                    are_passed ? std::span<const double>(fold.weights) : none);
  arguments.real(fold.scale).real(fold.offset);
  return buffer;
}

std::string fold_work_name(const Fold& fold, const Shape& in, SampleType out) {
  // Tuning files name sums of RGB bytes, the commonest work, without their channels.
  const std::string layout =
      layout_name(in, out, fold.kind == Fold::Kind::sum && in.type == SampleType::u8 ? 3 : 1);
  const Window window = fold.around.window;
  const char* family = fold.order == Fold::Order::separable ? "separable" : "dense";
  if (fold.kind != Fold::Kind::sum) family = "extreme";
  if (window.width == 1) family = "column";
  if (window.height == 1) family = "row";
  if (fold.kind != Fold::Kind::sum && !fold.weights.empty()) family = "heights";
  if (window.depth > 1) family = fold.order == Fold::Order::separable ? "separable-volume" : "dense-volume";
  for (const int side : {3, 5, 7, 11, 15, 31}) {
    if (fold.side() <= side) return cat(family, "-", side, "-", layout);
  }
  return cat(family, "-large-", layout);
}

JobFacts facts_of(const Fold& fold, const Shape& in, const Shape& out) {
  const Window window = fold.around.window;
  return {.form = window.height == 1                     ? WindowForm::row
                  : window.width == 1                    ? WindowForm::column
                  : fold.order == Fold::Order::separable ? WindowForm::separable
                                                         : WindowForm::dense,
          .type = in.type,
          .channels = in.channels,
          .is_plain = fold.real == SampleType::f32 && window.depth == 1,
          .side = fold.side(),
          .taps = fold.taps(),
          .area = fold.around.area(),
          .samples = out.row_samples() * all_rows(out)};
}

}  // namespace clfilter::detail
