// Seeded random jobs, and the naive double-precision loops that they are held against.
#pragma once

#include "support/support.hpp"

namespace clfilter::test {

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool one_in(int n) { return between(1, n) == 1; }
  SampleType type() { return static_cast<SampleType>(between(0, 3)); }
  SampleType any_type() { return static_cast<SampleType>(between(0, sample_types.size() - 1)); }
  /// Small, with slices, and now and then with frames or many channels.
  Shape volume(SampleType type);
  /// Often tiny, and now and then wider than any work-group.
  Shape shape(SampleType type, int channels);
  /// One of three pairs of a type and a channel count, so that the builds are few.
  Shape common_shape();
  Window window(int most) { return {between(1, most), between(1, most)}; }
  Window deep_window(int most) { return {between(1, most), between(1, most), between(1, most)}; }
  Anchor anchor(Window window) {
    return {between(0, window.width - 1), between(0, window.height - 1),
            window.depth > 1 ? std::optional(between(0, window.depth - 1)) : std::nullopt};
  }
  /// `valid` only if the image has room for `times` such windows.
  Border border(const Shape& shape, Window window, int times = 1);
  /// Dense, sparse or separable, with negative weights too.
  Kernel kernel(Window window);

 private:
  std::mt19937 engine_;
};

/// Calls `job(random, context)` for many seeds on the reference, and for `on_device` of them on the device
/// too, where each costs a build. CLFILTER_TEST_EFFORT multiplies the latter.
void for_seeds(int on_device, const std::function<void(Random&, const Context&)>& job);

/// Likewise for programs that do not depend on the window, and so are cheap to run with many. They run on the
/// device, and again on it with the schedules of a GPU.
void for_seeds_on_both_paths(int seeds, const std::function<void(Random&, const Context&)>& job);

/// Runs from and into views with random strides, among canaries, and checks the bytes against the
/// reference's.
Image run_guarded(Random& random, const Context& context, const Pipeline& pipeline, const Image& in,
                  SampleType out, const std::string& schedule = "");

/// Samples as doubles.
struct Exact {
  explicit Exact(const Image& image) : shape(image.shape()), values(values_of(image)) {}

  double at(std::int64_t x, std::int64_t y, int channel, const Border& border, std::int64_t z = 0,
            std::size_t frame = 0) const;
  /// Takes each window's values, row by row and slice by slice, to one.
  Exact map_windows(Window window, Anchor anchor, const Border& border,
                    const std::function<double(Values&)>& reduce) const;
  Exact weighted(const Kernel& kernel, const Border& border) const;
  /// The percentile of the samples under the mask's nonzero entries.
  Values sorted_at(const Kernel& mask, const Border& border, double percent) const;

  Shape shape;
  Values values;
};

/// Integers may be half a unit further off, and saturate.
void check_close(const Image& got, const Exact& exact, double tolerance, double gain = 1);

}  // namespace clfilter::test
