// For CPU programs whose work-items each move through a tall strip, with scratch memory of their own.
#pragma once

#include <clfilter/kernel.hpp>

#include "lowering/lowering.hpp"

namespace clfilter::detail {

/// Cuts an image so that all cores have about the same work, and the strips' halos are as small a part as can
/// be.
struct CpuStrips {
  struct Extent {
    std::size_t width, height;
    std::size_t count;  ///< Of images of this size.
  };

  /// A limit on the height that keeps a launch short.
  static constexpr int tall = 4096;

  /// `window` counts as the width does. A strip's width is a multiple of `unit`, and otherwise at most
  /// `widest`. Its height is at most `tallest`, or eight windows if that is more.
  CpuStrips(const Target& target, const Extent& extent, Window window, int widest, int unit = 1,
            int tallest = tall);

  int width = 0;
  int height = 0;
  std::size_t across = 0;
  std::size_t down = 0;
};

/// For a program that has one schedule, and one source.
Work strip_work(const Target& target, std::string name, SampleType real, ProgramSource source);
/// Sets the grid's slots, and gives the memory for them.
std::shared_ptr<Buffer> allocate_slots(Lowering& lowering, Grid& grid, std::size_t slot_bytes);

}  // namespace clfilter::detail
