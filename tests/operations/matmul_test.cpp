#include "support/properties.hpp"

namespace clfilter::test {

TEST_CASE("random matrix products agree with a naive loop") {
  for_seeds(12, [](Random& random, const Context& context) {
    const Image left = random_image(random.shape(random.one_in(2) ? f32 : f64, 1), 1);
    const std::size_t depth = left.shape().width;
    const Image right = random_image({static_cast<std::size_t>(random.between(1, 150)), depth, 1,
                                      random.one_in(4) ? f32 : left.shape().type},
                                     2);
    const Exact a(left);
    const Exact b(right);
    const std::size_t width = b.shape.width;
    Exact exact(flat_image({width, a.shape.height, 1, f64}, 0));
    for (std::size_t at = 0; at < exact.values.size(); ++at) {
      for (std::size_t k = 0; k < depth; ++k)
        exact.values[at] += a.values[at / width * depth + k] * b.values[k * width + at % width];
    }
    const double bound = static_cast<double>(depth) * 65536 * (a.shape.type == f64 ? 1e-12 : 1e-5);
    check_close(run_guarded(random, context, Pipeline().matmul(right), left, a.shape.type), exact, bound);
  });
}

TEST_CASE("matmul names the shapes that do not suit") {
  const Image matrix = flat_image({3, 2, 1, f32}, 1);
  CHECK(message_of([&] { return matmul(device(), matrix, matrix); }) ==
        Has{"the left has 3 and the right 2"});
  CHECK(message_of([&] {
          return matmul(device(), matrix, flat_image({2, 3}, 1));
        }) == Has{"f32 or f64, not 2 x 3 x 1 u8"});
}

}  // namespace clfilter::test
