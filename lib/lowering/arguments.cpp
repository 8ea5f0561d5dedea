#include "lowering/arguments.hpp"

#include <clfilter/error.hpp>

#include <algorithm>

#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

// As in cl/common/plane.cl.
struct DeviceLayout {
  std::uint64_t start, pitch, slice_pitch, frame_pitch, length;
  std::int32_t height, depth;
};
static_assert(sizeof(DeviceLayout) == 48);

std::string type_in(std::string_view declaration) {
  const std::string_view first_word = declaration.substr(0, declaration.find_first_of(" \r\n"));
  const bool is_pointer =
      declaration.find('*') != std::string_view::npos || first_word == "Input" || first_word == "Output";
  return std::string(is_pointer ? "buffer" : first_word);
}

}  // namespace

Signature Signature::of(std::string_view source, const std::string& entry) {
  Signature signature{entry, {}};
  const std::string opening = cat("KERNEL ", entry, "(");
  if (const std::size_t at = source.rfind(opening); at != std::string_view::npos) {
    const std::string_view rest = source.substr(at + opening.size());
    for (const std::string_view declaration : split(rest.substr(0, rest.find(')')), ','))
      signature.types.push_back(type_in(declaration));
  }
  return signature;
}

Arguments::Arguments(SampleType real) : real_(real) {
  entries_.reserve(20);
  values_.reserve(768);
  value_of("Grid", DeviceGrid{});
}

Arguments& Arguments::plane(const Plane& plane) {
  const DeviceLayout layout{plane.start,
                            plane.pitch,
                            plane.slice_pitch,
                            plane.frame_pitch,
                            plane.shape.row_samples(),
                            static_cast<std::int32_t>(plane.shape.height),
                            static_cast<std::int32_t>(plane.shape.depth)};
  return buffer(plane.buffer).value_of("Layout", layout);
}

Arguments& Arguments::sample(double value, SampleType type) {
  if (real_ == SampleType::f64 || !is_wide_integer(type)) return real(value);
  return value_of("real", static_cast<std::uint32_t>(static_cast<std::int64_t>(value)));
}

Arguments& Arguments::buffer(const std::shared_ptr<Buffer>& buffer) {
  entries_.push_back({"buffer", buffer ? std::optional(slot_of(*buffer)) : std::nullopt, 0, 0});
  return *this;
}

Arguments& Arguments::reals_of(std::string_view type, std::span<const double> values) {
  if (real_ == SampleType::f64) return bytes_of(type, std::as_bytes(values));
  const std::vector<float> narrow(values.begin(), values.end());
  return bytes_of(type, std::as_bytes(std::span(narrow)));
}

Arguments& Arguments::bytes_of(std::string_view type, std::span<const std::byte> value) {
  const std::size_t at = round_up(values_.size(), 8);
  entries_.push_back({type, std::nullopt, at, value.size()});
  values_.resize(at + value.size());
  std::ranges::copy(value, &values_[at]);
  return *this;
}

void Arguments::require_match(const Signature& signature) const {
  const auto [given, wanted] = std::ranges::mismatch(entries_, signature.types, {}, &Entry::type);
  if (given == entries_.end() && wanted == signature.types.end()) return;
  throw DeviceError(cat("argument ", given - entries_.begin() + 1, " of the program ", signature.entry,
                        " is ", wanted != signature.types.end() ? *wanted : "absent", " in its source and ",
                        given != entries_.end() ? given->type : "absent",
                        " in the library; the .cl files must be those of this release"));
}

std::vector<Argument> Arguments::for_groups(const DeviceGrid& grid,
                                            std::span<const std::shared_ptr<Buffer>> slots) {
  std::memcpy(values_.data(), &grid, sizeof grid);
  std::vector<Argument> all;
  all.reserve(entries_.size());
  for (const Entry& entry : entries_)
    all.push_back({entry.slot && !slots.empty() ? slots[*entry.slot].get() : nullptr,
                   std::span(values_).subspan(entry.at, entry.size)});
  return all;
}

}  // namespace clfilter::detail
