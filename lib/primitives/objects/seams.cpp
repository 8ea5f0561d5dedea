#include "primitives/objects/seams.hpp"

#include <numeric>

#include "graph/records.hpp"
#include "graph/region.hpp"

namespace clfilter::detail {

struct Blocks::Block {
  std::size_t number;  ///< X runs fastest, and then Y, Z, the channels and the frames.
  Region own, read;
};

/// A block in a list of pieces. It has its number, the lengths of its seven lists in words, and those lists.
struct Blocks::Listed {
  static constexpr std::size_t faces = 2 * filtered_axes, head_words = 2 + faces;

  std::span<const ObjectFacts> pieces{};
  /// For the near and the far face along each axis: the piece that holds each of its components.
  std::array<std::span<const std::uint64_t>, faces> on_faces{};
};

Blocks::Blocks(const Shape& whole, const Question& question) : whole_(whole), question_(question) {
  // A small image has small blocks, so that it can be cut too. Rows and slices that pass by wait for a whole
  // layer of blocks, which should not take much memory.
  constexpr std::size_t layer_pixels = std::size_t{1} << 24;
  const auto side = [](std::size_t size, std::size_t most) {
    return std::clamp<std::size_t>(size / 8, std::min<std::size_t>(most, 16), most);
  };
  sides_[2] = side(whole.depth, std::clamp<std::size_t>(layer_pixels / (whole.width * whole.height), 1, 16));
  sides_[1] = side(whole.height, std::clamp<std::size_t>(layer_pixels / whole.width, 1, 256));
  sides_[0] = side(whole.width, whole.height == 1 ? 65536 : whole.depth == 1 ? 1024 : 512);
  for (std::size_t axis = 0; axis < filtered_axes; ++axis)
    counts_[axis] = divide_up(Region::whole(whole).axes[axis].size, sides_[axis]);
}

Region Blocks::around(const Region& region) const {
  Region read = region;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    const std::size_t begin = region.axes[axis].begin / sides_[axis] * sides_[axis];
    const std::size_t end =
        std::min(round_up(region.axes[axis].end(), sides_[axis]) + 1, Region::whole(whole_).axes[axis].size);
    read.axes[axis] = {static_cast<Index>(begin), end - begin};
  }
  return read;
}

std::vector<Blocks::Block> Blocks::blocks_in(const Region& region, int channel, bool only_starting) const {
  PerAxis<std::size_t> first{0, 0, 0, static_cast<std::size_t>(region.axes[3].begin)};
  PerAxis<std::size_t> count{0, 0, 0, region.axes[3].size};
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    first[axis] = (region.axes[axis].begin + (only_starting ? sides_[axis] - 1 : 0)) / sides_[axis];
    count[axis] = divide_up(region.axes[axis].end(), sides_[axis]) - first[axis];
  }
  std::vector<Block> blocks(count[0] * count[1] * count[2] * count[3]);
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    PerAxis<std::size_t> place{};
    for (std::size_t axis = 0, rest = k; axis < place.size(); rest /= count[axis++])
      place[axis] = first[axis] + rest % count[axis];
    Block& block = blocks[k];
    block.number = (place[3] * whole_.channels + channel) * blocks_in_frame() +
                   (place[2] * counts_[1] + place[1]) * counts_[0] + place[0];
    block.own.axes[3] = {static_cast<Index>(place[3]), 1};
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      const std::size_t begin = place[axis] * sides_[axis];
      block.own.axes[axis] = {static_cast<Index>(begin),
                              std::min(sides_[axis], Region::whole(whole_).axes[axis].size - begin)};
    }
    block.read = around(block.own);
  }
  return blocks;
}

Measurement Blocks::pieces_of(const Part& part, const Block& block) const {
  const Rect area = rect_within(part.held, block.read);
  const Components pieces(nullptr, part.image.crop(area), question_);
  const std::optional<HostChannel> marks =
      part.marks != nullptr ? std::optional(part.marks->crop(area)) : std::nullopt;
  Measurement list = as_measurement(pieces.facts(whole_, block.read, block.own, marks ? &*marks : nullptr));
  Measurement head{block.number, list.size()};
  head.resize(Listed::head_words);
  for (std::size_t face = 0; face < Listed::faces; ++face) {
    const std::size_t axis = face / 2;
    const bool is_far = face % 2 != 0;
    const Region::Interval& own = block.own.axes[axis];
    if (is_far ? own == block.read.axes[axis] : own.begin == 0) continue;
    Region layer = block.read;
    layer.axes[axis] = {is_far ? own.end() : own.begin, 1};
    for (PerAxis<std::size_t> pixel :
         Components(nullptr, part.image.crop(rect_within(part.held, layer)), question_).first_pixels()) {
      pixel[axis] = is_far ? own.size : 0;
      list.push_back(pieces.object_at(pixel));
      ++head[2 + face];
    }
  }
  list.insert(list.begin(), head.begin(), head.end());
  return list;
}

void Blocks::list_pieces(Host& host, const Part& part, const Region& region, Measurement& pieces) const {
  const std::vector<Block> blocks = blocks_in(region, part.channel, true);
  std::vector<Measurement> lists(blocks.size());
  share_tasks(&host, blocks.size(), 32.0 * static_cast<double>(sides_[0] * sides_[1] * sides_[2]), 0,
              [&](std::size_t k, std::size_t) { lists[k] = pieces_of(part, blocks[k]); });
  for (const Measurement& list : lists) pieces.insert(pieces.end(), list.begin(), list.end());
}

std::vector<std::uint32_t> Blocks::answers_in(std::span<const Listed> blocks) const {
  std::vector<std::size_t> firsts{0};
  for (const Listed& block : blocks) firsts.push_back(firsts.back() + block.pieces.size());
  std::vector<std::size_t> parents(firsts.back());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](std::size_t piece) {
    while (parents.at(piece) != piece) piece = parents[piece] = parents[parents[piece]];
    return piece;
  };
  for (std::size_t axis = 0, step = 1; axis < filtered_axes; step *= counts_[axis++]) {
    for (std::size_t k = 0; k + step < blocks.size(); ++k) {
      const std::span of_far = blocks[k].on_faces[2 * axis + 1];
      const std::span of_near = blocks[k + step].on_faces[2 * axis];
      if (of_far.size() != of_near.size()) refuse_measurement();
      for (std::size_t n = 0; n < of_far.size(); ++n) {
        const auto [earlier, later] =
            std::minmax({root_of(firsts[k] + of_far[n]), root_of(firsts[k + step] + of_near[n])});
        parents[later] = earlier;
      }
    }
  }
  // From here on, a piece's entry is its object's.
  std::vector<ObjectFacts> objects;
  for (std::size_t piece = 0; const Listed& block : blocks) {
    for (const ObjectFacts& facts : block.pieces) {
      const bool is_root = parents[piece] == piece;
      parents[piece] = is_root ? objects.size() : parents[parents[piece]];
      if (is_root) objects.emplace_back();
      objects[parents[piece++]].include(facts);
    }
  }
  std::vector<ObjectFacts> in_order = objects;
  std::ranges::sort(in_order, {}, &ObjectFacts::first);
  const std::vector<std::uint32_t> of_objects = answers_to(question_, in_order);
  std::vector<std::uint32_t> answers(parents.size());
  std::ranges::transform(parents, answers.begin(), [&](std::size_t object) {
    return of_objects[std::ranges::lower_bound(in_order, objects[object].first, {}, &ObjectFacts::first) -
                      in_order.begin()];
  });
  return answers;
}

/// It starts with the place of each block's first answer, and of the end.
Measurement Blocks::answers_for(const Measurement& pieces) const {
  std::vector<Listed> blocks(all_blocks());
  for (std::span rest(pieces); !rest.empty();) {
    const auto take = [&](std::size_t words) {
      if (words > rest.size()) refuse_measurement();
      return std::exchange(rest, rest.subspan(words)).first(words);
    };
    const std::span head = take(Listed::head_words);
    if (head[0] >= blocks.size()) refuse_measurement();
    blocks[head[0]].pieces = records_within<ObjectFacts>(take(head[1]));
    for (std::size_t face = 0; face < Listed::faces; ++face)
      blocks[head[0]].on_faces[face] = take(head[2 + face]);
  }
  Measurement answers{blocks.size() + 1};
  for (const Listed& block : blocks) answers.push_back(answers.back() + block.pieces.size());
  for (std::size_t first = 0; first < blocks.size(); first += blocks_in_frame())
    std::ranges::copy(answers_in(std::span(blocks).subspan(first, blocks_in_frame())),
                      std::back_inserter(answers));
  return answers;
}

void Blocks::paint(Host& host, const Part& part, const Measurement& answers, const Region& region,
                   const HostChannel& out) const {
  if (answers.size() <= all_blocks() || answers[all_blocks()] != answers.size()) refuse_measurement();
  const std::vector<Block> blocks = blocks_in(region, part.channel, false);
  share_tasks(
      &host, blocks.size(), 32.0 * static_cast<double>(sides_[0] * sides_[1] * sides_[2]), 0,
      [&](std::size_t k, std::size_t) {
        const Block& block = blocks[k];
        const Components pieces(nullptr, part.image.crop(rect_within(part.held, block.read)), question_);
        const std::size_t first = answers[block.number];
        if (answers[block.number + 1] != first + pieces.count() || first + pieces.count() > answers.size())
          throw InvalidArgument("the image has changed since its objects were listed");
        const std::span own = std::span(answers).subspan(first, pieces.count());
        const Region wanted = overlap_of(block.own, region);
        const Rect corner = rect_within(block.read, wanted);
        pieces.paint(std::vector<std::uint32_t>(own.begin(), own.end()), {corner.x, corner.y, corner.z},
                     out.crop(rect_within(region, wanted)));
      });
}

}  // namespace clfilter::detail
