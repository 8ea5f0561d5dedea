// The product of two matrices.

#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"
#include "values/arithmetic.hpp"

namespace clfilter::detail {
namespace {

constexpr Schedule vector_rows = Schedule::vector(Method::walk, 4, 64);
constexpr Schedule tile_of_64 = Schedule::scalar(Method::tile, {8, 8}, {16, 8});
constexpr Schedule tile_of_16 = Schedule::scalar(Method::tile, {4, 4}, {32, 4});
constexpr Schedule unaligned_rows = Schedule::scalar(Method::walk, {1, 4}, {64, 2});

template <class Real>
CLFILTER_INLINE_FMA void multiply_row(const Real* row, ConstView b, Real* sums) {
  const std::size_t width = b.shape().width;
  std::fill_n(sums, width, 0);
  for (std::size_t k = 0; k < b.shape().height; ++k) {
    const Real* others = b.row<Real>(k);
    for (std::size_t x = 0; x < width; ++x) sums[x] = std::fma(row[k], others[x], sums[x]);
  }
}

template <class Real>
void matmul_reference(Session& session, ConstView a, ConstView b, View out) {
  for_each_piece(out.shape(), [&](const Rect& piece, double done) {
    multiply_row(a.row<Real>(piece.y), b.crop({piece.x, 0, piece.width, b.shape().height}),
                 out.row<Real>(piece.y) + piece.x);
    session.advance(static_cast<double>(piece.width * b.shape().height), done);
  });
}

std::optional<ScheduledSource> matmul_source(const Session& session, Schedule schedule, SampleType real) {
  if (schedule.method == Method::tile) {
    const std::size_t depth = real == SampleType::f64 ? 8 : 16;
    const std::size_t quads = 4 * schedule.group();
    if (schedule.cols % 4 != 0 || schedule.rows % 4 != 0 || schedule.group_rows() * depth % quads != 0 ||
        schedule.group_length() * depth % quads != 0 ||
        (schedule.group_rows() + 4 + schedule.group_length()) * depth * size_of(real) >
            session.local_memory()) {
      return {};
    }
    return ScheduledSource{
        schedule, {"matmul", {"common/quads.cl", "matmul/tile.cl"}, Constants().set("DEPTH", depth)}};
  }
  if (schedule.cols != 1 || schedule.rows > 8 || schedule.method == Method::strip) return {};
  // The sums take half of the registers: there are 32 of 64 bytes, or 16 of 32.
  if (schedule.lanes > 1)
    schedule.sweep = std::clamp(static_cast<int>(session.traits().vector_bytes / 4) / schedule.rows, 1, 4);
  return ScheduledSource{schedule, {"matmul", {"matmul/walk.cl"}, {}}};
}

void multiply(Session& session, const Plane& a, const Plane& b, const Plane& out) {
  const SampleType real = out.shape.type;
  if (session.on_reference()) {
    return visit_real(real, [&]<class Real>(Real) {
      matmul_reference<Real>(session, host_view(a), host_view(b), host_view(out));
    });
  }
  const auto source_for = [&](const Schedule& schedule) {
    return schedule.suits({a, b, out}) ? matmul_source(session, schedule, real) : std::nullopt;
  };
  const ScheduledProgram program = session.choose({cat("matmul-", to_string(real)),
                                                   real,
                                                   {vector_rows},
                                                   {tile_of_64},
                                                   {tile_of_16, unaligned_rows},
                                                   source_for});
  session.require_loop_rounds(static_cast<double>(b.shape.height) + 256);
  session.launch(program, Grid::over(out, program.schedule, static_cast<double>(b.shape.height)),
                 Arguments(real).plane(a).plane(b).plane(out));
}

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
    multiply(call.session, call.inputs[0], call.inputs[1], call.out);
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
           .summary = "The matrix product of two one-channel float arrays",
           .formula = "out = image @ right",
           .effect = {Levels::replaces, Effect::Grid::replaces},
           .argument =
               Parameter{"right", Kind::image, "FILE", "A matrix with as many rows as the image has columns"},
           .checks = {{"133", by_133_columns, {layout(f32, 1), layout(f64, 1)}}},
           .trials = {{.name = "square", .settings = squared, .layouts = {layout(f32, 1)}, .rarity = 1}}},
          plan_matmul,
          nullptr,
          {vector_rows, tile_of_64, tile_of_16, unaligned_rows}};
}

}  // namespace clfilter::detail
