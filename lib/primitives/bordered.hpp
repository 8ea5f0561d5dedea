// How host code reads an image with its border.
#pragma once

#include "primitives/host_tiles.hpp"
#include "primitives/window.hpp"

namespace clfilter::detail {

/// A pixel of the bordered image.
struct Spot {
  /// Where the window of a piece's first pixel starts, and so many rows and slices on.
  static Spot in_window(const Rect& piece, const Neighbourhood& around, Index dy = 0, Index dz = 0) {
    return {static_cast<Index>(piece.x) - around.anchor.x, static_cast<Index>(piece.y) - around.anchor.y + dy,
            static_cast<Index>(piece.z) - around.anchor_z() + dz, piece.frame};
  }

  Index x, y, z;
  std::size_t frame;
};

/// Turns the samples of an image into reals.
template <class Real>
struct AsReals {
  using Cell = Real;

  void operator()(SampleType type, const std::byte* samples, Real* cells, std::size_t count) const {
    loops.read(type, samples, cells, count);
  }
  Real constant(SampleType, double value) const { return static_cast<Real>(value); }

  const RealLoops<Real>& loops = real_loops<Real>();
};

/// Or into keys. The border's constant must be a sample of the image's type.
template <class Key>
struct AsKeys {
  using Cell = Key;

  void operator()(SampleType type, const std::byte* samples, Key* cells, std::size_t count) const {
    loops.read(type, samples, cells, count, descending);
  }
  Key constant(SampleType type, double value) const {
    alignas(double) std::array<std::byte, sizeof(double)> sample{};
    real_loops<double>().write(type, &value, sample.data(), 1);
    Key key{};
    (*this)(type, sample.data(), &key, 1);
    return key;
  }

  bool descending = false;
  const KeyLoops<Key>& loops = key_loops<Key>();
};

/// `count` pixels of a row, from `first` on.
template <class Cell, class Convert = AsReals<Cell>>
void read_bordered(ConstView in, const Border& border, const Spot& first, std::size_t count, Cell* cells,
                   const Convert& convert = {}) {
  const Shape& shape = in.shape();
  const Index channels = shape.channels;
  const auto width = static_cast<Index>(shape.width);
  const auto end = first.x + static_cast<Index>(count);
  const Cell constant = border.mode() == Border::zero ? convert.constant(shape.type, border.value()) : Cell{};
  const Index z = remap(first.z, static_cast<Index>(shape.depth), border.mode());
  const Index y = z < 0 ? -1 : remap(first.y, static_cast<Index>(shape.height), border.mode());
  if (y < 0) return static_cast<void>(std::fill_n(cells, count * channels, constant));

  const std::byte* row = start_of(
      in, {.y = static_cast<std::size_t>(y), .z = static_cast<std::size_t>(z), .frame = first.frame});
  const auto pixel_bytes = static_cast<Index>(shape.pixel_bytes());
  const auto cell_at = [&](Index x) { return cells + (x - first.x) * channels; };
  const Index inner = std::clamp<Index>(0, first.x, end);
  const Index inner_end = std::clamp(width, inner, end);
  if (inner < inner_end)
    convert(shape.type, row + inner * pixel_bytes, cell_at(inner), (inner_end - inner) * channels);
  for (Index x = inner > first.x ? first.x : inner_end; x < end; x = x + 1 == inner ? inner_end : x + 1) {
    const Index from = remap(x, width, border.mode());
    if (from >= 0 && (from < inner || from >= inner_end)) {
      convert(shape.type, row + from * pixel_bytes, cell_at(x), channels);
    } else {
      for (Index c = 0; c < channels; ++c) cell_at(x)[c] = from < 0 ? constant : cell_at(from)[c];
    }
  }
}

/// All that the windows of a tile reach, as one flat list of cells.
template <class Cell>
class BorderedTile {
 public:
  /// `spare_rows` follow each slice, and hold anything.
  template <class Convert = AsReals<Cell>>
  void read(ConstView in, const Neighbourhood& around, const Rect& tile, const Convert& convert = {},
            Index spare_rows = 0) {
    const std::size_t pixels = tile.width + around.window.width - 1;
    rows = static_cast<Index>(tile.height) + around.window.height - 1;
    // An odd number of cache lines, so that the rows of a tall window do not compete for one set of the
    // cache.
    constexpr std::size_t line = 64 / sizeof(Cell);
    const std::size_t length = pixels * in.shape().channels;
    pitch = static_cast<Index>(length < 4 * line ? length : (divide_up(length, line) | 1) * line);
    slice_pitch = pitch * (rows + spare_rows);
    size = slice_pitch * around.window.depth;
    first = cells_.with_room_for(size);
    for (Index dz = 0; dz < around.window.depth; ++dz) {
      for (Index dy = 0; dy < rows; ++dy)
        read_bordered(in, around.border, Spot::in_window(tile, around, dy, dz), pixels,
                      first + dz * slice_pitch + dy * pitch, convert);
    }
  }

  Cell* row(std::size_t y) const { return first + static_cast<Index>(y) * pitch; }

  Cell* first = nullptr;
  Index rows = 0, pitch = 0, slice_pitch = 0, size = 0;

 private:
  Cells<Cell> cells_;
};

}  // namespace clfilter::detail
