#include "primitives/objects/flood.hpp"

#include <queue>

namespace clfilter::detail {
namespace {

/// One frame, with a rim of cells that nothing reaches.
template <class Key>
class HostFlood {
 public:
  HostFlood(Host& host, const Flood& flood, const Shape& shape)
      : host_(host),
        flood_(flood),
        shape_(shape),
        pitch_(shape.width + 1),
        slice_(pitch_ * (shape.height + (flood.neighbours.crosses(1) ? 1 : 0))),
        margin_((flood.neighbours.crosses(2) ? slice_ : 0) + pitch_ + 1),
        cells_(slice_ * shape.depth + 2 * margin_),
        keys_(cells_),
        ceilings_(cells_),
        labels_(flood.is_watershed ? cells_ : 0) {
    for (int number = 0; number < Adjacency::count; ++number) {
      const auto [x, y, z] = Adjacency::offset_of(number);
      if (flood.neighbours.has(x, y, z))
        offsets_.push_back(z * static_cast<Index>(slice_) + y * static_cast<Index>(pitch_) + x);
      if (flood.neighbours.has(x, y, z) && number < 12) rows_before_.push_back(offsets_.back());
    }
    std::fill_n(keys_.data(), cells_, 0);
    std::fill_n(ceilings_.data(), cells_, 0);
  }

  void reconstruct(const HostChannel& in, const HostChannel& bound, const HostChannel& out) {
    for_each_row<Key>(&host_, shape_, 32, [&](std::size_t row, Key*) {
      Key* keys = &keys_[start_of_row(row)];
      Key* ceilings = &ceilings_[start_of_row(row)];
      read_keys(in, row, 0, keys);
      read_keys(bound, row, 0, ceilings);
      std::transform(keys, keys + shape_.width, ceilings, keys,
                     [](Key key, Key ceiling) { return std::min(key, ceiling); });
    });
    raise_keys();
    for_each_row<Key>(&host_, shape_, 16, [&](std::size_t row, Key* samples) {
      const Key* keys = &keys_[start_of_row(row)];
      std::transform(keys, keys + shape_.width, samples, [format = out.format](Key key) {
        return static_cast<Key>(device_code::bits_of_key(key, &format));
      });
      out.write(row, samples);
    });
  }

  void divide(const HostChannel& in, const HostChannel& seeds, const HostChannel* mask,
              const HostChannel& out) {
    for_each_row<std::uint64_t>(&host_, shape_, 32, [&](std::size_t row, std::uint64_t* samples) {
      const std::size_t start = start_of_row(row);
      auto* is_open = reinterpret_cast<std::uint8_t*>(samples + shape_.width);
      read_keys(in, row, ~Key{0}, &ceilings_[start]);
      seeds.read(row, samples);
      if (mask != nullptr) mask->read_truths(row, is_open);
      for (std::size_t x = 0, cell = start; x < shape_.width; ++x, ++cell) {
        const std::uint32_t label =
            samples[x] != 0 ? checked_label(samples[x], seeds, flood_.highest_label) : 0;
        if (mask != nullptr && is_open[x] == 0) ceilings_[cell] = 0;
        labels_[cell] = ceilings_[cell] != 0 ? label : 0;
        keys_[cell] = label != 0 ? ceilings_[cell] : 0;
      }
    });
    raise_keys();
    count_steps();
    hand_labels_on();
    for_each_row<std::uint32_t>(&host_, shape_, 8, [&](std::size_t row, std::uint32_t*) {
      out.write(row, &labels_[start_of_row(row)]);
    });
  }

 private:
  std::size_t start_of_row(std::size_t row) const {
    return margin_ + row / shape_.height * slice_ + row % shape_.height * pitch_;
  }
  /// So that the run can be cancelled.
  void note_work(std::size_t cells) { host_.advance(64.0 * static_cast<double>(cells), 0.5); }

  void read_keys(const HostChannel& channel, std::size_t row, Key flip, Key* keys) const {
    channel.read(row, keys);
    std::transform(keys, keys + shape_.width, keys, [format = channel.format, flip](Key bits) {
      return device_code::is_missing(bits, &format)
                 ? 0
                 : static_cast<Key>(device_code::key_of_bits(bits, &format)) ^ flip;
    });
  }

  /// Each key rises to those of its neighbours that come before it, or with a `way` of -1 after it.
  template <int way>
  void sweep() {
    const std::size_t rows = all_rows(shape_);
    const auto width = static_cast<Index>(shape_.width);
    for (std::size_t k = 0; k < rows; ++k) {
      const std::size_t start = start_of_row(way > 0 ? k : rows - 1 - k);
      Key* keys = &keys_[start];
      const Key* ceilings = &ceilings_[start];
      for (const Index offset : rows_before_) {
        for (Index x = 0; x < width; ++x) keys[x] = std::max(keys[x], keys[x + way * offset]);
      }
      Key last = 0;
      for (Index x = way > 0 ? 0 : width - 1; x >= 0 && x < width; x += way)
        keys[x] = last = std::min(std::max(keys[x], last), ceilings[x]);
      note_work(shape_.width);
    }
  }

  /// A few sweeps do most of the work (Vincent 1993). The rest goes from the highest key down, so that no
  /// pixel rises twice, however long and winding a path is.
  void raise_keys() {
    for (int round = 0; round < 2; ++round) {
      sweep<1>();
      sweep<-1>();
    }
    raise_from(pixels_that_raise());
  }

  /// Cells, with the highest key first.
  using Waiting = std::priority_queue<std::pair<Key, std::size_t>>;

  Waiting pixels_that_raise() const {
    Waiting waiting;
    std::vector<Key> raises(shape_.width);
    for (std::size_t row = 0; row < all_rows(shape_); ++row) {
      const std::size_t start = start_of_row(row);
      const Key* keys = &keys_[start];
      const Key* ceilings = &ceilings_[start];
      std::ranges::fill(raises, 0);
      // After the last sweep, only a later neighbour can still rise.
      for (const Index offset : std::span(offsets_).last(offsets_.size() / 2)) {
        for (Index x = 0, width = std::ssize(raises); x < width; ++x)
          raises[x] |= keys[x + offset] < std::min(keys[x], ceilings[x + offset]) ? 1 : 0;
      }
      for (std::size_t x = 0; x < shape_.width; ++x) {
        if (raises[x] != 0) waiting.emplace(keys[x], start + x);
      }
    }
    return waiting;
  }

  void raise_from(Waiting waiting) {
    std::vector<std::size_t> as_high;
    while (!waiting.empty()) {
      const auto [key, cell] = waiting.top();
      waiting.pop();
      if (keys_[cell] == key) as_high.push_back(cell);
      std::size_t done = 0;
      for (; !as_high.empty(); ++done) {
        const std::size_t from = as_high.back();
        as_high.pop_back();
        for (const Index offset : offsets_) {
          const std::size_t to = from + offset;
          const Key raised = std::min(key, ceilings_[to]);
          if (raised <= keys_[to]) continue;
          keys_[to] = raised;
          if (raised == key)
            as_high.push_back(to);
          else
            waiting.emplace(raised, to);
        }
      }
      note_work(done);
    }
  }

  /// The ceilings are no longer needed, and make room for the steps. A key is now a level, inverted.
  Key* steps() const { return ceilings_.data(); }

  void count_steps() {
    constexpr Key unknown = ~Key{0};
    for_each_row<Key>(&host_, shape_, 32, [&](std::size_t row, Key* highest) {
      const std::size_t start = start_of_row(row);
      const Key* keys = &keys_[start];
      const auto width = static_cast<Index>(shape_.width);
      std::fill_n(highest, width, 0);
      for (const Index offset : offsets_) {
        for (Index x = 0; x < width; ++x) highest[x] = std::max(highest[x], keys[x + offset]);
      }
      for (Index x = 0; x < width; ++x)
        steps()[start + x] = keys[x] == 0 || labels_[start + x] != 0 || highest[x] > keys[x] ? 0 : unknown;
    });
    std::queue<std::size_t> waiting;
    for (std::size_t cell = margin_; cell < cells_ - margin_; ++cell) {
      const auto is_a_start = [&](Index offset) {
        return keys_[cell + offset] == keys_[cell] && steps()[cell + offset] == 0;
      };
      if (steps()[cell] != unknown || std::ranges::none_of(offsets_, is_a_start)) continue;
      steps()[cell] = 1;
      waiting.push(cell);
    }
    for (; !waiting.empty(); waiting.pop()) {
      const std::size_t from = waiting.front();
      for (const Index offset : offsets_) {
        if (steps()[from + offset] != unknown || keys_[from + offset] != keys_[from]) continue;
        steps()[from + offset] = steps()[from] + 1;
        waiting.push(from + offset);
      }
    }
  }

  /// Gives a cell the least label of its best neighbours. If one of those has none yet, it gives that one.
  std::optional<std::size_t> try_to_label(std::size_t cell) {
    Key level = 0;
    for (const Index offset : offsets_) level = std::max(level, keys_[cell + offset]);
    // With the steps above the label, the least of these is the answer. A label of 0 then comes first.
    std::pair<Key, std::uint32_t> best{~Key{0}, 0};
    std::size_t from = 0;
    for (const Index offset : offsets_) {
      if (keys_[cell + offset] != level) continue;
      const std::pair own(steps()[cell + offset], labels_[cell + offset]);
      if (own < best) best = own, from = cell + offset;
    }
    labels_[cell] = best.second;
    return best.second == 0 ? std::optional(from) : std::nullopt;
  }

  void hand_labels_on() {
    std::vector<std::size_t> path;
    for (std::size_t row = 0; row < all_rows(shape_); ++row) {
      for (std::size_t cell = start_of_row(row), end = cell + shape_.width; cell < end; ++cell) {
        if (keys_[cell] != 0 && labels_[cell] == 0) path.push_back(cell);
        while (!path.empty()) {
          if (const std::optional<std::size_t> first = try_to_label(path.back()))
            path.push_back(*first);
          else
            path.pop_back();
        }
      }
      note_work(shape_.width);
    }
  }

  Host& host_;
  const Flood& flood_;
  Shape shape_;
  std::size_t pitch_, slice_, margin_, cells_;
  PagedList<Key> keys_, ceilings_;
  PagedList<std::uint32_t> labels_;
  std::vector<Index> offsets_;      ///< Of the neighbours, in order.
  std::vector<Index> rows_before_;  ///< Those that lie in earlier rows.
};

template <class Key>
void flood_frames(Host& host, const Flood& flood, std::span<const HostChannel> channels) {
  for (std::size_t frame = 0; frame < channels[0].shape().frames; ++frame) {
    std::vector<HostChannel> own;
    for (const HostChannel& channel : channels) own.push_back(channel.frame(frame));
    HostFlood<Key> work(host, flood, own[0].shape());
    if (flood.is_watershed) work.divide(own[0], own[1], own.size() > 3 ? &own[2] : nullptr, own.back());
    if (!flood.is_watershed) work.reconstruct(own[0], own[1], own.back());
  }
}

}  // namespace

void flood_on_host(Host& host, const Flood& flood, std::span<const HostChannel> channels) {
  if (flood.key_size(channels[0].shape().type) == 8)
    return flood_frames<std::uint64_t>(host, flood, channels);
  flood_frames<std::uint32_t>(host, flood, channels);
}

}  // namespace clfilter::detail
