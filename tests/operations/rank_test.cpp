#include <numeric>

#include "operations/median/network.hpp"
#include "support/properties.hpp"

namespace clfilter::test {

TEST_CASE("random medians, erosions and dilations agree with sorting") {
  for_seeds(3, [](Random& random, const Context& context) {
    const Window window = random.window(random.one_in(3) ? 12 : 5);
    const SampleType type = random.type();
    const int channels = random.between(1, 4);
    const int kind = random.between(0, 2);
    const Anchor anchor = random.anchor(window);
    for (int size = 0; size < 3; ++size) {
      const Image in = random_image(random.shape(type, channels), size);
      const RankOptions options{random.border(in.shape(), window), anchor};
      Pipeline pipeline;
      (pipeline.*std::array{&Pipeline::erode, &Pipeline::median, &Pipeline::dilate}.at(kind))(window,
                                                                                              options);
      const Exact exact = Exact(in).map_windows(window, anchor, options.border, [&](Values& seen) {
        std::ranges::sort(seen);
        return seen[std::min(kind * seen.size() / 2, seen.size() - 1)];
      });
      CHECK(values_of(run_guarded(random, context, pipeline, in, type)) == exact.values);
    }
  });
}

TEST_CASE("the selection network finds the median of every window that it is made for") {
  std::mt19937 random(1);
  for (int width = 1; width <= 64; ++width) {
    for (int height = 1; width * height <= 64; ++height) {
      const detail::MedianNetwork network(Window(width, height));
      std::vector<int> values(static_cast<std::size_t>(width) * height);
      std::iota(values.begin(), values.end(), 0);
      int wrong = 0;
      for (int round = 0; round < 100; ++round) {
        std::ranges::shuffle(values, random);
        for (std::size_t k = 0; k < network.exchanges.size(); k += 2) {
          int& low = values[network.exchanges[k]];
          int& high = values[network.exchanges[k + 1]];
          if (low > high) std::swap(low, high);
        }
        wrong += values[network.result] != width * height / 2 ? 1 : 0;
      }
      CHECK_MESSAGE(wrong == 0, width, "x", height);
    }
  }
}

TEST_CASE("NaN ranks last in a median, and erode and dilate pass over it") {
  const Image in = row_of(f32, {-1, NAN, -3, NAN, NAN, NAN});
  CHECK(same(run(Pipeline().median({3, 1}), in), row_of(f32, {-1, -1, NAN, NAN, NAN, NAN})));
  CHECK(same(run(Pipeline().erode({3, 1}), in), row_of(f32, {-1, -3, -3, -3, NAN, NAN})));
  CHECK(same(run(Pipeline().dilate({3, 1}), in), row_of(f32, {-1, -1, -3, -3, NAN, NAN})));
  CHECK(message_of([] { return Pipeline().median(0); }) == Has{"0x0"});
}

}  // namespace clfilter::test
