#include "primitives/objects/distance.hpp"

#include <clfilter/error.hpp>

#include <numeric>

namespace clfilter::detail {
namespace {

using Wanted = DistanceSearch::Wanted;

/// One frame.
template <class Cost>
class HostSearch {
 public:
  HostSearch(Host& host, const DistanceSearch& search, const Shape& shape)
      : host_(host),
        search_(search),
        shape_(shape),
        costs_(pixels_of(shape)),
        names_(search.has_names() ? pixels_of(shape) : 0) {}

  void find_sites(const HostChannel& in) {
    if (in.format.size == 8) return find_sites_in<std::uint64_t>(in);
    find_sites_in<std::uint32_t>(in);
  }

  template <class Word>
  void find_sites_in(const HostChannel& in) {
    for_each_row<Word>(&host_, shape_, 16, [&](std::size_t row, Word* samples) {
      const std::size_t width = shape_.width;
      const auto magnitude = static_cast<Word>(in.format.magnitude);
      Cost* costs = &costs_[row * width];
      in.read(row, samples);
      for (std::size_t x = 0; x < width; ++x) costs[x] = (samples[x] & magnitude) == 0 ? 0 : UNREACHED(Cost);
      for (std::size_t x = 0; search_.has_names() && x < width; ++x) {
        auto name = static_cast<std::uint32_t>(row * width + x);
        if (search_.wanted == Wanted::nearest_labels) {
          name = samples[x] != 0 ? checked_label(samples[x], in, search_.highest_label) : 0;
          costs[x] = name != 0 ? 0 : UNREACHED(Cost);
        }
        names_[row * width + x] = costs[x] == 0 ? name : UINT32_MAX;
      }
    });
  }

  /// Neighbouring lines are copied out together, so that they share what the cache has fetched.
  void search_along(std::size_t axis) {
    const std::size_t length = Region::whole(shape_).axes[axis].size;
    const std::size_t stride = axis == 0 ? 1 : axis == 1 ? shape_.width : shape_.width * shape_.height;
    const std::size_t together = std::min<std::size_t>(stride, 64);
    const std::size_t across = divide_up(stride, together);
    std::vector<Room> rooms(host_.threads());
    share_tasks(&host_, pixels_of(shape_) / (length * stride) * across,
                64.0 * static_cast<double>(length * together), 0, [&](std::size_t task, std::size_t worker) {
                  const std::size_t left = task % across * together;
                  const Lines lines{task / across * length * stride + left, std::min(together, stride - left),
                                    length, stride};
                  Room& room = rooms[worker];
                  if (has_searched_nearby(room, lines, search_.along(axis))) return;
                  copy_out(costs_, lines, room.costs);
                  if (search_.has_names()) copy_out(names_, lines, room.names);
                  for (std::size_t k = 0; k < lines.count; ++k)
                    search_line(room, k * lines.pitch(), length, search_.along(axis));
                  copy_back(room.costs, lines, costs_);
                  if (search_.has_names()) copy_back(room.names, lines, names_);
                });
  }

  template <class Real>
  void write_distances(const HostChannel& out) {
    using Bits = std::make_unsigned_t<IntegerOf<Real>>;
    for_each_row<std::uint64_t>(&host_, shape_, 32, [&](std::size_t row, std::uint64_t* costs) {
      const std::size_t width = shape_.width;
      const Cost* own = &costs_[row * width];
      for (std::size_t x = 0; x < width; ++x)
        costs[x] = std::uint64_t{own[x]} | std::uint64_t{own[x] / UNREACHED(Cost)} << 63;
      auto* distances = reinterpret_cast<Real*>(costs + width);
      real_loops<Real>().distances(costs, search_.metric == DistanceSearch::Metric::euclidean,
                                   static_cast<Real>(search_.unit), distances, width);
      out.write(row, static_cast<const Bits*>(std::memcpy(costs, distances, width * sizeof(Real))));
    });
  }

  void write_names(const HostChannel& out) {
    for_each_row<std::uint32_t>(&host_, shape_, 8, [&](std::size_t row, std::uint32_t* names) {
      for (std::size_t x = 0, cell = row * shape_.width; x < shape_.width; ++x, ++cell)
        names[x] =
            search_.wanted == Wanted::nearest_labels && costs_[cell] == UNREACHED(Cost) ? 0 : names_[cell];
      out.write(row, names);
    });
  }

 private:
  struct Lines {
    /// In a Room. It is odd, so that the lines do not all fall in one set of the cache.
    std::size_t pitch() const { return (length + 16) | 1; }
    std::size_t first, count, length, stride;
  };
  struct Room {
    std::vector<Cost> costs, new_costs;
    std::vector<std::uint32_t> names, new_names;
    std::vector<int> sites, starts;
  };

  template <class Cell>
  static void copy_out(const PagedList<Cell>& all, Lines lines, std::vector<Cell>& own) {
    own.resize(lines.count * lines.pitch());
    if (lines.stride == 1) return static_cast<void>(std::copy_n(&all[lines.first], lines.length, own.data()));
    for (std::size_t x = 0; x < lines.length; ++x) {
      for (std::size_t k = 0; k < lines.count; ++k)
        own[k * lines.pitch() + x] = all[lines.first + x * lines.stride + k];
    }
  }

  template <class Cell>
  static void copy_back(const std::vector<Cell>& own, Lines lines, const PagedList<Cell>& all) {
    if (lines.stride == 1) return static_cast<void>(std::copy_n(own.data(), lines.length, &all[lines.first]));
    for (std::size_t x = 0; x < lines.length; ++x) {
      for (std::size_t k = 0; k < lines.count; ++k)
        all[lines.first + x * lines.stride + k] = own[k * lines.pitch() + x];
    }
  }

  /// In most images all sites are near, and vectors find them soonest.
  bool has_searched_nearby(Room& room, Lines lines, const device_code::LineCosts& line) {
    if constexpr (sizeof(Cost) == 4) {
      if (line.has_names != 0 || line.metric != device_code::EUCLIDEAN) return false;
      const std::size_t reach = std::min<std::size_t>(lines.length, 96);
      const std::size_t cells = lines.length * lines.count;
      const std::size_t margin = reach * lines.count + loop_slack / sizeof(Cost);
      room.costs.resize(cells + 2 * margin);
      room.new_costs.resize(cells + margin);
      Cost* own = room.costs.data() + margin;
      std::fill_n(own - margin, margin, UNREACHED(Cost));
      std::fill_n(own + cells, margin, UNREACHED(Cost));
      // Lines that follow one another without gaps are copied in one piece.
      const std::size_t each = lines.count == lines.stride ? cells : lines.count;
      for (std::size_t k = 0; k * each < cells; ++k)
        std::copy_n(&costs_[lines.first + k * lines.stride], each, own + k * each);
      if (!host_loops().search_nearby(own, static_cast<Index>(lines.count), static_cast<Cost>(line.weight),
                                      static_cast<Cost>(reach), room.new_costs.data(), cells))
        return false;
      for (std::size_t k = 0; k * each < cells; ++k)
        std::copy_n(&room.new_costs[k * each], each, &costs_[lines.first + k * lines.stride]);
    }
    return sizeof(Cost) == 4;
  }

  /// Nothing beyond a site can be nearer than it, so each stretch between two is searched on its own.
  static void search_line(Room& room, std::size_t first, std::size_t length,
                          const device_code::LineCosts& line) {
    room.new_costs.resize(length);
    room.new_names.resize(length);
    room.sites.resize(length);
    room.starts.resize(length);
    Cost* const start = &room.costs[first];
    Cost* const end = start + length;
    for (Cost* at = start; (at = std::find_if(at, end, [](Cost cost) { return cost != 0; })) != end;) {
      Cost* begin = at == start ? at : at - 1;
      at = std::find(at, end, 0);
      const auto count = static_cast<int>((at == end ? at : at + 1) - begin);
      std::uint32_t* names = line.has_names != 0 ? &room.names[first + (begin - start)] : nullptr;
      device_code::find_envelope(&line, count, 1, begin, names, room.sites.data(), room.starts.data(),
                                 room.new_costs.data(), room.new_names.data());
      std::copy_n(room.new_costs.data(), count, begin);
      if (names != nullptr) std::copy_n(room.new_names.data(), count, names);
    }
  }

  Host& host_;
  const DistanceSearch& search_;
  Shape shape_;
  PagedList<Cost> costs_;
  PagedList<std::uint32_t> names_;
};

template <class Cost>
void search_frames(Host& host, const DistanceSearch& search, const HostChannel& in, const HostChannel& out) {
  HostSearch<Cost> frame(host, search, in.frame(0).shape());
  for (std::size_t number = 0; number < in.shape().frames; ++number) {
    frame.find_sites(in.frame(number));
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      if (search.weights[axis] != 0) frame.search_along(axis);
    }
    if (search.has_names()) {
      frame.write_names(out.frame(number));
    } else {
      visit_real(out.shape().type,
                 [&]<class Real>(Real) { frame.template write_distances<Real>(out.frame(number)); });
    }
  }
}

}  // namespace

DistanceSearch::DistanceSearch(Wanted what, Metric how, const Shape& whole, const PerAxis<double>& sizes,
                               double reach)
    : wanted(what), metric(how) {
  const auto cost_of = [&](double distance) {
    return metric == Metric::euclidean ? distance * distance : distance;
  };
  const auto length_of = [&](std::size_t axis) {
    return static_cast<double>(Region::whole(whole).axes[axis].size);
  };
  const auto is_searched = [&](std::size_t axis) { return sizes[axis] > 0 && length_of(axis) > 1; };
  double smallest = INFINITY;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis)
    smallest = is_searched(axis) ? std::min(smallest, sizes[axis]) : smallest;
  if (std::isinf(smallest)) return;
  double highest = 0;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis)
    highest += is_searched(axis) ? cost_of(sizes[axis] / smallest * length_of(axis)) : 0;
  if (!(highest < 0x1p61))
    throw InvalidArgument(
        "the image is too long for exact distances, or the sides of its pixels are too unlike");
  // A step of the smallest size costs up to 2^36, so that the others' ratios to it are exact to ten digits.
  std::int64_t scale = std::int64_t{1} << std::min(60 - std::ilogb(highest), 36);
  std::int64_t common = scale;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    weights[axis] =
        is_searched(axis) ? std::llround(cost_of(sizes[axis] / smallest) * static_cast<double>(scale)) : 0;
    common = std::gcd(common, weights[axis]);
  }
  for (std::int64_t& weight : weights) weight /= common;
  scale /= common;
  const auto units = static_cast<double>(scale);
  unit = smallest / (metric == Metric::euclidean ? std::sqrt(units) : units);
  cost_size = highest * units < 0x1p30 ? 4 : 8;
  // The margin lets a site count that lies at the reach but for rounding.
  limit = static_cast<std::int64_t>(std::min(cost_of(reach / smallest) * (1 + 0x1p-32), highest) * units);
}

std::size_t DistanceSearch::steps_along(std::size_t axis) const {
  const std::int64_t times = weights[axis] != 0 ? limit / weights[axis] : 0;
  return static_cast<std::size_t>(metric == Metric::euclidean ? std::sqrt(static_cast<double>(times))
                                                              : static_cast<double>(times));
}

void search_on_host(Host& host, const DistanceSearch& search, const HostChannel& in, const HostChannel& out) {
  if (search.cost_size == 8) return search_frames<std::uint64_t>(host, search, in, out);
  search_frames<std::uint32_t>(host, search, in, out);
}

}  // namespace clfilter::detail
