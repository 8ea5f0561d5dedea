// Connected components of an image that is cut up.
//
// Blocks lie on a grid that depends on the image's shape alone. Each is looked at with one more layer of
// pixels at its far faces, so two neighbours in the grid share a layer, and find the same components in it. A
// first trip lists each block's pieces of objects, and which of them hold those components. That joins the
// pieces. A second trip finds the same pieces again, and writes the answer of each.
#pragma once

#include "primitives/objects/components.hpp"

namespace clfilter::detail {

class Blocks {
 public:
  Blocks(const Shape& whole, const Question& question);

  /// What is read for the blocks that hold a part of the region.
  Region around(const Region& region) const;

  /// One channel of an image, in the part that has been read.
  struct Part {
    HostChannel image;
    const HostChannel* marks;
    Region held;
    int channel;
  };

  /// Adds the pieces of the blocks that start within the region. Lists of pieces may be put together in any
  /// order.
  void list_pieces(Host& host, const Part& part, const Region& region, Measurement& pieces) const;
  /// The answer for each piece of each block, from the list of all.
  Measurement answers_for(const Measurement& pieces) const;
  void paint(Host& host, const Part& part, const Measurement& answers, const Region& region,
             const HostChannel& out) const;

 private:
  struct Block;
  struct Listed;

  /// Those that hold a part of the region, or with `only_starting` that start within it.
  std::vector<Block> blocks_in(const Region& region, int channel, bool only_starting) const;
  Measurement pieces_of(const Part& part, const Block& block) const;
  /// Of one channel in one frame.
  std::vector<std::uint32_t> answers_in(std::span<const Listed> blocks) const;
  std::size_t blocks_in_frame() const { return counts_[0] * counts_[1] * counts_[2]; }
  std::size_t all_blocks() const { return blocks_in_frame() * whole_.frames * whole_.channels; }

  Shape whole_;
  Question question_;
  PerAxis<std::size_t> sides_{}, counts_{};
};

}  // namespace clfilter::detail
