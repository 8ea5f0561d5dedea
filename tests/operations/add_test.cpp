#include "support/properties.hpp"

namespace clfilter::test {

TEST_CASE("random sums of two images agree with a naive loop") {
  for_seeds(3, [](Random& random, const Context& context) {
    const Shape shape = random.shape(random.type(), random.between(1, 4));
    const Image first = random_image(shape, 1);
    const Image second = random_image({shape.width, shape.height, shape.channels, random.type()}, 2);
    const AddOptions weights{random.between(-20, 20) / 7.0, random.between(-20, 20) / 7.0};
    Exact exact(first);
    const Values others = values_of(second);
    for (std::size_t k = 0; k < others.size(); ++k)
      exact.values[k] = weights.a * exact.values[k] + weights.b * others[k];
    const double largest = shape.type == u16 || second.shape().type == u16 ? 65535 : 256;
    check_close(run_guarded(random, context, Pipeline().add(second, weights), first, shape.type), exact,
                6 * largest * (shape.type == f64 ? 1e-15 : 3e-7));
  });
}

TEST_CASE("add saturates, and needs images of one shape") {
  const Image first = row_of(u8, {200, 10, 1});
  CHECK(result(Pipeline().add(row_of(u8, {100, 20, 2})), first) == Values{255, 30, 3});
  CHECK(result(Pipeline().add(row_of(u8, {100, 20, 2}), {1, -1}), first) == Values{100, 0, 0});
  CHECK(message_of([&] {
          return add(device(), first, row_of(u8, {1, 2}));
        }) == Has{"3 x 1 x 1 and 2 x 1 x 1"});
}

}  // namespace clfilter::test
