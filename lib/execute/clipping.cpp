#include "execute/clipping.hpp"

#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

/// From a grid of at most 64 x 64 pixels of one slice.
void ClipWatch::count(ConstView image, Count& tally) const {
  const Shape& shape = image.shape();
  if (!is_integer(shape.type) || shape.type == SampleType::boolean) return;
  const double end = sum_ > 0 ? full_scale(shape.type) : lowest_of(shape.type);
  const ConstView middle = image.slice(shape.depth / 2, shape.frames / 2);
  std::vector<double> pixel(shape.channels);
  const int colours = shape.channels - (shape.alpha ? 1 : 0);
  auto& [seen, at_end] = tally;
  for (std::size_t y = 0; y < shape.height; y += divide_up(shape.height, 64)) {
    for (std::size_t x = 0; x < shape.width; x += divide_up(shape.width, 64)) {
      read_row(middle.crop({x, y, 1, 1}), 0, pixel.data());
      seen += colours;
      at_end += static_cast<double>(std::count(pixel.begin(), pixel.begin() + colours, end));
    }
  }
}

std::optional<Message> ClipWatch::warning() const {
  const double after = after_.share();
  if (after - before_.share() <= 0.1) return std::nullopt;
  if (std::isinf(sum_))
    return Message(cat("about ", std::lround(100 * after), "% of the result clips; to keep it, give "))
           << Mention{"type", "f32"};
  return Message(cat("the weights sum to ", static_cast<float>(sum_), ", and about ",
                     std::lround(100 * after), "% of the result clips; "))
         << Mention{"normalize"} << " divides them by their sum";
}

}  // namespace clfilter::detail
