#include <algorithm>

#include "operations/apron.hpp"
#include "operations/arithmetic.hpp"
#include "operations/median_network.hpp"
#include "operations/median_slices.hpp"
#include "operations/steps.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
void median_reference(Session& session, const Footprint& footprint, ConstView in, View out) {
  const Window window = footprint.window;
  const std::size_t channels = in.shape().channels;
  std::vector<IntegerOf<Real>> keys(footprint.area());
  for_each_piece(out.shape(), [&](const Rect& piece, double done) {
    const std::size_t pixels = piece.width + window.width - 1;
    std::vector<Real> lines(window.height * pixels * channels);
    for (int j = 0; j < window.height; ++j) {
      read_bordered(in, footprint.border, static_cast<Index>(piece.x) - footprint.anchor.x,
                    static_cast<Index>(piece.y) + j - footprint.anchor.y, pixels,
                    &lines[j * pixels * channels]);
    }
    std::vector<Real> medians(piece.width * channels);
    for (std::size_t x = 0; x < medians.size(); ++x) {
      auto key = keys.begin();
      for (int j = 0; j < window.height; ++j) {
        for (int i = 0; i < window.width; ++i) *key++ = to_key(lines[(j * pixels + i) * channels + x]);
      }
      std::ranges::nth_element(keys, keys.begin() + footprint.area() / 2);
      medians[x] = from_key<Real>(keys[footprint.area() / 2]);
      session.advance(8.0 * footprint.area(), done);
    }
    write_row(out.crop(piece), 0, medians.data());
  });
}

/// The most that a block's networks may name, for the sake of the compiler's time.
constexpr std::size_t most_places = 4096;

class MedianPass final : public Pass {
 public:
  MedianPass(SampleType real, const Footprint& footprint, std::optional<MedianNetwork> network)
      : Pass({.name = "median",
              .reach = footprint.reach(),
              .scratch = network                              ? 0U
                         : is_worth_slicing(footprint.window) ? 1U
                                                              : 2U}),
        real_(real),
        footprint_(footprint),
        network_(std::move(network)) {}

  void run(Session& session, const Plane& in, const Plane& out, const Placement&) override {
    if (session.on_reference()) {
      visit_real(real_, [&]<class Real>(Real) {
        median_reference<Real>(session, footprint_, host_view(in), host_view(out));
      });
    } else {
      launch(session, in, out);
    }
    keep_rim(session, real_, footprint_, in, out);
  }

 private:
  /// A schedule that walks uses the network where there is one, and otherwise the slices.
  bool can_use(const Schedule& schedule) const {
    if (schedule.method != Method::walk) return schedule.method == Method::direct;
    if (network_) return network_->exchanges.size() * schedule.rows * schedule.cols <= most_places;
    return schedule.cols == 1 && is_worth_slicing(footprint_.window);
  }

  std::optional<Variant> variant(const Schedule& given, const Plane& in, const Plane& out) const {
    const Schedule schedule = footprint_.window.height == 1 ? given.flattened() : given;
    if (!can_use(schedule) || !schedule.suits({in, out})) return {};
    const Margins margins(footprint_, in.shape.channels, schedule.pack(size_of(in.shape.type)));
    Constants all = window_constants(footprint_, margins, in, out);
    const char* file = schedule.method == Method::walk ? "median_slices.cl" : "median_count.cl";
    if (schedule.method == Method::walk && network_) {
      all.set("NETWORK", network_->exchanges).set("NETWORK_LENGTH", network_->exchanges.size());
      all.set("NETWORK_RESULT", network_->result);
      file = "median_network.cl";
    }
    return Variant{schedule, {"median", {"border.cl", "window.cl", "median.cl", file}, all}};
  }

  void launch(Session& session, const Plane& in, const Plane& out) const {
    const int area = footprint_.area();
    const char* size = area <= 9 ? "3" : area <= 25 ? "5" : network_ ? "7" : "large";
    const Choice choice =
        session.choose({.name = cat("median-", size, "-", layout_name(in.shape, out.shape.type)),
                        .real = real_,
                        .vector = {"walk-vx4-64", "direct-vx1-64"},
                        .roomy = {"walk-4x8-32x4", "walk-4x4-64x4", "walk-4x2-64x2"},
                        .scalar = {"walk-1x4-64x2", "direct-1x1-64x4"},
                        .variant = [&](const Schedule& schedule) { return variant(schedule, in, out); }});
    const int bits = key_bits(real_, in.shape.type);
    const auto start = [&](Arguments input, int steps) {
      session.launch(choice, Grid::over(out, choice.schedule, 8.0 * steps), input.plane(out));
    };
    if (choice.schedule.method == Method::direct) {
      count_in_turns(session, choice, in, out);
    } else if (network_) {
      start(Apron(session, real_, footprint_, choice.schedule, in, out.shape).input(), 2 * area);
    } else {
      start(Arguments(real_).plane(slice(session, real_, footprint_, in, out, choice.schedule.block())),
            2 * bits * slice_words(footprint_.window));
    }
  }

  /// In as many launches as keep each group within its budget (cl/median_count.cl).
  void count_in_turns(Session& session, const Choice& choice, const Plane& in, const Plane& out) const {
    const Schedule& schedule = choice.schedule;
    const int readings = key_bits(real_, in.shape.type) * footprint_.window.height;
    const double reading_work = 8.0 * footprint_.window.width;
    const double affordable = session.group_budget() / reading_work /
                              static_cast<double>(schedule.group_length() * schedule.group_rows());
    const int at_once = static_cast<int>(std::clamp<double>(affordable, 1, readings));
    const std::size_t pitch = round_up(out.shape.row_samples(), schedule.block());
    const auto search =
        at_once < readings ? session.allocate(2 * pitch * out.shape.height * size_of(real_)) : nullptr;
    for (int first = 0; first < readings; first += at_once) {
      const int end = std::min(first + at_once, readings);
      Arguments arguments = bordered_input(real_, in, footprint_.border).plane(out);
      arguments.buffer(search).int64(pitch).int32(first).int32(end);
      Grid grid = Grid::over(out, schedule, reading_work * (end - first));
      grid.done_before = static_cast<double>(first) / readings;
      grid.done_after = static_cast<double>(end) / readings;
      session.launch(choice, grid, arguments);
    }
  }

  SampleType real_;
  Footprint footprint_;
  std::optional<MedianNetwork> network_;
};

class MedianStep final : public Step {
 public:
  MedianStep(Window window, const RankOptions& options)
      : footprint_(Footprint::of(window, options.anchor, options.border)) {
    if (footprint_.area() > 1 && footprint_.area() <= 64) network_.emplace(window);
  }

  void plan(Plan& plan, std::optional<SampleType> out) const override {
    plan.admit(footprint_.border);
    plan.add(std::make_shared<MedianPass>(plan.real, footprint_, network_), out.value_or(plan.shape.type));
  }

 private:
  Footprint footprint_;
  std::optional<MedianNetwork> network_;
};

}  // namespace

SharedStep make_median(Window window, const RankOptions& options) {
  return std::make_shared<MedianStep>(window, options);
}

}  // namespace clfilter::detail
