// The rows of a source that a strip needs, kept on a device that has memory of its own.
#pragma once

#include "execute/strips.hpp"

namespace clfilter::detail {

/// Each row is uploaded once, however many strips have it in their halo. One thread may read the rows of the
/// next strip while another works on this one.
class DeviceWindow {
 public:
  /// `needed` has the part of the source that each strip needs. Gives nothing unless those follow one another
  /// through all of the source, and the window fits in `room` bytes.
  static std::optional<DeviceWindow> within(std::size_t room, Engine& engine, RowSource& source,
                                            const std::vector<Region>& needed);

  /// Reads the rows that a strip needs beyond those of the one before.
  void read(std::size_t strip);
  /// Uploads them, and gives all that the strip needs.
  InputImage holding(std::size_t strip);

 private:
  DeviceWindow(Engine& engine, RowSource& source, std::vector<Region::Interval> needed, Plane plane);

  Region strip_between(Index begin, Index end) const;
  /// The part of the plane that has these rows of the source.
  Plane part_between(Index begin, Index end) const;

  Engine& engine_;
  RowSource& source_;
  Shape shape_;
  std::vector<Region::Interval> needed_;
  Plane plane_;
  Index first_ = 0;     ///< The row of the source with which the plane begins.
  Index read_ = 0;      ///< So many rows have been read,
  Index uploaded_ = 0;  ///< and so many uploaded.
  std::array<StripBuffer, 2> buffers_;
};

}  // namespace clfilter::detail
