// The host's innermost loops. table.cpp is compiled once for each level of vectors, and the best that the
// processor has is taken at run time. All levels give the same bytes.
//
// A loop that says "in blocks" may read and write up to `loop_slack` bytes beyond each of its rows.
#pragma once

#include <clfilter/image.hpp>

#include <span>
#include <tuple>

namespace clfilter::detail {

constexpr std::size_t loop_slack = 512;
constexpr std::size_t lines_side_by_side = 16;

/// A weight, and how many cells from the window's first the cell lies that it goes with.
template <class Real>
struct WeightedTap {
  std::ptrdiff_t offset;
  Real weight;
};

/// What the colour under an alpha of 0 is replaced by, so that a tap can give the centre's for it. No image
/// has it. cl/program/taps.cl has it too.
constexpr float hidden_colour = -0x1.abcdeep126F;

/// Our functions of a window.
enum class WindowFunction {
  local_variation,
  lee_or_kuan,
  frost,
  bilateral,
  uneven_bilateral,
  deviation,
  majority
};

/// The window of a row's first pixel. The row's other pixels follow it in the same channel.
template <class Real>
struct HostWindow {
  Real first, second, third, fourth;  ///< The function's numbers.
  const Real* centre;
  std::ptrdiff_t row_step, slice_step, channel_step;
  std::array<int, 3> before, size;
  const char* mask;  ///< For each pixel of the window, whether it takes part.
  int channel, channels;
  bool keeps_alpha, keeps_missing;
};

/// The cells from a sample to its neighbours along X, Y and Z. The last is 0 in a flat image.
struct Neighbours {
  std::ptrdiff_t east, south, back;
};

/// Complex numbers, as `batch` transforms that lie side by side, each of `length` cells.
template <class Real>
struct Transforms {
  Real *re, *im;
  std::size_t length, batch;
};

/// As in cl/resample/line.cl.
struct LineTaps {
  std::int32_t first, count, origin;
};

namespace device_code {
struct Warp;
struct TileGrid;
}  // namespace device_code

/// Some pixels of a row of a warp's output. cl/resample/warp_taps.cl has the words.
template <class Real>
struct WarpedRow {
  const device_code::Warp* warp;
  const std::byte* image;
  int order, axes, channels;
  Real outside;
  std::array<std::int64_t, 3> first;   ///< The first pixel's place in the output's plane.
  std::array<const Real*, 3> numbers;  ///< The positions, or null if they follow from the warp.
};

/// A tile of the results of non-local means. cl/edges/patches.cl has the words.
template <class Real>
struct PatchTile {
  std::span<const Real* const> colours;  ///< For each, the first cell that the tile's first window reaches.
  std::ptrdiff_t row_step, slice_step;
  std::array<int, 3> patch, search;
  Real gain;
  bool has_gaps, fills;
  std::size_t pitch, height;  ///< Of the results. The pitch is a multiple of 16.
  /// Room for so many rows of cell_pitch() cells. The results start there, one colour after another.
  Real* cells;
  std::size_t cell_pitch() const { return pitch + 32; }
  std::size_t rows_of_cells() const { return (colours.size() + 3) * height + 2 * patch[1] + 2; }
};

template <class Real>
struct RealLoops {
  /// From samples, and to samples with rounding.
  void (*read)(SampleType type, const std::byte* samples, Real* values, std::size_t count);
  void (*write)(SampleType type, const Real* values, std::byte* samples, std::size_t count);

  // The next seven are in blocks.
  /// A chain of fused multiply-adds for each of `count` windows. With `adds`, that is added to `totals`.
  void (*sum)(const Real* first, std::span<const WeightedTap<Real>> taps, Real* totals, std::size_t count,
              bool adds);
  /// The least or the largest sum of a tap's sample and its weight. NaN is passed over.
  void (*extreme_sum)(const Real* first, std::span<const WeightedTap<Real>> taps, Real* results,
                      std::size_t count, bool largest);
  /// `sums` may be `a`, if `b` does not lie before it.
  void (*add)(const Real* a, const Real* b, Real* sums, std::size_t count);
  /// Each cell becomes (a + b) + (c + d), of itself and the next three that lie `step` apart.
  void (*add_fours)(Real* cells, std::ptrdiff_t step, std::size_t count);
  /// Adds so many rows, `step` apart, one after another: to `totals`, or with `afresh` to 0.
  void (*add_in_turn)(const Real* first, std::ptrdiff_t step, int rows, Real* totals, std::size_t count,
                      bool afresh);
  /// Kahan's summation.
  void (*add_compensated)(Real* totals, Real* lost, const Real* parts, std::size_t count);
  void (*scale)(Real* values, Real factor, Real offset, std::size_t count);

  // So are the next four.
  /// `operation` is the place of an operator in cl/pointwise/operators.cl.
  void (*operate)(int operation, const std::array<const Real*, 3>& operands, Real* results,
                  std::size_t count);
  void (*apply)(WindowFunction function, const HostWindow<Real>& window, Real* results, std::size_t count);
  /// An action of cl/alpha/actions.cl, from the colours and the alphas of both images.
  void (*after_alpha)(int action, const std::array<const Real*, 4>& rows, const std::array<Real, 3>& numbers,
                      bool gives_alpha, Real* results, std::size_t count);
  /// One iteration of SRAD, with Q for each sample.
  void (*diffuse)(const Real* line, const Neighbours& to, const Real* speckle, Real rate, Real* results,
                  std::size_t count);

  /// As cl/fft/transform.cl, with the twiddles of primitives/fft.
  void (*transform)(const Transforms<Real>& cells, const Real* twiddles, bool is_inverse);
  /// sum = a * conjugate(b), or with `adds` that is added to it.
  void (*multiply_spectra)(const Transforms<Real>& a, const Transforms<Real>& b, const Transforms<Real>& sum,
                           bool adds);

  /// The weighted sum of some rows, as in cl/resample/down.cl. A row that is null is `outside`. It is in
  /// blocks for the results alone.
  void (*mix_rows)(SampleType type, std::span<const std::byte* const> rows, const double* weights, int origin,
                   Real outside, Real* results, std::size_t count);
  /// As in cl/resample/across.cl, for `lines_side_by_side` interleaved lines. They start at pixel `first`,
  /// and have their border written out.
  void (*mix_across)(const Real* cells, std::ptrdiff_t first, std::span<const LineTaps> taps,
                     const double* weights, std::size_t most_taps, Real outside, Real* results);
  void (*warp)(const WarpedRow<Real>& row, Real* results, std::size_t pixels);
  /// In place, for one channel of some pixels of a row. cl/levels/tiles.cl has the words.
  void (*equalise)(const device_code::TileGrid& grid, const std::int32_t* tables, const Real* scales,
                   const Real* rule, const std::array<std::int64_t, 3>& first, Real* values, int channels,
                   std::size_t pixels);
  void (*compare_patches)(const PatchTile<Real>& tile);
  /// In blocks. A cost of 2^63 is infinite.
  void (*distances)(const std::uint64_t* costs, bool are_squares, Real unit, Real* results,
                    std::size_t count);
  /// As in cl/edges/canny.cl, in blocks. The rows of `cells` are `pitch` apart, and have a cell more on each
  /// side.
  void (*slopes)(const Real* cells, std::size_t pitch, Real* x_slopes, Real* y_slopes, Real* sizes,
                 std::size_t count);
};

/// A step of a selection network (methods/rank/network.hpp), on values that lie in numbered slots.
struct SlotStep {
  int kind, slot;
  std::ptrdiff_t a, b;  ///< Slots, or for a tap and a result their offsets.
};
constexpr std::size_t network_slot_bytes = 256;

/// Keys are integers that sort as the samples do, or if they are `descending` the other way. NaN comes last.
template <class Key>
struct KeyLoops {
  void (*read)(SampleType type, const std::byte* samples, Key* keys, std::size_t count, bool descending);
  void (*write)(SampleType type, const Key* keys, std::byte* samples, std::size_t count, bool descending);
  // These two are in blocks.
  /// The least of the keys at some offsets. `results` may be `first`, if no offset is negative.
  void (*least)(const Key* first, std::span<const std::ptrdiff_t> offsets, Key* results, std::size_t count,
                bool includes_results);
  void (*select)(std::span<const SlotStep> steps, const Key* first, Key* slots, Key* results,
                 std::size_t count);
};

/// A window that slides over a tile, in which each cell holds its own place in the sorted tile.
struct SlidingWindow {
  /// Unbroken cells of the window along the way: their first and their end, as offsets.
  std::span<const std::array<std::ptrdiff_t, 2>> chords;
  std::ptrdiff_t step;
  std::uint32_t rank;  ///< Of the result among the window's cells.
  /// Or if this is not null, its rank for each number of cells whose place is below `present`.
  const std::int32_t* ranks_by_count;
  std::uint32_t present;
  std::span<std::uint64_t> bits;  ///< Room for a bit for each cell of the tile.
};

struct HostLoops {
  const char* name;
  std::tuple<RealLoops<float>, RealLoops<double>, KeyLoops<std::uint8_t>, KeyLoops<std::uint16_t>,
             KeyLoops<std::int32_t>, KeyLoops<std::int64_t>>
      by_type;
  /// Gives the places of `count` results.
  void (*slide)(const SlidingWindow& window, const std::uint32_t* first, std::uint32_t* results,
                std::size_t count);
  /// As cl/distance/near.cl, for Euclidean costs without names, and in blocks. The costs go on for `reach`
  /// steps to both sides. False if that is not far enough.
  bool (*search_nearby)(const std::uint32_t* costs, std::ptrdiff_t step, std::uint32_t weight,
                        std::uint32_t reach, std::uint32_t* results, std::size_t count);
};

/// CLFILTER_VECTORS may name a lower level than the processor's best.
const HostLoops& host_loops();

template <class Real>
const RealLoops<Real>& real_loops() {
  return std::get<RealLoops<Real>>(host_loops().by_type);
}
template <class Key>
const KeyLoops<Key>& key_loops() {
  return std::get<KeyLoops<Key>>(host_loops().by_type);
}

}  // namespace clfilter::detail
