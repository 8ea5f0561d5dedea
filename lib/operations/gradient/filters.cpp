#include "operations/gradient/filters.hpp"

#include <clfilter/error.hpp>

#include "methods/gradient/gradient.hpp"

namespace clfilter::detail {
namespace {

Shape with_sides(Shape shape, const Sides& sides) {
  shape.has_z = shape.is_volume();
  std::tie(shape.width, shape.height, shape.depth) = std::tuple_cat(sides);
  return shape;
}

/// A filter whose results may depend on any samples of their frames.
class OnWholeFrames : public Filter {
 public:
  OnWholeFrames(const char* name, SampleType real, const Shape& result, std::size_t table_bytes = 0)
      : Filter({.name = name, .fixed_bytes = table_bytes, .moves_pixels = true, .reads_out_of_order = true}),
        real_(real),
        result_(result) {}

  Shape whole_shape(std::span<const Shape>, std::int64_t) const override { return result_; }

  Region needs(std::size_t, const Region& whole, const Region& region, std::int64_t) const override {
    Region needed = whole;
    if (whole.axes[3].size == result_.frames) needed.axes[3] = region.axes[3];
    return needed;
  }

 protected:
  static std::array<Index, filtered_axes> first_of(const FilterCall& call) {
    const auto& axes = call.placement.wanted.axes;
    return {axes[0].begin, axes[1].begin, axes[2].begin};
  }

  SampleType real_;
  Shape result_;
};

class GatheringFilter final : public OnWholeFrames {
 public:
  GatheringFilter(SampleType real, const Shape& result, Gathering gathering)
      : OnWholeFrames("gather", real, result, bytes_of(gathering)), gathering_(std::move(gathering)) {}

  void run(const FilterCall& call) const override {
    emit_gathering(call.lowering, {gathering_, real_, call.in(), call.out, first_of(call)});
  }

 private:
  static std::size_t bytes_of(const Gathering& gathering) {
    std::size_t entries = 0;
    for (const GatheredLine& line : gathering.lines) entries += line.starts.size() + line.sources.size();
    return entries * (sizeof(std::int32_t) + sizeof(double));
  }

  Gathering gathering_;
};

class TapFilter final : public OnWholeFrames {
 public:
  TapFilter(SampleType real, const Shape& result, TapWork work)
      : OnWholeFrames("taps", real, result, work.taps.size() * sizeof(Offset)), work_(std::move(work)) {}

  void run(const FilterCall& call) const override {
    emit_taps(call.lowering, {work_, real_, call.in(), call.inputs[1], call.out, first_of(call)});
  }

 private:
  TapWork work_;
};

class ProductsFilter final : public OnWholeFrames {
 public:
  ProductsFilter(SampleType real, const Shape& result, const Neighbourhood& around, std::size_t rows_each)
      : OnWholeFrames("products", real, result), around_(around), rows_each_(rows_each) {}

  void run(const FilterCall& call) const override {
    if (call.placement.wanted != Region::whole(result_))
      throw OutOfMemory("the gradient of the weights needs the whole batch in the device's memory");
    emit_products(call.lowering, {around_.window, offset_of(around_.anchor), around_.border, rows_each_,
                                  real_, call.inputs[1], call.in(), call.out});
  }

 private:
  Neighbourhood around_;
  std::size_t rows_each_;
};

/// Along one axis of the result so far, each of `taps` has several partial sums. This adds them up a few at a
/// time, which keeps the rounding errors small and the work parallel. A tap's sums lie side by side if
/// `are_neighbours`, and otherwise `taps` apart.
void add_up_parts(GraphBuilder& builder, std::size_t axis, Index taps, bool are_neighbours) {
  constexpr Index most_at_once = 32;
  for (Index parts = sides_of_shape(builder.shape())[axis] / taps; parts > 1;) {
    const Index left = (parts + most_at_once - 1) / most_at_once;
    std::vector<GatheredLine::Share> shares;
    for (Index tap = 0; tap < taps; ++tap) {
      const auto place = [&](Index part, Index count) {
        return are_neighbours ? tap * count + part : part * taps + tap;
      };
      for (Index part = 0; part < parts; ++part)
        shares.push_back({place(part % left, left), place(part, parts)});
    }
    const Sides sides = sides_of_shape(builder.shape());
    add_gathering(
        builder,
        [&](std::size_t along) {
          return along == axis ? GatheredLine(taps * left, shares) : GatheredLine::unchanged(sides[along]);
        },
        builder.real());
    parts = left;
  }
}

}  // namespace

Sides sides_of_shape(const Shape& shape) {
  return {static_cast<Index>(shape.width), static_cast<Index>(shape.height), static_cast<Index>(shape.depth)};
}
Sides sides_of_window(Window window) { return {window.width, window.height, window.depth}; }
Offset offset_of(Anchor anchor) { return {anchor.x, anchor.y, anchor.z.value_or(0)}; }

void add_gathering(GraphBuilder& builder, const std::function<GatheredLine(std::size_t)>& line_for,
                   SampleType type) {
  Gathering gathering{{line_for(0), line_for(1), line_for(2)}};
  Sides sides{};
  std::ranges::transform(gathering.lines, sides.begin(), &GatheredLine::size);
  if (std::ranges::max(sides) > INT32_MAX)
    throw InvalidArgument("a gradient takes sides of up to 2^31 pixels");
  Shape result = with_sides(builder.shape(), sides);
  // The gradient of a projection becomes a volume again.
  result.has_z = result.has_z || builder.pipeline_input().is_volume();
  builder.add(std::make_shared<GatheringFilter>(builder.real(), result, std::move(gathering)), type);
}

void add_placing(GraphBuilder& builder, const Sides& sides, const Offset& from, const Offset& to,
                 const Sides& count, SampleType type) {
  add_gathering(
      builder,
      [&](std::size_t axis) {
        const Region::Interval copied{to[axis], static_cast<std::size_t>(count[axis])};
        return GatheredLine(sides[axis], {}, count[axis] > 0 ? copied : Region::Interval{0, 0},
                            from[axis] - to[axis]);
      },
      type);
}

void add_taps(GraphBuilder& builder, TapWork work, ImageNumber second, const Sides& sides, SampleType type) {
  builder.add(
      std::make_shared<TapFilter>(builder.real(), with_sides(builder.shape(), sides), std::move(work)),
      {builder.current(), second}, type);
}

void add_gradient_of_weights(GraphBuilder& builder, ImageNumber image, const Neighbourhood& around,
                             SampleType type) {
  const Shape gradient = builder.shape();
  const Window window = around.window;
  // With so many rows in a run, the partial sums take no more memory than the image.
  const auto rows_each = static_cast<std::size_t>(std::max<std::int64_t>(128, around.area()));
  const std::size_t runs = divide_up(all_rows(gradient) * frames_a_pixel(gradient), rows_each);
  const Shape parts{.width = window.width * gradient.width * channels_at_once(gradient),
                    .height = window.height * runs,
                    .depth = static_cast<std::size_t>(window.depth)};
  builder.add(std::make_shared<ProductsFilter>(builder.real(), parts, around, rows_each),
              {builder.current(), image}, builder.real());
  add_up_parts(builder, 1, window.height, false);
  add_up_parts(builder, 0, window.width, true);
  builder.converted(builder.current(), type);
}

}  // namespace clfilter::detail
