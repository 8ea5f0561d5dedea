#include "primitives/objects/channel.hpp"

#include <clfilter/error.hpp>

namespace clfilter::detail {
namespace {

/// Calls `body(zero, step)` with the unsigned type of a sample's size. The step from a sample to the next is
/// a constant where they have no gaps, so that the compiler can use vectors.
template <class Body>
void visit_layout(const Shape& shape, Body&& body) {
  const auto with = [&]<class Bits>(Bits zero) {
    if (shape.channels == 1) return body(zero, std::integral_constant<std::size_t, sizeof(Bits)>());
    body(zero, shape.pixel_bytes());
  };
  const std::size_t size = size_of(shape.type);
  if (size == 1) with(std::uint8_t{});
  if (size == 2) with(std::uint16_t{});
  if (size == 4) with(std::uint32_t{});
  if (size == 8) with(std::uint64_t{});
}

template <class Bits>
Bits load_bits(const std::byte* at) {
  Bits bits{};
  std::memcpy(&bits, at, sizeof bits);
  return bits;
}

}  // namespace

SampleFormat sample_format(SampleType type, std::optional<double> yes) {
  const auto size = static_cast<int>(size_of(type));
  const std::uint64_t top = std::uint64_t{1} << (8 * size - 1);
  SampleFormat format{
      is_integer(type) && lowest_of(type) == 0 ? 0 : top, top - 1 + top, top - 1 + top, 0, size, 0};
  if (!is_integer(type)) {
    format.fraction_bits = fraction_bits_of(type);
    format.magnitude = top - 1;
    format.largest = format.magnitude >> format.fraction_bits << format.fraction_bits;
  }
  if (type == SampleType::boolean) yes = 1;
  if (yes) write_row(View(&format.yes, Shape{1, 1, 1, type}), 0, &*yes);
  return format;
}

double value_of_sample(std::uint64_t bits, SampleType type) {
  double value = 0;
  real_loops<double>().read(type, reinterpret_cast<const std::byte*>(&bits), &value, 1);
  return value;
}

Channel Channel::of(const Plane& plane, int channels, int channel, std::optional<double> yes) {
  Channel own{plane, sample_format(plane.shape.type, yes)};
  if (channels == 1) return own;
  if (plane.shape.channels > 1) {
    own.plane.start += channel * size_of(plane.shape.type);
  } else {
    own.plane.start += channel * plane.frame_pitch;
    own.plane.frame_pitch *= channels;
    own.plane.shape.frames /= channels;
  }
  return own;
}

template <class Word>
void HostChannel::read(std::size_t row, Word* bits) const {
  visit_layout(shape(),
               [first = any_row(view, row), width = shape().width, bits]<class Bits>(Bits, auto step) {
                 for (std::size_t x = 0, end = width; x < end; ++x)
                   bits[x] = static_cast<Word>(load_bits<Bits>(first + x * step));
               });
}

template <class Word>
void HostChannel::write(std::size_t row, const Word* bits) const {
  visit_layout(shape(), [&]<class Bits>(Bits, auto step) {
    std::byte* first = any_row(view, row);
    const Word* from = bits;
    for (std::size_t x = 0, end = shape().width; x < end; ++x) {
      const auto narrow = static_cast<Bits>(from[x]);
      std::memcpy(first + x * step, &narrow, sizeof narrow);
    }
  });
}

template void HostChannel::read(std::size_t, std::uint32_t*) const;
template void HostChannel::read(std::size_t, std::uint64_t*) const;
template void HostChannel::write(std::size_t, const std::uint32_t*) const;
template void HostChannel::write(std::size_t, const std::uint64_t*) const;

void HostChannel::read_truths(std::size_t row, std::uint8_t* truths) const {
  visit_layout(shape(), [&]<class Bits>(Bits, auto step) {
    const std::byte* first = any_row(view, row);
    std::uint8_t* to = truths;
    // As is_set(), in the sample's own width.
    const auto magnitude = static_cast<Bits>(format.magnitude);
    const auto largest = static_cast<Bits>(format.largest);
    for (std::size_t x = 0, end = shape().width; x < end; ++x)
      to[x] = static_cast<Bits>((load_bits<Bits>(first + x * step) & magnitude) - 1) < largest ? 1 : 0;
  });
}

std::uint32_t checked_label(std::uint64_t bits, const HostChannel& channel, std::uint64_t highest) {
  const std::uint64_t label = device_code::label_of(bits, &channel.format);
  if (label <= highest) return static_cast<std::uint32_t>(label);
  if (label != NO_LABEL) refuse_label(label, highest);
  const SampleType type = channel.shape().type;
  const double value =
      value_of_sample(bits, type) / (channel.format.yes != 0 ? value_of_sample(channel.format.yes, type) : 1);
  throw InvalidArgument(
      cat("labels are whole numbers from 0 to ", UINT32_MAX, ", but a sample is ",
          type == SampleType::f32 ? cat(static_cast<float>(value)) : cat(value),
          "; threshold and label a picture first, and resize labels with nearest interpolation"));
}

void refuse_label(std::uint64_t label, std::uint64_t highest) {
  Message message(cat("the output holds labels up to ", highest, ", but there is the label ", label));
  if (label <= UINT32_MAX && highest < UINT32_MAX)
    message << "; write a TIFF or an array, with " << Mention{"type", highest < INT32_MAX ? "i32" : "u32"};
  throw InvalidArgument(message);
}

}  // namespace clfilter::detail
