#include "primitives/channels.hpp"

#include "primitives/host_tiles.hpp"
#include "values/strided_copy.hpp"

namespace clfilter::detail {

void move_channels_on_host(Host& host, View interleaved, View apart, bool takes_apart) {
  const Shape& shape = interleaved.shape();
  const auto size = static_cast<Index>(size_of(shape.type));
  for_each_tile<std::monostate>(
      &host, shape, {.cell_bytes = 2 * size_of(shape.type), .work = 16}, [&](auto&, const Rect& tile) {
        std::vector<StridedCopy::Axis> axes{
            {tile.height, interleaved.stride(), apart.stride()},
            {tile.width, size * shape.channels, size},
            {static_cast<std::size_t>(shape.channels), size, apart.strides().frame}};
        Rect in_frames = tile;
        in_frames.frame *= shape.channels;
        if (takes_apart)
          return StridedCopy(axes, size).run(start_of(interleaved, tile), start_of(apart, in_frames));
        for (StridedCopy::Axis& axis : axes) std::swap(axis.from, axis.to);
        StridedCopy(axes, size).run(start_of(apart, in_frames), start_of(interleaved, tile));
      });
}

}  // namespace clfilter::detail
