#include <clfilter/error.hpp>

#include "operations/add.hpp"
#include "operations/arithmetic.hpp"
#include "operations/steps.hpp"

namespace clfilter::detail {
namespace {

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

std::optional<Variant> matmul_variant(const Session& session, Schedule schedule, SampleType real) {
  if (schedule.method == Method::tile) {
    const std::size_t depth = real == SampleType::f64 ? 8 : 16;
    const std::size_t quads = 4 * schedule.group();
    if (schedule.cols % 4 != 0 || schedule.rows % 4 != 0 || schedule.group_rows() * depth % quads != 0 ||
        schedule.group_length() * depth % quads != 0 ||
        (schedule.group_rows() + 4 + schedule.group_length()) * depth * size_of(real) >
            session.local_memory()) {
      return {};
    }
    return Variant{schedule, {"matmul", {"quads.cl", "matmul.cl"}, Constants().set("DEPTH", depth)}};
  }
  if (schedule.cols != 1 || schedule.rows > 8 || schedule.method == Method::strip) return {};
  // The sums take half of the registers: there are 32 of 64 bytes, or 16 of 32.
  if (schedule.lanes > 1)
    schedule.sweep = std::clamp(static_cast<int>(session.traits().vector_bytes / 4) / schedule.rows, 1, 4);
  return Variant{schedule, {"matmul", {"matmul.cl"}, {}}};
}

void multiply(Session& session, const Plane& a, const Plane& b, const Plane& out) {
  const SampleType real = out.shape.type;
  if (session.on_reference()) {
    return visit_real(real, [&]<class Real>(Real) {
      matmul_reference<Real>(session, host_view(a), host_view(b), host_view(out));
    });
  }
  const auto variant = [&](const Schedule& schedule) {
    return schedule.suits({a, b, out}) ? matmul_variant(session, schedule, real) : std::nullopt;
  };
  const Choice choice = session.choose({cat("matmul-", to_string(real)),
                                        real,
                                        {"walk-vx4-64"},
                                        {"tile-8x8-16x8"},
                                        {"tile-4x4-32x4", "walk-1x4-64x2"},
                                        variant});
  session.launch(choice, Grid::over(out, choice.schedule, static_cast<double>(b.shape.height)),
                 Arguments(real).plane(a).plane(b).plane(out));
}

class MatmulPass final : public Pass {
 public:
  explicit MatmulPass(Operand right)
      : Pass({.name = "matmul",
              .reach = {.whole_rows = true},
              .scratch = 1,
              .fixed_bytes = 4 * right.shape().bytes()}),
        right_(std::move(right)) {}

  Shape shape_after(const Shape& in, std::int64_t) const override {
    return with_size(in, right_.shape().width, in.height);
  }

  /// Takes the right matrix in as many columns at a time as there is room for.
  void run(Session& session, const Plane& in, const Plane& out, const Placement&) override {
    const Shape& right = right_.shape();
    const bool converts = right.type != out.shape.type;
    const std::size_t room =
        std::min<std::size_t>(session.engine().memory.available() / 2, session.device().max_allocation);
    const std::size_t fitting = room / (right.height * size_of(out.shape.type)) / 32 * 32;
    const std::size_t columns =
        Access::device(right_) && !converts ? right.width : std::max<std::size_t>(fitting, 4);
    for (std::size_t x = 0; x < right.width; x += columns) {
      const std::size_t width = std::min(columns, right.width - x);
      Plane part = bring(session, right_, {x, 0, width, right.height});
      if (converts) {
        const Plane converted = session.allocate(with_type(part.shape, out.shape.type));
        convert(session, out.shape.type, part, converted);
        part = converted;
      }
      multiply(session, in, part, out.crop({x, 0, width, out.shape.height}));
    }
  }

 private:
  Operand right_;
};

class MatmulStep final : public Step {
 public:
  explicit MatmulStep(Operand right) : right_(std::move(right)) {}

  void plan(Plan& plan, std::optional<SampleType>) const override {
    const Shape& right = right_.shape();
    for (const Shape& shape : {plan.shape, right}) {
      if (shape.channels != 1 || is_integer(shape.type)) {
        throw InvalidArgument(
            cat("matmul needs arrays of one channel of f32 or f64, not ", to_string(shape)));
      }
    }
    if (plan.shape.width != right.height) {
      throw InvalidArgument(
          cat("matmul needs as many columns on the left as rows on the right, but the left has ",
              plan.shape.width, " and the right ", right.height));
    }
    plan.convert(plan.real);
    plan.add(std::make_shared<MatmulPass>(right_), plan.real);
  }

  const Operand* operand() const override { return &right_; }

 private:
  Operand right_;
};

}  // namespace

SharedStep make_matmul(Operand right) { return std::make_shared<MatmulStep>(std::move(right)); }

}  // namespace clfilter::detail
