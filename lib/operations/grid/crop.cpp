// A part of an image.

#include "methods/common/pointwise.hpp"
#include "operations/common/declaring.hpp"
#include "operations/gradient/rules.hpp"

namespace clfilter::detail {
namespace {

class Crop final : public Filter {
 public:
  explicit Crop(const Rect& area)
      : Filter({.name = "crop",
                .halo = {.edge = Halo::Edge::bounded, .origin = {area.x, area.y, area.z}},
                .moves_pixels = true}),
        area_(area) {}

  Shape whole_shape(std::span<const Shape> inputs, std::int64_t) const override {
    return with_size(inputs[0], area_);
  }

  Region needs(std::size_t, const Region&, const Region& region, std::int64_t) const override {
    Region moved = region;
    for (std::size_t axis = 0; axis < filtered_axes; ++axis)
      moved.axes[axis].begin += static_cast<Index>(properties.halo.origin[axis]);
    return moved;
  }

  // As unaligned, the input takes the same program wherever the crop starts.
  void run(const FilterCall& call) const override { copy_plane(call.lowering, call.in().loose(), call.out); }

 private:
  Rect area_;
};

void plan_crop(GraphBuilder& builder, const Settings& settings) {
  const auto& area = setting<Rect>(settings, "region");
  if (area.frame != 0 || area.frames != 0)
    throw InvalidArgument("a crop is the same in every frame, and names none");
  require_inside(area, builder.shape());
  builder.add(std::make_shared<Crop>(area), builder.shape().type);
  builder.set_gradient_rule(
      rule_for_part({static_cast<int>(area.x), static_cast<int>(area.y), static_cast<int>(area.z)}));
}

Settings with_the_middle(const Operand& like_the_input) {
  const Shape& shape = like_the_input.shape();
  return {{"region", Rect{shape.width / 3, shape.height / 4, (shape.width + 1) / 2, (shape.height + 1) / 2,
                          shape.depth / 2, (shape.depth + 2) / 3}}};
}

}  // namespace

Descriptor describe_crop() {
  return {{.name = "crop",
           .option = "--crop",
           .summary = "Cut out a part of the image",
           .effect = {Levels::picks},
           .argument = Parameter{"region", Kind::region, "X,Y,W,H",
                                 "Its first pixel and its size; X,Y,Z,W,H,D in a volume"},
           .checks = {{"middle",
                       with_the_middle,
                       {layout(SampleType::u8, 3), volume_layout(SampleType::i32, 6, 2)}}}},
          plan_crop};
}

}  // namespace clfilter::detail
