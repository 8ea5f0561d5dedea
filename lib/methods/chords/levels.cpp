#include "methods/chords/levels.hpp"

#include <utility>

namespace clfilter::detail {
namespace {

using Chord = Footprint::Chord;

class LevelList {
 public:
  LevelList(Anchor anchor, int pitch, int channels) : anchor_(anchor), pitch_(pitch), channels_(channels) {}

  /// Fills the table, so that its first cell is the window's pixel (x, y, z). Later places count from there.
  void restage(int x, int y, int z = 0) {
    levels_.push_back(
        {1, (x - anchor_.x) * channels_, y - anchor_.y, z - anchor_.z.value_or(0), 0, taken(), taken()});
  }
  /// Joins each cell with that of the pixel (x, y) further on.
  void grow(int x, int y) { levels_.push_back({0, 0, 0, 0, cells_to(x, y), taken(), taken()}); }
  void take(int x, int y) {
    takes_.push_back(cells_to(x, y));
    ++levels_.back().end_take;
  }

  std::vector<std::int32_t> numbers() const {
    std::vector<std::int32_t> all{static_cast<std::int32_t>(levels_.size())};
    const auto takes_at =
        static_cast<std::int32_t>(1 + levels_.size() * sizeof(Level) / sizeof(std::int32_t));
    for (const Level& level : levels_)
      all.insert(all.end(), {level.restages, level.left, level.top, level.front, level.grow,
                             takes_at + level.first_take, takes_at + level.end_take});
    all.insert(all.end(), takes_.begin(), takes_.end());
    return all;
  }

 private:
  /// As in cl/chords/chords.cl.
  struct Level {
    std::int32_t restages, left, top, front, grow, first_take, end_take;
  };

  int taken() const { return static_cast<int>(takes_.size()); }
  int cells_to(int x, int y) const { return y * pitch_ + x * channels_; }

  Anchor anchor_;
  int pitch_;
  int channels_;
  std::vector<Level> levels_;
  std::vector<std::int32_t> takes_;
};

void list_sum(LevelList& list, Window window, Window piece) {
  const int across = window.height == 1 ? 1 : 0;
  const int down = 1 - across;
  int start = 0;  // Of the piece in the table.
  int grown = 0;  // The taps that a cell stands for.
  int at = 0;
  for (const int length : sum_parts(std::max(window.width, window.height))) {
    if (grown == 0 || at + length > start + std::max(piece.width, piece.height)) {
      start = at;
      grown = 1;
      list.restage(start * across, start * down);
    }
    for (; grown < length; grown *= 2) list.grow(grown * across, grown * down);
    list.take((at - start) * across, (at - start) * down);
    at += length;
  }
}

/// Minima may overlap, so two cells that each stand for at least half of a side cover it.
void list_rectangle(LevelList& list, Window size) {
  int wide = 1;
  int high = 1;
  for (; 2 * wide < size.width; wide *= 2) list.grow(wide, 0);
  if (size.height > 1 && wide < size.width) list.grow(size.width - std::exchange(wide, size.width), 0);
  for (; 2 * high < size.height; high *= 2) list.grow(0, high);
  list.take(0, 0);
  if (wide < size.width || high < size.height) list.take(size.width - wide, size.height - high);
}

void list_chords(LevelList& list, std::vector<Chord> chords) {
  std::ranges::stable_sort(chords, {}, &Chord::length);
  int grown = 1;
  for (const Chord& chord : chords) {
    for (; 2 * grown < chord.length; grown *= 2) list.grow(grown, 0);
    list.take(chord.x, chord.y);
    if (chord.length > grown) list.take(chord.x + chord.length - grown, chord.y);
  }
}

/// The parts of the chords that lie in a piece of the window, from its corner.
std::vector<Chord> chords_within(std::span<const Chord> chords, Anchor corner, Window size) {
  std::vector<Chord> parts;
  for (auto chord = std::ranges::lower_bound(chords, corner.y, {}, &Chord::y);
       chord != chords.end() && chord->y < corner.y + size.height; ++chord) {
    const int first = std::max(chord->x, corner.x);
    const int end = std::min(chord->x + chord->length, corner.x + size.width);
    if (first < end) parts.push_back({first - corner.x, chord->y - corner.y, end - first});
  }
  return parts;
}

/// `chords` are those of slice z.
void list_slice(LevelList& list, std::span<const Chord> chords, int z, Window window, Window piece) {
  for (int y = 0; y < window.height; y += piece.height) {
    for (int x = 0; x < window.width; x += piece.width) {
      const Window size{std::min(piece.width, window.width - x), std::min(piece.height, window.height - y)};
      const std::vector<Chord> within = chords_within(chords, {x, y}, size);
      if (within.empty()) continue;
      list.restage(x, y, z);
      if (std::ranges::count(within, size.width, &Chord::length) == size.height) {
        list_rectangle(list, size);
      } else {
        list_chords(list, within);
      }
    }
  }
}

}  // namespace

std::vector<std::int32_t> list_levels(const ChordFold& fold, Window piece, int pitch, int channels) {
  const Window window = fold.around.window;
  LevelList list(fold.around.anchor, pitch, channels);
  if (fold.kind == Fold::Kind::sum) {
    list_sum(list, window, piece);
    return list.numbers();
  }
  const std::vector<Chord> chords = fold.footprint.chords();
  std::span rest(chords);
  for (int z = 0; z < window.depth; ++z) {
    const auto count =
        static_cast<std::size_t>(std::ranges::upper_bound(rest, z, {}, &Chord::z) - rest.begin());
    list_slice(list, rest.first(count), z, window, piece);
    rest = rest.subspan(count);
  }
  return list.numbers();
}

}  // namespace clfilter::detail
