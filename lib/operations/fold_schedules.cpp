// Which schedules can run a fold, and which do so by default.

#include <algorithm>
#include <bit>

#include "operations/fold.hpp"

namespace clfilter::detail {
namespace {

/// Multiply-adds that a program may hold unrolled. More takes long to build, and falls out of the instruction
/// cache.
constexpr int most_unrolled = 4096;

bool has_zeros(const Fold& fold) { return std::ranges::count(fold.weights, 0.0) != 0; }

class FoldVariants {
 public:
  FoldVariants(const Session& session, const Fold& fold, const Plane& in, const Plane& out)
      : session_(session), fold_(fold), window_(fold.footprint.window), in_(in), out_(out) {}

  std::optional<Variant> operator()(const Schedule& given) const {
    const Schedule schedule = window_.height == 1 ? given.flattened() : given;
    if (!schedule.suits({in_, out_})) return {};
    if (schedule.method == Method::direct) return direct(schedule);
    if (fold_.order == Fold::Order::compensated || fold_.side() > Fold::longest_run) return {};
    if (schedule.method == Method::walk) return walk(schedule);
    return schedule.method == Method::tile ? tile(schedule) : strip(schedule);
  }

 private:
  bool separable() const { return fold_.order == Fold::Order::separable; }
  int real_size() const { return static_cast<int>(size_of(fold_.real)); }
  Margins margins(int unit) const { return {fold_.footprint, in_.shape.channels, unit}; }

  Variant variant(const Schedule& schedule, const Margins& margins, bool small,
                  std::vector<const char*> files) const {
    Recipe recipe = fold_recipe(fold_, margins, built_in_weights(fold_, schedule), in_, out_);
    recipe.files.insert(recipe.files.end(), files.begin(), files.end());
    recipe.constants.set("SMALL", small);
    return {schedule, std::move(recipe)};
  }

  std::optional<Variant> direct(const Schedule& schedule) const {
    // It folds every row of a separable window afresh, so that two passes soon do better.
    if (separable() && fold_.footprint.area() > 49 && !session_.is_forced_to(Method::direct)) return {};
    return variant(schedule, margins(1), false, {"fold_direct.cl"});
  }

  std::optional<Variant> walk(const Schedule& schedule) const {
    const bool unrolled = schedule.rows <= 8;
    const int registers = (unrolled ? std::min(schedule.rows, window_.height) : window_.height) *
                          schedule.cols * real_size() / 4;
    const int lines = unrolled ? schedule.rows + window_.height - 1 : 2;
    const int rows = unrolled ? schedule.rows : 2;
    const int code =
        schedule.cols * (separable() ? lines * window_.width + rows * window_.height : rows * fold_.taps());
    if (schedule.lanes > 1 || registers > 160 || code > most_unrolled || window_.height > 21) return {};
    if (separable() && window_.width > 21) return {};
    return variant(schedule, margins(schedule.pack(size_of(in_.shape.type))), true, {"fold_walk.cl"});
  }

  std::optional<Variant> tile(const Schedule& schedule) const {
    const int quad = schedule.pack(1);
    if (quad > 4 || (separable() && fold_.side() > 15)) return {};
    const Margins sides = margins(quad);
    const auto pitch = sides.left + schedule.group_length() + sides.right;
    const int fitting = static_cast<int>(session_.local_memory() / (pitch * real_size()));
    const int rows = static_cast<int>(schedule.group_rows());
    const int most_slab = fitting - rows + 1;
    if (most_slab < 1 || schedule.rows * schedule.cols * window_.width > most_unrolled) return {};
    const int slab = static_cast<int>(divide_up(window_.height, divide_up(window_.height, most_slab)));
    // Unrolled, a wide window's lines are all loaded at once, and spill.
    const bool small = slab == window_.height &&
                       schedule.rows * schedule.cols * fold_.taps() <= most_unrolled &&
                       (window_.height == 1 || sides.left + sides.right <= 24);
    Variant result = variant(schedule, sides, small, {"quads.cl", "tile.cl", "fold_tile.cl"});
    result.recipe.constants.set("SLAB", slab).set("TILE_ROWS", rows + slab - 1);
    return result;
  }

  std::optional<Variant> strip(const Schedule& schedule) const {
    const Margins sides = margins(schedule.lanes);
    const std::size_t line = schedule.group_length() + (separable() ? 0 : sides.left + sides.right);
    constexpr std::size_t most_stack = std::size_t{512} << 10;
    if (line * real_size() * (schedule.rows + window_.height - 1) > most_stack) return {};
    Variant result = variant(schedule, sides, fold_.taps() <= (separable() ? 32 : 49), {"fold_strip.cl"});
    result.recipe.constants.set("STREAM", session_.traits().streams && out_.shape.type == fold_.real);
    // The totals take up to three quarters of the registers: there are 32 of 64 bytes, or 16 of 32.
    const int totals = static_cast<int>(session_.traits().vector_bytes * 3 / 8);
    result.recipe.constants.set("VECTORS",
                                std::bit_floor<unsigned>(std::clamp(totals / schedule.rows, 1, 4)));
    return result;
  }

  const Session& session_;
  const Fold& fold_;
  Window window_;
  const Plane& in_;
  const Plane& out_;
};

using Names = std::vector<std::string_view>;

/// For a dense window that is too large for registers.
Names roomy_tiles(const Fold& fold, const Shape& in) {
  if ((fold.footprint.window.width - 1) * in.channels > 160) return {"tile-12x1-16x16"};
  return {"tile-28x1-8x16", "tile-12x1-16x16"};
}

/// Bytes cost two instructions to convert, which wide and long blocks share out.
Names roomy_for_bytes(const Fold& fold, const Shape& in) {
  const int side = fold.side();
  if (fold.footprint.window.height == 1) return {"walk-16x64-32x1"};
  if (fold.footprint.window.width == 1) return {side <= 15 ? "walk-4x8-32x4" : "tile-4x8-16x8"};
  if (side <= 7) return {side <= 3 ? "walk-8x8-32x4" : "walk-16x64-32x1"};
  if (side <= 11 || fold.order == Fold::Order::separable) return {"walk-8x128-64x1", "walk-4x64-128x1"};
  return roomy_tiles(fold, in);
}

/// As measured on an NVIDIA H100.
Names roomy_schedules(const Fold& fold, const Shape& in) {
  if (in.type == SampleType::u8) return roomy_for_bytes(fold, in);
  const int side = fold.side();
  const bool grey = in.channels == 1;
  if (fold.footprint.window.height == 1) return {"walk-4x1-128x1"};
  if (fold.footprint.window.width == 1) return {"tile-4x8-16x8"};
  if (grey && side <= 3) return {"walk-4x2-64x2"};
  if (fold.order != Fold::Order::separable)
    return side <= (grey ? 15 : 9) ? Names{"walk-4x4-64x4"} : roomy_tiles(fold, in);
  if (grey && side <= 9) return {side <= 5 && in.type == SampleType::f32 ? "tile-4x4-32x4" : "walk-4x4-64x4"};
  return {side <= 15 && !is_integer(in.type) ? "walk-4x8-32x4" : "walk-4x64-128x1"};
}

}  // namespace

bool built_in_weights(const Fold& fold, const Schedule& schedule) {
  // A CPU loads a weight into a register either way, and so one program serves all kernels of a size.
  if (schedule.lanes > 1) return fold.weights.size() <= 49 && (fold.repeated || has_zeros(fold));
  return schedule.method != Method::direct && fold.weights.size() * size_of(fold.real) <= 48 << 10;
}

Recipe fold_recipe(const Fold& fold, const Margins& margins, bool built_in_weights, const Plane& in,
                   const Plane& out) {
  Constants constants = window_constants(fold.footprint, margins, in, out).set("ORDER", fold.order);
  if (fold.kind != Fold::Kind::sum) {
    return {"fold",
            {"border.cl", "window.cl", "extreme.cl", "fold.cl"},
            constants.set("LARGEST", fold.kind == Fold::Kind::maximum)};
  }
  constants.set("SKIP_ZEROS", has_zeros(fold)).set("AFFINE", fold.scale != 1 || fold.offset != 0);
  if (built_in_weights) constants.set("WEIGHTS", fold.weights, fold.real == SampleType::f64);
  return {"fold", {"border.cl", "window.cl", "correlate.cl", "fold.cl"}, constants};
}

std::string fold_task_name(const Fold& fold, const Shape& in, SampleType out) {
  // Tuning files name sums of RGB bytes, the commonest work, without their channels.
  const std::string layout =
      layout_name(in, out, fold.kind == Fold::Kind::sum && in.type == SampleType::u8 ? 3 : 1);
  const Window window = fold.footprint.window;
  const char* family = fold.order == Fold::Order::separable ? "separable" : "dense";
  if (fold.kind != Fold::Kind::sum) family = "extreme";
  if (window.width == 1) family = "column";
  if (window.height == 1) family = "row";
  for (const int side : {3, 5, 7, 11, 15, 31}) {
    if (fold.side() <= side) return cat(family, "-", side, "-", layout);
  }
  return cat(family, "-large-", layout);
}

Task fold_task(const Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  return {.name = fold_task_name(fold, in.shape, out.shape.type),
          .real = fold.real,
          .vector = {fold.taps() > 81 ? "strip-vx5-64" : "strip-vx4-128", "strip-vx5-64", "strip-vx4-16",
                     "direct-vx1-64"},
          .roomy = roomy_schedules(fold, in.shape),
          .scalar = {fold.taps() <= 25 ? "walk-4x2-64x2" : "tile-4x4-32x4", "tile-4x4-32x4", "tile-1x4-32x4",
                     "direct-1x1-64x4"},
          .variant = FoldVariants(session, fold, in, out)};
}

}  // namespace clfilter::detail
