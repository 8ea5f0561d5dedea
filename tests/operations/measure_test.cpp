#include <map>

#include "support/support.hpp"

namespace clfilter::test {

TEST_CASE("measure gives the count, the box and the centroid of each label") {
  const Image labels = image_of({4, 3, 1, i32}, {0, 7, 7, 0,           //
                                                 7, 7, 0, 2000000000,  //
                                                 0, 7, 0, 0});
  const DataTable table = measure(device(), labels);
  CHECK(table == measure(reference(), labels));
  CHECK(table["label"] == Values{7, 2000000000});
  CHECK(table["count"] == Values{5, 1});
  CHECK(table["x"] == Values{0, 3});
  CHECK(table["y"] == Values{0, 1});
  CHECK(table["width"] == Values{3, 1});
  CHECK(table["height"] == Values{3, 1});
  CHECK(table["centroid_x"] == Values{1, 3});
  CHECK(table["centroid_y"] == Values{0.8, 1});
  CHECK(measure(device(), flat_image({3, 3}, 0)).rows() == 0);
  const Image hidden = image_of({3, 1, 2, u8, true}, {5, 255, 5, 0, 5, 1});
  CHECK(measure(device(), hidden)["count"] == Values{2});
  CHECK(same(run(Pipeline().measure("visible"), hidden), hidden));
  const Pipeline soft_mask = Pipeline().threshold(0).correlate(Kernel::box(3)).measure("soft");
  CHECK(message_of([&] { return soft_mask.run(reference(), labels); }) == Has{"whole numbers"});
  for (const double wrong : {-1.0, 0.5, 1e10})
    CHECK(message_of([&] { return measure(device(), row_of(f32, {1, wrong})); }) == Has{"whole numbers"});
}

TEST_CASE("a table is the same in bands, and each frame and channel has its own rows") {
  const Context tight({.device = "reference", .max_memory = 20000});
  for (const int channels : {2, 5}) {
    const Shape shape{.width = 37, .height = 11, .channels = channels, .depth = 4, .frames = 2};
    const Image labels = calc(reference(), random_image(shape, 1), "floor(x / 90)");
    std::map<Values, double> counts;
    const Values values = values_of(labels);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const std::size_t frame = k / (values.size() / 2);
      if (values[k] != 0)
        ++counts[{static_cast<double>(frame), static_cast<double>(k % channels), values[k]}];
    }
    const DataTable table = measure(device(), labels);
    CHECK(table == measure(tight, labels));
    REQUIRE(table.rows() == counts.size());
    for (std::size_t row = 0; row < table.rows(); ++row)
      CHECK(table["count"][row] == counts[{table["frame"][row], table["channel"][row], table["label"][row]}]);
  }
}

TEST_CASE("a branch that ends in a table is run, and leaves the image as it would be") {
  const Image in = random_image({90, 70}, 1);
  const Pipeline steps = Pipeline()
                             .calc("x > 200")
                             .measure("bright")
                             .take("in")
                             .threshold(100)
                             .measure("mask")
                             .take("in")
                             .median(3);
  const Context tight({.device = "reference", .max_memory = 20000});
  for (const Context& context : {device(), tight}) {
    std::vector<DataTable> tables;
    CHECK(same(steps.run(context, in, {.type = u16, .tables = &tables}),
               median(reference(), in, 3, {}, {.type = u16})));
    REQUIRE(tables.size() == 2);
    CHECK(tables[1].name == "mask");
    CHECK(tables[1]["label"] == Values{1});
    CHECK(tables[0]["count"][0] ==
          std::ranges::count_if(values_of(in), [](double value) { return value > 200; }));
  }
  CHECK(message_of([&] { Pipeline(steps).measure("mask"); }) == Has{"an earlier step gives the table"});
}

}  // namespace clfilter::test
