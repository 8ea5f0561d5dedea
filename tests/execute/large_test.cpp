#include "support/support.hpp"

namespace clfilter::test {

TEST_CASE("more than 2^32 samples, and a row of more than 2^31 bytes, are right at their far ends") {
  if (std::getenv("CLFILTER_TEST_LARGE") == nullptr) {
    MESSAGE(
        "SKIPPED: images of 4 GB, which need CLFILTER_TEST_LARGE=1 and 10 GB on the host and on the device");
    return;
  }
  for (const Shape& shape :
       {Shape{40001, 36001, 3}, Shape{(std::size_t{1} << 32) + 77, 1}, Shape{300'000'001, 1, 1, f64}}) {
    CAPTURE(to_string(shape));
    const Image in = random_image(shape, 1);
    const std::size_t rows = std::min<std::size_t>(shape.height, 50);
    const Pipeline pipeline = Pipeline().correlate(random_kernel({5, shape.height > 1 ? 5 : 1}));
    const Image corner =
        pipeline.run(reference(), in.view().crop({shape.width - 500, shape.height - rows, 500, rows}));
    // The corner's own top and left edges are not the image's.
    const auto far_end = [&](const Image& image) {
      const std::size_t kept = std::min<std::size_t>(rows, 40);
      return Image(image.view().crop({image.shape().width - 400, image.shape().height - kept, 400, kept}));
    };
    CHECK(same(far_end(pipeline.run(device(), in)), far_end(corner)));
    CHECK(same(far_end(device().download(pipeline.run(device(), device().upload(in)))), far_end(corner)));
  }
}

}  // namespace clfilter::test
