#include "support/support.hpp"
#include "values/samples.hpp"

namespace clfilter::test {
namespace {

/// Hands an image's rows to a run, and collects the result.
class Relay final : public RowSource, public RowSink {
 public:
  explicit Relay(const Image& in) : in_(in) {}

  Shape shape() const override { return in_.shape(); }
  void read(View rows) override {
    detail::copy_pixels(in_.view().crop({0, read_, in_.shape().width, rows.shape().height}), rows);
    read_ += rows.shape().height;
    most_ahead = std::max(most_ahead, read_ - written_);
  }
  void begin(const Shape& shape) override { out.emplace(shape); }
  void write(ConstView rows) override {
    detail::copy_pixels(rows, out->view().crop({0, written_, rows.shape().width, rows.shape().height}));
    written_ += rows.shape().height;
  }

  std::optional<Image> out;
  std::size_t most_ahead = 0;  ///< Rows that had been read and not yet written.

 private:
  const Image& in_;
  std::size_t read_ = 0;
  std::size_t written_ = 0;
};

}  // namespace

TEST_CASE("rows pass from a source to a sink, with the bytes of the whole run") {
  const Image in = random_image({4000, 900, 1, f32}, 1);
  const Kernel box = Kernel::box(3);
  const auto rows_held_by = [&](const Pipeline& pipeline) {
    Relay relay(in);
    pipeline.run_rows(device(), relay, relay);
    CHECK(same(*relay.out, pipeline.run(device(), in)));
    return relay.most_ahead;
  };
  CHECK(rows_held_by(Pipeline().stencil(box, {.steps = 3, .border = Border::symmetric}).add(in)) < 300);
  CHECK(rows_held_by(Pipeline().correlate(box, {.border = Border::valid})) < 300);
  CHECK(rows_held_by(Pipeline().correlate(box, {.border = Border::wrap})) == 900);
  CHECK(rows_held_by(Pipeline().correlate(box).srad(2)) == 900);
}

}  // namespace clfilter::test
