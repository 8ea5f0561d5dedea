#include "execute/clipping.hpp"

#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

/// Unless it counts all, from a grid of at most 64 x 64 pixels of one slice.
void ClipWatch::count(ConstView image, Count& tally) const {
  const Shape& shape = image.shape();
  if (!is_integer(shape.type) || shape.type == SampleType::boolean) return;
  const double end = sum_ > 0 ? full_scale(shape.type) : lowest_of(shape.type);
  const int colours = colours_of(shape);
  std::vector<double> values(counts_all_ ? piece_pixels * shape.channels : shape.channels);
  const auto count_in = [&](ConstView pixels) {
    read_row(pixels, 0, values.data());
    for (const double* pixel = values.data(); pixel < values.data() + pixels.shape().row_samples();
         pixel += shape.channels)
      tally.at_end += static_cast<double>(std::count(pixel, pixel + colours, end));
    tally.seen += static_cast<double>(pixels.shape().width) * colours;
  };
  if (counts_all_)
    return for_each_piece(shape, [&](const Rect& piece, double) { count_in(image.crop(piece)); });
  const ConstView middle = image.slice(shape.depth / 2, shape.frames / 2);
  for (std::size_t y = 0; y < shape.height; y += divide_up(shape.height, 64)) {
    for (std::size_t x = 0; x < shape.width; x += divide_up(shape.width, 64))
      count_in(middle.crop({x, y, 1, 1}));
  }
}

std::optional<Message> ClipWatch::warning() const {
  if (counts_all_ && after_.at_end > before_.at_end)
    return Message(cat("the brightest ", static_cast<std::size_t>(after_.at_end),
                       " samples of the result clip; to keep their light, give "))
           << Mention{"type", "f32"};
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
