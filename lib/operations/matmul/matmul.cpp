// The product of two matrices.

#include "methods/matmul/matmul.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

class MatrixProduct final : public Filter {
 public:
  MatrixProduct() : Filter({.name = "matmul", .halo = {.edge = Halo::Edge::bounded}}) {}

  Shape output_shape(std::span<const Shape> inputs, std::int64_t) const override {
    return with_size(inputs[0], inputs[1].width, inputs[0].height);
  }

  /// Whole rows of the left matrix, and whole columns of the right.
  Region needs(std::size_t input, const Region& whole, const Region& region, std::int64_t) const override {
    Region needed = region;
    const std::size_t summed_axis = input == 0 ? 0 : 1;
    needed.axes[summed_axis] = whole.axes[summed_axis];
    return needed;
  }

  void run(const FilterCall& call) const override {
    emit_matmul(call.lowering, call.inputs[0], call.inputs[1], call.out);
  }
};

void plan_matmul(GraphBuilder& builder, const Settings&) {
  const Shape left = builder.shape();
  const Shape right = builder.shape_of(builder.image("right"));
  for (const Shape& shape : {left, right}) {
    if (shape.slices() > 1) throw InvalidArgument(cat("matmul needs flat arrays, not ", to_string(shape)));
    if (shape.channels != 1 || is_integer(shape.type))
      throw InvalidArgument(cat("matmul needs arrays of one channel of f32 or f64, not ", to_string(shape)));
  }
  if (left.width != right.height) {
    throw InvalidArgument(
        cat("matmul needs as many columns on the left as rows on the right, but the left has ", left.width,
            " and the right ", right.height));
  }
  const ImageNumber first = builder.converted(builder.current(), builder.real());
  const ImageNumber second = builder.converted(marked(builder, builder.image("right")), builder.real());
  builder.add(std::make_shared<MatrixProduct>(), {first, second}, builder.real());
}

}  // namespace

Descriptor describe_matmul() {
  using enum SampleType;
  const auto by_133_columns = [](const Operand& left) {
    return Settings{{"right", seeded::random_image({133, left.shape().width, 1, left.shape().type}, 2)}};
  };
  const auto squared = [](const Operand& left) { return Settings{{"right", left}}; };
  return {{.name = "matmul",
           .option = "--matmul",
           .summary = "Multiply two matrices, which are floats with one channel",
           .formula = "out = image @ right",
           .effect = {Levels::replaces, Effect::Grid::replaces},
           .argument =
               Parameter{"right", Kind::image, "FILE", "A matrix with as many rows as the image has columns"},
           .checks = {{"133", by_133_columns, {layout(f32, 1), layout(f64, 1)}}},
           .trials = {{.name = "square", .settings = squared, .layouts = {layout(f32, 1)}, .rarity = 1}}},
          plan_matmul};
}

}  // namespace clfilter::detail
