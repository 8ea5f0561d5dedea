#include <map>

#include "methods/rank/network.hpp"
#include "support/properties.hpp"
#include "values/windows.hpp"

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
      const Exact exact = Exact(in).map_windows(window, anchor, *options.border, [&](Values& seen) {
        std::ranges::sort(seen);
        return seen[std::min(kind * seen.size() / 2, seen.size() - 1)];
      });
      CHECK(values_of(run_guarded(random, context, pipeline, in, type)) == exact.values);
    }
  });
}

TEST_CASE("a selection network gives each output of its block the rank that sorting gives") {
  for_seeds(0, [](Random& random, const Context&) {
    const Window window = random.one_in(2) ? random.window(12) : random.deep_window(4);
    Values marks(detail::area_of(window), 1);
    for (std::size_t k = 1, has_gaps = random.between(0, 1); k < marks.size(); ++k)
      marks[k] = has_gaps != 0 && random.one_in(3) ? 0 : 1;
    const Footprint footprint(Kernel(window, marks));
    const int rank = random.between(0, static_cast<int>(footprint.count()) - 1);
    const detail::NetworkBlock block{random.between(1, 4), random.between(1, 4), random.between(1, 3)};
    const int lines = block.rows + window.height - 1;
    const Image taps = random_image({64, static_cast<std::size_t>(lines * window.depth), 1, u8}, rank);
    const auto by_sorting = [&](int row, int column) {
      std::vector<int> seen;
      for (const auto& [x, y, length, z] : footprint.chords()) {
        for (int k = x; k < x + length; ++k)
          seen.push_back(taps.row<std::uint8_t>(z * lines + row + y)[column + k * block.channels]);
      }
      std::ranges::sort(seen);
      return seen[rank];
    };
    std::map<int, int> values;
    int right = 0;
    for (const auto [kind, value, a, b] : detail::make_network(footprint, rank, {}, block)) {
      if (kind == detail::read_tap) values[value] = taps.row<std::uint8_t>(a)[b];
      if (kind == detail::take_first) values[value] = std::min(values.at(a), values.at(b));
      if (kind == detail::take_last) values[value] = std::max(values.at(a), values.at(b));
      if (kind == detail::write_result && values.at(value) == by_sorting(a, b)) ++right;
    }
    CHECK(right == block.rows * block.columns);
  });
}

TEST_CASE("NaN ranks last in a median, and erode and dilate pass over it") {
  const Image in = row_of(f32, {-1, NAN, -3, NAN, NAN, NAN});
  CHECK(same(run(Pipeline().median({3, 1}), in), row_of(f32, {-1, -1, NAN, NAN, NAN, NAN})));
  CHECK(same(run(Pipeline().erode({3, 1}), in), row_of(f32, {-1, -3, -3, -3, NAN, NAN})));
  CHECK(same(run(Pipeline().dilate({3, 1}), in), row_of(f32, {-1, -1, -3, -3, NAN, NAN})));
  CHECK(message_of([] { return Pipeline().median(0); }) == Has{"0x0"});
}

}  // namespace clfilter::test
