#pragma once

#include <clfilter/array.hpp>

#include "files/bytes.hpp"

namespace clfilter::detail {

/// Where an image's rows lie in an array that has its axes in some order. Offsets are bytes from the array's
/// start.
class ArrayOrder {
 public:
  /// `letters` go from the slowest axis to the fastest.
  ArrayOrder(const Shape& shape, std::string_view letters);

  /// Whether that is the image's own order.
  bool is_plain() const { return letters_ == own_letters_; }
  /// The calls below start at a multiple of so many rows.
  std::size_t grain() const;
  void gather(std::size_t first, std::size_t rows, std::byte* to,
              const std::function<void(std::size_t, std::span<std::byte>)>& read) const;
  void scatter(std::size_t first, std::size_t rows, const std::byte* from,
               const std::function<void(std::size_t, Bytes)>& write) const;

 private:
  /// Calls `visit` with the offset of each run of some rows in the array, and its place among all runs.
  void for_each_run(std::size_t first, std::size_t rows, std::span<std::byte> runs,
                    const std::function<void(std::size_t, std::span<std::byte>)>& visit) const;
  /// Of some rows, with all their runs side by side.
  ArrayLayout layout_of(std::size_t rows) const;

  Shape shape_;
  std::string letters_, own_letters_;  ///< Of the axes that are longer than 1.
};

}  // namespace clfilter::detail
