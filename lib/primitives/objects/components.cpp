#include "primitives/objects/components.hpp"

#include <clfilter/error.hpp>

#include <numeric>

namespace clfilter::detail {
namespace {

constexpr std::size_t word_pixels = 64;

/// A bit for each of 64 bytes that are 0 or 1.
std::uint64_t packed_truths(const std::uint8_t* truths) {
  std::uint64_t bits = 0;
  for (std::size_t k = 0; k < word_pixels; k += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, truths + k, sizeof eight);
    bits |= eight * 0x0102040810204080 >> 56 << k;
  }
  return bits;
}

}  // namespace

Components::Components(Host* host, const HostChannel& image, const Question& question)
    : host_(host), image_(image), question_(question) {
  const Shape& shape = image.shape();
  if (pixels_of(shape) > UINT32_MAX) throw OutOfMemory("objects in 2^32 pixels or more are found in bands");
  find_runs();
  objects_.resize(runs_.size());
  std::iota(objects_.begin(), objects_.end(), 0);
  // Each thread joins the runs within its own rows, and then the seams are joined.
  const std::size_t rows = all_rows(shape);
  const std::size_t each = divide_up(rows, most_workers(host));
  share_tasks(host, divide_up(rows, each),
              200.0 * static_cast<double>(divide_up(runs_.size(), most_workers(host))), 0,
              [&](std::size_t task, std::size_t) {
                for (std::size_t row = task * each; row < std::min(rows, (task + 1) * each); ++row)
                  join_row(row, task * each, row);
              });
  for (std::size_t row = each; row < rows; ++row) {
    if (row % each <= (shape.depth > 1 ? shape.height : 0)) join_row(row, 0, row / each * each);
  }
  for (std::size_t run = 0; run < objects_.size(); ++run)
    objects_[run] = objects_[run] == run ? static_cast<std::uint32_t>(count_++) : objects_[objects_[run]];
}

void Components::find_runs() {
  const Shape& shape = image_.shape();
  const std::size_t width = shape.width;
  const std::size_t words = width / word_pixels + 1;  // So that each run ends within them.
  const bool has_long_runs = question_.neighbours.has(1, 0, 0);
  const std::uint64_t flip = question_.takes_zeros ? UINT64_MAX : 0;
  std::vector<std::uint64_t> all_bits(words * all_rows(shape));
  first_runs_.assign(all_rows(shape) + 1, 0);
  for_each_row<std::uint8_t>(
      host_, with_size(shape, width + word_pixels, shape.height), 8,
      [&](std::size_t row, std::uint8_t* truths) {
        image_.read_truths(row, truths);
        std::uint64_t before = 0;
        int starts = 0;
        for (std::size_t k = 0; k < words; ++k) {
          const std::uint64_t inside =
              k + 1 < words ? UINT64_MAX : (std::uint64_t{1} << width % word_pixels) - 1;
          const std::uint64_t bits = all_bits[row * words + k] =
              (packed_truths(truths + k * word_pixels) ^ flip) & inside;
          starts += std::popcount(has_long_runs ? bits & ~(bits << 1 | before >> 63) : bits);
          before = bits;
        }
        first_runs_[row + 1] = starts;
      });
  std::partial_sum(first_runs_.begin(), first_runs_.end(), first_runs_.begin());
  runs_.resize(first_runs_.back());
  const double work = 40.0 * static_cast<double>(runs_.size()) / static_cast<double>(pixels_of(shape));
  for_each_row<std::uint8_t>(host_, shape, work, [&](std::size_t row, std::uint8_t*) {
    Run* begun = runs_.data() + first_runs_[row];
    Run* ended = begun;
    std::uint64_t before = 0;
    for (std::uint32_t k = 0; k < words; ++k) {
      const std::uint64_t bits = all_bits[row * words + k];
      const std::uint64_t moved = bits << 1 | std::exchange(before, bits) >> 63;
      for (std::uint64_t starts = has_long_runs ? bits & ~moved : bits; starts != 0; starts &= starts - 1)
        begun++->begin = k * word_pixels + std::countr_zero(starts);
      for (std::uint64_t ends = has_long_runs ? moved & ~bits : moved; ends != 0; ends &= ends - 1)
        ended++->end = k * word_pixels + std::countr_zero(ends);
    }
  });
}

void Components::join_row(std::size_t row, std::size_t first, std::size_t end) {
  const std::size_t height = image_.shape().height;
  const Adjacency neighbours = question_.neighbours;
  // The row above, and three of the slice before.
  for (const auto& [dy, dz] : {std::pair(-1, 0), {0, -1}, {-1, -1}, {1, -1}}) {
    const std::size_t other = row + dy + dz * height;
    if (row % height + dy >= height || other < first || other >= end) continue;
    const bool has_left = neighbours.has(-1, dy, dz);
    const bool has_right = neighbours.has(1, dy, dz);
    if (neighbours.has(0, dy, dz)) {
      join_two_rows(row, other, has_left ? -1 : 0, has_right ? 1 : 0);
    } else {
      if (has_left) join_two_rows(row, other, -1, -1);
      if (has_right) join_two_rows(row, other, 1, 1);
    }
  }
}

void Components::join_two_rows(std::size_t row, std::size_t other, int lowest, int highest) {
  std::uint32_t own = first_runs_[row];
  std::uint32_t beside = first_runs_[other];
  while (own < first_runs_[row + 1] && beside < first_runs_[other + 1]) {
    const Index begin = Index{runs_[own].begin} + lowest;
    const Index end = Index{runs_[own].end} + highest;
    for (; beside < first_runs_[other + 1] && runs_[beside].end <= begin;) ++beside;
    for (std::uint32_t touched = beside; touched < first_runs_[other + 1] && runs_[touched].begin < end;
         ++touched) {
      const std::uint32_t first = root_of(own);
      const std::uint32_t second = root_of(touched);
      objects_[std::max(first, second)] = std::min(first, second);
    }
    ++own;
  }
}

std::uint32_t Components::root_of(std::uint32_t run) {
  while (objects_[run] != run) run = objects_[run] = objects_[objects_[run]];
  return run;
}

std::uint32_t Components::object_at(const PerAxis<std::size_t>& pixel) const {
  const std::size_t row = pixel[2] * image_.shape().height + pixel[1];
  const auto run = std::ranges::upper_bound(runs_.begin() + first_runs_[row],
                                            runs_.begin() + first_runs_[row + 1], pixel[0], {}, &Run::end);
  return objects_[run - runs_.begin()];
}

std::vector<PerAxis<std::size_t>> Components::first_pixels() const {
  const std::size_t height = image_.shape().height;
  std::vector<PerAxis<std::size_t>> pixels;
  for (std::size_t row = 0, run = 0; run < runs_.size(); ++run) {
    while (first_runs_[row + 1] <= run) ++row;
    if (objects_[run] == pixels.size()) pixels.push_back({runs_[run].begin, row % height, row / height});
  }
  return pixels;
}

bool Components::is_at_border(const Shape& whole, const PerAxis<std::size_t>& first,
                              std::size_t length) const {
  const Adjacency neighbours = question_.neighbours;
  return (neighbours.crosses(0) && (first[0] == 0 || first[0] + length == whole.width)) ||
         (neighbours.crosses(1) && (first[1] == 0 || first[1] + 1 == whole.height)) ||
         (neighbours.crosses(2) && (first[2] == 0 || first[2] + 1 == whole.depth));
}

std::vector<ObjectFacts> Components::facts(const Shape& whole, const Region& box, const Region& own,
                                           const HostChannel* marks) const {
  using enum Question::Kind;
  const Shape& shape = image_.shape();
  std::vector<ObjectFacts> all(count_);
  std::vector<std::uint8_t> is_marked(marks != nullptr ? shape.width : 0);
  for (std::size_t row = 0; row < all_rows(shape); ++row) {
    const std::size_t y = box.axes[1].begin + row % shape.height;
    const std::size_t z = box.axes[2].begin + row / shape.height;
    const std::size_t counted =
        row % shape.height < own.axes[1].size && row / shape.height < own.axes[2].size ? own.axes[0].size : 0;
    if (marks != nullptr) marks->read_truths(row, is_marked.data());
    for (std::size_t run = first_runs_[row]; run < first_runs_[row + 1]; ++run) {
      const std::size_t begin = runs_[run].begin;
      const std::size_t end = runs_[run].end;
      const std::size_t x = box.axes[0].begin + begin;
      std::uint64_t amount = std::min(end, counted) - std::min(begin, counted);
      if (question_.kind == at_border) amount = is_at_border(whole, {x, y, z}, end - begin) ? 1 : 0;
      if (marks != nullptr)
        amount = std::reduce(is_marked.data() + begin, is_marked.data() + end, std::uint64_t{0});
      all[objects_[run]].include({(z * whole.height + y) * whole.width + x, amount});
    }
  }
  return all;
}

template <class Word>
void Components::paint_with(std::span<const std::uint32_t> answers, const PerAxis<std::size_t>& corner,
                            const HostChannel& out) const {
  using enum Question::Painting;
  const Shape& part = out.shape();
  const Question::Painting painting = question_.painting;
  const HostChannel in = image_.crop({corner[0], corner[1], part.width, part.height, corner[2], part.depth});
  const auto yes = static_cast<Word>(out.format.yes);
  for_each_row<Word>(host_, part, 16, [&](std::size_t own_row, Word* cells) {
    if (painting == samples_but_refused) in.read(own_row, cells);
    if (painting == all_but_refused) std::fill_n(cells, part.width, yes);
    if (painting == numbers || painting == mask) std::fill_n(cells, part.width, 0);
    const std::size_t row =
        (corner[2] + own_row / part.height) * image_.shape().height + corner[1] + own_row % part.height;
    const auto cell_at = [&](std::size_t x) {
      return cells + (std::clamp(x, corner[0], corner[0] + part.width) - corner[0]);
    };
    for (std::size_t run = first_runs_[row]; run < first_runs_[row + 1]; ++run) {
      const std::uint32_t answer = answers[objects_[run]];
      if (answer != 0 && painting == samples_but_refused) continue;
      std::fill(cell_at(runs_[run].begin), cell_at(runs_[run].end),
                painting == numbers ? answer : answer * yes);
    }
    out.write(own_row, cells);
  });
}

void Components::paint(std::span<const std::uint32_t> answers, const PerAxis<std::size_t>& corner,
                       const HostChannel& out) const {
  if (out.format.size == 8) return paint_with<std::uint64_t>(answers, corner, out);
  paint_with<std::uint32_t>(answers, corner, out);
}

void answer_on_host(Host& host, const Question& question, const HostChannel& in, const HostChannel* marks,
                    const HostChannel& out) {
  const Region whole = Region::whole(in.shape());
  for (std::size_t frame = 0; frame < in.shape().frames; ++frame) {
    const Components components(&host, in.frame(frame), question);
    const std::optional<HostChannel> own_marks =
        marks != nullptr ? std::optional(marks->frame(frame)) : std::nullopt;
    const std::vector<ObjectFacts> facts =
        question.kind == Question::Kind::number
            ? std::vector<ObjectFacts>(components.count())
            : components.facts(in.shape(), whole, whole, own_marks ? &*own_marks : nullptr);
    components.paint(answers_to(question, facts), {}, out.frame(frame));
  }
}

}  // namespace clfilter::detail
