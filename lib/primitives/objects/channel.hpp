// The steps on objects take one channel at a time, and read its samples as bits (cl/objects/samples.cl).
#pragma once

#include "graph/filter.hpp"
#include "platform/memory.hpp"
#include "primitives/host_tiles.hpp"
#include "values/object_code.hpp"

namespace clfilter::detail {

using device_code::SampleFormat;

/// `yes` is the sample that stands for true, in a mask.
SampleFormat sample_format(SampleType type, std::optional<double> yes = {});
double value_of_sample(std::uint64_t bits, SampleType type);

/// The first channel of a plane, in all its frames.
struct Channel {
  /// Of an image with so many channels, as filters get it. If it has only one, that serves for any.
  static Channel of(const Plane& plane, int channels, int channel, std::optional<double> yes = {});

  const Shape& shape() const { return plane.shape; }
  Channel crop(const Rect& area) const { return {plane.crop(area), format}; }

  Plane plane;
  SampleFormat format;
};

inline Rect frame_of(const Shape& shape, std::size_t frame) {
  return {0, 0, shape.width, shape.height, 0, shape.depth, frame, 1};
}
inline std::size_t pixels_of(const Shape& shape) { return shape.width * all_rows(shape); }

/// Likewise in the host's memory. Its rows count on through slices and frames.
struct HostChannel {
  const Shape& shape() const { return view.shape(); }
  HostChannel crop(const Rect& area) const { return {view.crop(area), format}; }
  HostChannel frame(std::size_t number) const { return crop(frame_of(shape(), number)); }

  /// The bits of a row's samples. Word is 32 or 64 bits wide, and at least as wide as a sample.
  template <class Word>
  void read(std::size_t row, Word* bits) const;
  template <class Word>
  void write(std::size_t row, const Word* bits) const;
  /// 1 for each sample of a row that is set, and 0 for the others.
  void read_truths(std::size_t row, std::uint8_t* truths) const;

  View view;
  SampleFormat format;
};

/// The label that a sample stands for. Throws if it is none, or is above `highest`.
std::uint32_t checked_label(std::uint64_t bits, const HostChannel& channel,
                            std::uint64_t highest = UINT32_MAX);

[[noreturn]] void refuse_label(std::uint64_t label, std::uint64_t highest);

/// Calls `body(row, cells)` for each row, on several threads. `cells` has room for two rows of Word.
template <class Word, class Body>
void for_each_row(Host* host, const Shape& shape, double work, Body&& body) {
  const std::size_t rows = all_rows(shape);
  const std::size_t each = divide_up(std::size_t{1} << 16, shape.width);
  std::vector<Cells<Word>> rooms(most_workers(host));
  share_tasks(host, divide_up(rows, each), work * static_cast<double>(std::min(each, rows) * shape.width), 0,
              [&](std::size_t task, std::size_t worker) {
                Word* cells = rooms[worker].with_room_for(2 * shape.width);
                for (std::size_t row = task * each; row < std::min(rows, (task + 1) * each); ++row)
                  body(row, cells);
              });
}

/// A long list whose cells start uninitialised.
template <class Cell>
class PagedList {
 public:
  explicit PagedList(std::size_t count)
      : cells_(static_cast<Cell*>(allocate_pages(std::max<std::size_t>(count, 1) * sizeof(Cell))),
               free_pages) {
    if (!cells_) throw std::bad_alloc();
  }
  Cell* data() const { return cells_.get(); }
  Cell& operator[](std::size_t k) const { return data()[k]; }

 private:
  std::unique_ptr<Cell, void (*)(void*)> cells_;
};

}  // namespace clfilter::detail
