#include "support/altered_backend.hpp"
#include "values/samples.hpp"

namespace clfilter::test {
namespace {

/// Hands an image's rows to a run, and collects the result.
class Relay final : public RowSource, public RowSink {
 public:
  explicit Relay(const Image& in) : in_(in) {}

  Shape shape() const override { return in_.shape(); }
  void read(View rows) override {
    detail::copy_pixels(ConstView(in_.row(read_), rows.shape()), rows);
    read_ += detail::all_rows(rows.shape());
    most_ahead = std::max(most_ahead, read_ - written_);
  }
  void begin(const Shape& shape) override { out.emplace(shape); }
  void write(ConstView rows) override {
    detail::copy_pixels(rows, View(out->row(written_), rows.shape()));
    written_ += detail::all_rows(rows.shape());
  }

  std::optional<Image> out;
  std::size_t most_ahead = 0;  ///< Rows that had been read and not yet written.

 private:
  const Image& in_;
  std::size_t read_ = 0;
  std::size_t written_ = 0;
};

}  // namespace

TEST_CASE("a volume passes by in slices, and a series in frames") {
  const Pipeline pipeline = Pipeline().correlate(Kernel::box(3));
  for (const std::size_t frames : {1, 20}) {
    const Image in =
        random_image({.width = 256, .height = 256, .type = f32, .depth = 60 / frames, .frames = frames}, 1);
    Relay relay(in);
    pipeline.run_rows(device(), relay, relay);
    CHECK(same(relay.out.value(), pipeline.run(device(), in)));
    CHECK(relay.most_ahead <= 20 * 256);
  }
}

TEST_CASE("a device with memory of its own keeps the rows that pass by, if it has room") {
  const Image volume = random_image({.width = 701, .height = 600, .type = f32, .depth = 23}, 1);
  const Image picture = random_image({3001, 1500, 3, u16}, 2);
  const Image series = random_image({.width = 600, .height = 600, .type = f32, .depth = 2, .frames = 7}, 3);
  const Pipeline blur = Pipeline().correlate(Kernel::box(3)).correlate(Kernel::box(3));
  for (const Image* in : {&volume, &picture, &series}) {
    for (const Pipeline& pipeline : {blur, Pipeline(blur).add(*in)}) {
      const Image wanted = pipeline.run(reference(), *in);
      for (const std::size_t memory : {std::size_t{0}, std::size_t{16} << 20}) {
        Alterations gpu{.like_a_gpu = true};
        Relay relay(*in);
        pipeline.run_rows(altered_context(gpu, {.max_memory = memory}), relay, relay);
        CHECK(same(relay.out.value(), wanted));
        CHECK(relay.most_ahead < detail::all_rows(in->shape()));
      }
    }
  }

  Alterations gpu{.like_a_gpu = true};
  Relay relay(volume);
  const RunOptions stopping{.progress = [](double done) { return done < 0.3; }};
  CHECK_THROWS_AS(blur.run_rows(altered_context(gpu), relay, relay, stopping), Cancelled);
  CHECK(gpu.live_buffers == 0);
}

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
