// The arguments of a launch, and their check against the program's parameters.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lowering/plane.hpp"

namespace clfilter::detail {

/// The types of a program's parameters as its source names them, with "buffer" for every kind of pointer.
struct Signature {
  /// Finds `KERNEL entry(...)` in the text.
  static Signature of(std::string_view source, const std::string& entry);

  std::string entry;
  std::vector<std::string> types;
};

/// A buffer's number in a launch list.
using Slot = std::uint32_t;

/// Throws unless the buffer is from a Lowering.
Slot slot_of(const Buffer& buffer);

/// Grid of cl/common/grid.cl.
struct DeviceGrid {
  std::uint32_t first_group, first_slice, first_frame, groups_across, groups, slices;
};
static_assert(sizeof(DeviceGrid) == 24);

class Arguments {
 public:
  /// `real` is the type that the program computes in. The first argument, the Grid, is there from the start.
  explicit Arguments(SampleType real);

  /// Two arguments: the buffer and its Layout.
  Arguments& plane(const Plane& plane);
  Arguments& buffer(const std::shared_ptr<Buffer>& buffer);
  Arguments& real(double value) {
    return real_ == SampleType::f64 ? value_of("real", value) : value_of("real", static_cast<float>(value));
  }
  /// A sample of `type`, as a `real`. A float carries the bits of a 32-bit integer (cl/common/types.cl).
  Arguments& sample(double value, SampleType type);
  template <class Number>
  Arguments& int32(Number value) {
    return value_of("int", static_cast<std::int32_t>(value));
  }
  template <class Number>
  Arguments& int64(Number value) {
    return value_of("long", static_cast<std::int64_t>(value));
  }
  /// A value whose type the program calls `type`. A struct must have the same members there, and no gaps.
  template <class Value>
  Arguments& value_of(std::string_view type, const Value& value) {
    return bytes_of(type, std::as_bytes(std::span(&value, 1)));
  }
  /// A struct that holds nothing but an array of `real`.
  Arguments& reals_of(std::string_view type, std::span<const double> values);
  Arguments& bytes_of(std::string_view type, std::span<const std::byte> value);

  /// Throws a DeviceError that names the first argument that the program does not expect.
  void require_match(const Signature& signature) const;
  /// For a backend, with the Grid filled in and the buffers that are in the slots, or without slots null
  /// ones. The values are valid until the next change.
  std::vector<Argument> for_groups(const DeviceGrid& grid, std::span<const std::shared_ptr<Buffer>> slots);

 private:
  struct Entry {
    std::string_view type;
    std::optional<Slot> slot;
    std::size_t at;  ///< Where in values_ it is.
    std::size_t size;
  };

  SampleType real_;
  std::vector<Entry> entries_;
  std::vector<std::byte> values_;
};

}  // namespace clfilter::detail
