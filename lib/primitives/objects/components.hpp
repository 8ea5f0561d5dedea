// Connected components on the host: a forest of runs, in which the earliest run of an object is its root.
#pragma once

#include "primitives/objects/question.hpp"

namespace clfilter::detail {

/// Those of one frame, or of a box in one. It has fewer than 2^32 pixels.
class Components {
 public:
  /// Without a host, all work stays on the calling thread.
  Components(Host* host, const HostChannel& image, const Question& question);

  std::size_t count() const { return count_; }
  /// The object that holds a pixel, which is in one. Objects count from 0, in the order of their first
  /// pixels.
  std::uint32_t object_at(const PerAxis<std::size_t>& pixel) const;
  std::vector<PerAxis<std::size_t>> first_pixels() const;

  /// The image is `box` of a frame of the shape `whole`. Only pixels within `own`, which starts where the box
  /// does, count towards a size.
  std::vector<ObjectFacts> facts(const Shape& whole, const Region& box, const Region& own,
                                 const HostChannel* marks) const;

  /// Writes a part of the image, which starts at `corner`. There is an answer for each object.
  void paint(std::span<const std::uint32_t> answers, const PerAxis<std::size_t>& corner,
             const HostChannel& out) const;

 private:
  struct Run {
    std::uint32_t begin, end;
  };

  void find_runs();
  /// Joins the runs of a row to those that they touch, in the earlier rows from `first` up to `end`.
  void join_row(std::size_t row, std::size_t first, std::size_t end);
  /// A pixel touches those from `lowest` to `highest` columns beside it.
  void join_two_rows(std::size_t row, std::size_t other, int lowest, int highest);
  std::uint32_t root_of(std::uint32_t run);
  bool is_at_border(const Shape& whole, const PerAxis<std::size_t>& first, std::size_t length) const;
  template <class Word>
  void paint_with(std::span<const std::uint32_t> answers, const PerAxis<std::size_t>& corner,
                  const HostChannel& out) const;

  Host* host_;
  HostChannel image_;
  Question question_;
  std::vector<std::uint32_t> first_runs_;  ///< Of each row, and at the end their count.
  std::vector<Run> runs_;
  std::vector<std::uint32_t> objects_;  ///< For each run: at first its parent, and in the end its object.
  std::size_t count_ = 0;
};

/// Each frame on its own.
void answer_on_host(Host& host, const Question& question, const HostChannel& in, const HostChannel* marks,
                    const HostChannel& out);

}  // namespace clfilter::detail
