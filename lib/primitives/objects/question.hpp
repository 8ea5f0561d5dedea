// What the steps that are built on connected components ask about each object, and what they write.
#pragma once

#include "primitives/objects/adjacency.hpp"
#include "primitives/objects/channel.hpp"

namespace clfilter::detail {

struct Question {
  enum class Kind {
    number,     ///< From 1, in the order of the objects' first pixels. The other answers are yes or no.
    at_border,  ///< A neighbour of one of its pixels lies beyond the image.
    marked,     ///< A second image is set at one of its pixels.
    sized,      ///< It has `fewest` to `most` pixels.
    largest,    ///< No other of its frame has more pixels, and no earlier one as many.
  };
  enum class Painting {
    numbers,
    mask,                 ///< Yes on the objects whose answer is yes.
    all_but_refused,      ///< Yes everywhere but on the objects whose answer is no.
    samples_but_refused,  ///< Likewise, the input's own samples.
  };

  Kind kind;
  Painting painting;
  Adjacency neighbours;
  bool is_negated = false;
  bool takes_zeros = false;  ///< The objects are the parts of the background.
  std::uint64_t fewest = 0, most = UINT64_MAX;
  std::uint64_t highest_label = INT32_MAX;
};

/// What a question needs to know of an object, or of a piece of one.
struct ObjectFacts {
  void include(const ObjectFacts& other) {
    first = std::min(first, other.first);
    amount += other.amount;
  }

  std::uint64_t first = UINT64_MAX;  ///< The number of its first pixel in the frame.
  std::uint64_t amount = 0;          ///< Its pixels, or above 0 if it is at the border or marked.
};

/// For all objects of a frame, in their order. Yes is 1.
std::vector<std::uint32_t> answers_to(const Question& question, std::span<const ObjectFacts> objects);

}  // namespace clfilter::detail
