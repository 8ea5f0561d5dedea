#include <algorithm>

#include "operations/common/apron.hpp"
#include "operations/common/arithmetic.hpp"
#include "operations/common/declaring.hpp"
#include "operations/median/network.hpp"
#include "operations/median/slices.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
void median_reference(Session& session, const Neighbourhood& around, ConstView in, View out) {
  const Window window = around.window;
  const std::size_t channels = in.shape().channels;
  std::vector<IntegerOf<Real>> keys(around.area());
  for_each_piece(out.shape(), [&](const Rect& piece, double done) {
    const std::size_t pixels = piece.width + window.width - 1;
    std::vector<Real> lines(window.height * pixels * channels);
    for (int j = 0; j < window.height; ++j) {
      read_bordered(in, around.border, static_cast<Index>(piece.x) - around.anchor.x,
                    static_cast<Index>(piece.y) + j - around.anchor.y, pixels, &lines[j * pixels * channels]);
    }
    std::vector<Real> medians(piece.width * channels);
    for (std::size_t x = 0; x < medians.size(); ++x) {
      auto key = keys.begin();
      for (int j = 0; j < window.height; ++j) {
        for (int i = 0; i < window.width; ++i) *key++ = to_key(lines[(j * pixels + i) * channels + x]);
      }
      std::ranges::nth_element(keys, keys.begin() + around.area() / 2);
      medians[x] = from_key<Real>(keys[around.area() / 2]);
      session.advance(8.0 * around.area(), done);
    }
    write_row(out.crop(piece), 0, medians.data());
  });
}

/// The most that a block's networks may name, for the sake of the compiler's time.
constexpr std::size_t most_places = 4096;

constexpr Schedule vector_walk = Schedule::vector(Method::walk, 4, 64);
constexpr Schedule narrow_walk = Schedule::scalar(Method::walk, {1, 4}, {64, 2});
Schedules wide_walks() {
  return {Schedule::scalar(Method::walk, {4, 8}, {32, 4}), Schedule::scalar(Method::walk, {4, 4}, {64, 4}),
          Schedule::scalar(Method::walk, {4, 2}, {64, 2})};
}

class Median final : public Filter {
 public:
  Median(SampleType real, const Neighbourhood& around, std::shared_ptr<const MedianNetwork> network)
      : Filter({.name = "median",
                .halo = around.halo(),
                .scratch = network                           ? 0U
                           : is_worth_slicing(around.window) ? 1U
                                                             : 2U}),
        real_(real),
        around_(around),
        network_(std::move(network)) {}

  void run(const FilterCall& call) const override {
    if (call.session.on_reference()) {
      visit_real(real_, [&]<class Real>(Real) {
        median_reference<Real>(call.session, around_, host_view(call.in()), host_view(call.out));
      });
    } else {
      launch(call.session, call.in(), call.out);
    }
    keep_rim(call.session, real_, around_, call.in(), call.out);
  }

 private:
  /// A schedule that walks uses the network where there is one, and otherwise the slices.
  bool can_use(const Schedule& schedule) const {
    if (schedule.method != Method::walk) return schedule.method == Method::direct;
    if (network_) return network_->exchanges.size() * schedule.rows * schedule.cols <= most_places;
    return schedule.cols == 1 && is_worth_slicing(around_.window);
  }

  std::optional<ScheduledSource> source_for(const Schedule& given, const Plane& in, const Plane& out) const {
    const Schedule schedule = around_.window.height == 1 ? given.flattened() : given;
    if (!can_use(schedule) || !schedule.suits({in, out})) return {};
    const Margins margins(around_, in.shape.channels, schedule.pack(size_of(in.shape.type)));
    Constants all = window_constants(around_, margins, in, out);
    std::vector<const char*> files{"common/border.cl", "common/window.cl", "median/median.cl"};
    if (schedule.method == Method::walk && network_) {
      all.set("NETWORK", network_->exchanges).set("NETWORK_LENGTH", network_->exchanges.size());
      all.set("NETWORK_RESULT", network_->result);
      files.push_back("median/network.cl");
    } else if (schedule.method == Method::walk) {
      files.insert(files.end(), {"median/slices.cl", "median/search_slices.cl"});
    } else {
      files.push_back("median/count.cl");
    }
    return ScheduledSource{schedule, {"median", files, all}};
  }

  void launch(Session& session, const Plane& in, const Plane& out) const {
    const int area = around_.area();
    const char* size = area <= 9 ? "3" : area <= 25 ? "5" : network_ ? "7" : "large";
    const ScheduledProgram program = session.choose(
        {.name = cat("median-", size, "-", layout_name(in.shape, out.shape.type)),
         .real = real_,
         .on_cpus = {vector_walk, vector_by_vector},
         .on_large_gpus = wide_walks(),
         .anywhere = {narrow_walk, sample_by_sample},
         .source_for = [&](const Schedule& schedule) { return source_for(schedule, in, out); }});
    const int bits = key_bits(real_, in.shape.type);
    const auto start = [&](Arguments input, int steps) {
      session.launch(program, Grid::over(out, program.schedule, 8.0 * steps), input.plane(out));
    };
    if (program.schedule.method == Method::direct) {
      count_in_turns(session, program, in, out);
    } else if (network_) {
      start(Apron(session, real_, around_, program.schedule, in, out.shape).input(), 2 * area);
    } else {
      start(Arguments(real_).plane(slice(session, real_, around_, in, out, program.schedule.block())),
            2 * bits * slice_words(around_.window));
    }
  }

  /// In as many launches as keep each group within its budget (cl/median/count.cl).
  void count_in_turns(Session& session, const ScheduledProgram& program, const Plane& in,
                      const Plane& out) const {
    const Schedule& schedule = program.schedule;
    const int readings = key_bits(real_, in.shape.type) * around_.window.height;
    const double reading_work = 8.0 * around_.window.width;
    const double affordable = session.group_budget() / reading_work /
                              static_cast<double>(schedule.group_length() * schedule.group_rows());
    const int at_once = static_cast<int>(std::clamp<double>(affordable, 1, readings));
    const std::size_t pitch = round_up(out.shape.row_samples(), schedule.block());
    const auto search =
        at_once < readings ? session.allocate(2 * pitch * out.shape.height * size_of(real_)) : nullptr;
    for (int first = 0; first < readings; first += at_once) {
      const int end = std::min(first + at_once, readings);
      Arguments arguments = bordered_input(real_, in, around_.border).plane(out);
      arguments.buffer(search).int64(pitch).int32(first).int32(end);
      Grid grid = Grid::over(out, schedule, reading_work * (end - first));
      grid.done_before = static_cast<double>(first) / readings;
      grid.done_after = static_cast<double>(end) / readings;
      session.launch(program, grid, arguments);
    }
  }

  SampleType real_;
  Neighbourhood around_;
  std::shared_ptr<const MedianNetwork> network_;
};

void plan_median(GraphBuilder& builder, const Settings& settings) {
  const Neighbourhood around = Neighbourhood::of(setting<Window>(settings, "size"), settings);
  builder.admit(around.border);
  const auto network =
      around.area() > 1 && around.area() <= 64 ? MedianNetwork::kept_for(around.window) : nullptr;
  builder.add(std::make_shared<Median>(builder.real(), around, network),
              builder.result_type(builder.shape().type));
}

}  // namespace

Descriptor describe_median() {
  using enum SampleType;
  Schedules schedules = wide_walks();
  schedules.insert(schedules.end(), {narrow_walk, vector_walk});
  return {
      {.name = "median",
       .option = "--median",
       .summary = "The median of each window",
       .argument = window_argument(),
       .options = {border_option(), anchor_option()},
       .checks = {{"3x3", with({{"size", "3"}}), rgb_first()},
                  {"large", with({{"size", "10x7"}}), {layout(u8, 1), layout(f32, 1)}},
                  {"tall", with({{"size", "2x35"}}), {layout(u16, 2), layout(f64, 1)}},
                  {"flat", with({{"size", "33x2"}}), {layout(u16, 1)}}},
       .trials = {{.name = "3", .settings = with({{"size", "3"}}), .layouts = {layout(u8, 1)}, .rarity = 1},
                  {.name = "5", .settings = with({{"size", "5"}}), .layouts = {layout(u8, 1)}, .rarity = 1}}},
      plan_median,
      check_window,
      schedules};
}

}  // namespace clfilter::detail
