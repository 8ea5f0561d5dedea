// The thresholds and default schedules for a CPU, and for GPUs with many registers or few. None of them can
// change a result.

#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

constexpr Schedule walk_of(Schedule::Size block, Schedule::Size group) {
  return Schedule::scalar(Pattern::walk, block, group);
}
constexpr Schedule tile_of(Schedule::Size block, Schedule::Size group) {
  return Schedule::scalar(Pattern::tile, block, group);
}

constexpr Schedule sample_by_sample = Schedule::scalar(Pattern::direct, {1, 1}, {64, 4});
// Walks keep a block of columns x rows in registers. Long ones share the work on a row among more rows.
constexpr Schedule quad_by_quad = walk_of({4, 1}, {128, 1});
constexpr Schedule walk_1x4 = walk_of({1, 4}, {64, 2});
constexpr Schedule walk_4x2 = walk_of({4, 2}, {64, 2});
constexpr Schedule walk_4x4 = walk_of({4, 4}, {64, 4});
constexpr Schedule walk_4x8 = walk_of({4, 8}, {32, 4});
constexpr Schedule walk_8x8 = walk_of({8, 8}, {32, 4});
constexpr Schedule walk_16x6 = walk_of({16, 6}, {32, 4});
constexpr Schedule long_walk_4 = walk_of({4, 64}, {128, 1});
constexpr Schedule long_walk_8 = walk_of({8, 128}, {64, 1});
constexpr Schedule long_walk_16 = walk_of({16, 64}, {32, 1});
constexpr Schedule single_column = walk_of({1, 16}, {32, 1});
constexpr Schedule quad_column = walk_of({4, 32}, {128, 1});
// Tiles. Blocks of 12, 20 and 28 samples read local memory without bank conflicts.
constexpr Schedule unaligned_tile = tile_of({1, 4}, {32, 4});
constexpr Schedule square_tile = tile_of({4, 4}, {32, 4});
constexpr Schedule large_square_tile = tile_of({4, 4}, {32, 8});
constexpr Schedule tall_tile = tile_of({4, 8}, {16, 8});
constexpr Schedule wide_tile = tile_of({12, 1}, {16, 16});
constexpr Schedule upright_tile = tile_of({20, 2}, {4, 32});
constexpr Schedule widest_tile = tile_of({28, 1}, {8, 16});
constexpr Schedule tile_of_64 = tile_of({8, 8}, {16, 8});
// For CPUs. A narrower strip has room for a taller window.
constexpr Schedule vector_by_vector = Schedule::vector(Pattern::direct, 1, 64);
constexpr Schedule tall_vectors = Schedule::vector(Pattern::walk, 4, 64);
constexpr Schedule vector_column = Schedule::vector(Pattern::walk, 16, 64);
constexpr Schedule wide_strip = Schedule::vector(Pattern::strip, 4, 128);
constexpr Schedule deep_strip = Schedule::vector(Pattern::strip, 5, 64);
constexpr Schedule narrow_strip = Schedule::vector(Pattern::strip, 4, 16);

constexpr std::array all_tunable{
    sample_by_sample, quad_by_quad,   walk_1x4,    walk_4x2,          walk_4x4,     walk_4x8,
    walk_8x8,         walk_16x6,      long_walk_4, long_walk_8,       long_walk_16, single_column,
    quad_column,      unaligned_tile, square_tile, large_square_tile, tall_tile,    wide_tile,
    upright_tile,     widest_tile,    tile_of_64,  vector_by_vector,  tall_vectors, vector_column,
    narrow_strip,     deep_strip,     wide_strip};

ScheduleRules always(Schedules schedules) { return {{{}, std::move(schedules)}}; }

/// Measured with PoCL on a Xeon with AVX-512 and on Zen 5.
Profile cpu_profile(std::size_t vector_bytes) {
  const ScheduleRules one_per_tile = always({Schedule::vector(Pattern::tile, 1, 1)});
  const ScheduleRules functions = always({Schedule::vector(Pattern::strip, 32, 64), vector_by_vector});
  return {.name = "cpu",
          .boxes = {.fewest_running_taps = 8, .tallest_in_one_trip = 64},
          .extremes = {.split_from = INT_MAX,
                       .split_doubles_from = INT_MAX,
                       .most_network_pixels = 32,
                       .networks_take_rectangles = false},
          // Before AVX-512, the minimum of 64-bit keys takes two instructions.
          .networks = {.most_steps = 6500, .most_steps_for_doubles = vector_bytes < 64 ? 3500U : 6500U},
          .histograms = {.fewest_rows = 5, .fewest_columns = 16},
          .fft_batch_bytes = std::size_t{4} << 20,
          .compiled = {{{.taps = 81}, {wide_strip, deep_strip, narrow_strip, vector_by_vector}},
                       {{}, {deep_strip, narrow_strip, vector_by_vector}}},
          .long_sum = one_per_tile,
          .rank_networks = always({tall_vectors}),
          .extreme_networks = always({tall_vectors}),
          .sliding = one_per_tile,
          .tiles = one_per_tile,
          .our_functions = functions,
          .users_functions = functions,
          .matmul = always({tall_vectors}),
          .srad = always({vector_column}),
          .resampling_across = always({Schedule::vector(Pattern::direct, 4, 512)}),
          .resampling_in_vectors = always({Schedule::vector(Pattern::strip, 1, 32)}),
          .warps = always({Schedule::vector(Pattern::direct, 32, 256)}),
          .gradients = always({Schedule::vector(Pattern::direct, 8, 16)}),
          .patches = always({Schedule::vector(Pattern::walk, 12, 4)}),
          .counting = always({Schedule::vector(Pattern::direct, 128, 1024)}),
          .objects = always({Schedule::vector(Pattern::direct, 16, 1024)}),
          .tallies = always({Schedule::vector(Pattern::walk, 32, 128)}),
          .floods = one_per_tile,
          .searches = always({Schedule::vector(Pattern::direct, 16, 1024)}),
          .pointwise = always({vector_by_vector}),
          .unaligned = always({vector_by_vector}),
          .aprons = always({vector_by_vector}),
          .channel_moves = always({Schedule::vector(Pattern::direct, 1, 8)}),
          .spectra_along_z = one_per_tile,
          .srad_totals = always({walk_of({1, 1}, {128, 1}), single_column}),
          .srad_histograms = {{{.rows = 63}, {Schedule::vector(Pattern::direct, 64, 65536)}},
                              {{}, {Schedule::vector(Pattern::direct, 128, 4096)}}},
          .lists = always({Schedule::vector(Pattern::direct, 1, 256)})};
}

/// For GPUs that give a work-item few registers, and for those that we do not know. It is cautious, and has
/// not been measured on such a device.
Profile lean_gpu_profile() {
  const Schedule group_per_tile = tile_of({1, 1}, {256, 1});
  const auto group = [](int x, int y) { return tile_of({1, 1}, {x, y}); };
  return {
      .name = "lean-gpu",
      .most_side_through_slices = 15,
      .spans = {.most_extreme = 127, .most_sum = 255, .most_sum_of_doubles = 511},
      .extremes = {.split_from = 16,
                   .split_doubles_from = 10,
                   .most_network_pixels = INT_MAX,
                   .networks_take_rectangles = true},
      .networks = {.most_steps = 1000, .most_steps_for_doubles = 1000},
      .steps_of_near_search = 256,
      .fft_batch_bytes = std::size_t{256} << 20,
      .compiled = {{{.taps = 25}, {walk_4x2, square_tile, unaligned_tile, sample_by_sample}},
                   {{}, {square_tile, unaligned_tile, sample_by_sample}}},
      .skipping = always({walk_4x2}),
      .through_slices = always({tile_of({4, 1}, {16, 8})}),
      .fused_steps = always({large_square_tile, square_tile}),
      .fused_volume_steps = always({tile_of({4, 2}, {16, 8})}),
      .long_sum = always({tile_of({20, 1}, {128, 1})}),
      // The taller a column is, the narrower and taller is the first tile that fits.
      .spans_groups =
          {{{.form = WindowForm::row, .rows = 1}, {group(128, 1)}},
           // A group's row of 17 outputs for each work-item should not be much wider than the image's.
           {{.form = WindowForm::row, .samples = 272}, {group(16, 8), group(64, 2)}},
           {{.form = WindowForm::row, .samples = 544}, {group(32, 4), group(64, 2)}},
           {{.form = WindowForm::row}, {group(64, 2)}},
           {{}, {group(32, 4), group(16, 8), group(8, 16)}}},
      .rank_networks = always({walk_1x4}),
      .extreme_networks = always({walk_1x4}),
      .sliding = always({group_per_tile, group(64, 1)}),
      .tiles = always({group_per_tile}),
      .our_functions = always({unaligned_tile, sample_by_sample}),
      .users_functions = always({unaligned_tile, sample_by_sample}),
      .matmul = always({square_tile, walk_1x4}),
      .srad = always({single_column}),
      .resampling_across = always({walk_1x4}),
      .enlarging = always({{.pattern = Pattern::walk, .rows = 16, .group_x = 64, .group_y = 2, .sweep = 4}}),
      .warps = always({walk_of({1, 4}, {32, 4})}),
      .gradients = always({walk_of({1, 8}, {64, 2})}),
      .patches = always({walk_of({1, 6}, {32, 4})}),
      .counting = always({walk_of({1, 16}, {64, 4})}),
      .objects = always({walk_of({1, 4}, {128, 1})}),
      .tallies = always({walk_of({1, 32}, {64, 2})}),
      .floods = always({group(128, 1)}),
      .searches = always({walk_of({1, 2}, {128, 2})}),
      .pointwise = always({quad_by_quad, sample_by_sample}),
      .unaligned = always({sample_by_sample}),
      .aprons = always({quad_by_quad}),
      .channel_moves = always({sample_by_sample}),
      .spectra_along_z = always({{.group_x = 128}}),
      .srad_totals = always({walk_of({1, 1}, {128, 1}), single_column}),
      .srad_histograms = {{{.rows = 63}, {{.rows = 64, .group_x = 256, .sweep = 256}}},
                          {{}, {{.rows = 256, .group_x = 256}}}},
      .lists = always({{.group_x = 128}})};
}

ScheduleRules compiled_on_large_gpus() {
  using enum WindowForm;
  using enum SampleType;
  return {// On a small image, a walk's launch for the apron costs more than a tile's borders do.
          {{.area = 25, .samples = 1 << 20}, {unaligned_tile}},
          {{.form = dense, .type = f32, .channels = 1, .taps = 49, .samples = 1 << 22}, {square_tile}},
          {{.taps = 81, .samples = 1 << 20}, {square_tile}},
          // Lines.
          {{.form = row, .type = u8}, {long_walk_16}},
          {{.form = row, .type = f64, .channels = 1}, {square_tile}},
          {{.form = row}, {quad_by_quad}},
          {{.form = column, .type = u8, .side = 15}, {walk_4x8}},
          {{.form = column}, {tall_tile}},
          // Bytes cost two instructions to convert, which wide and long blocks share out.
          {{.form = dense, .type = u8, .channels = 3, .side = 3}, {walk_16x6}},
          {{.type = u8, .side = 3}, {walk_8x8}},
          {{.type = u8, .side = 7}, {long_walk_16}},
          {{.type = u8, .side = 11}, {long_walk_8, long_walk_4}},
          {{.form = separable, .type = u8}, {long_walk_8, long_walk_4}},
          {{.type = u8}, {widest_tile, wide_tile}},
          // One channel.
          {{.type = f32, .channels = 1, .plain = true, .side = 3}, {large_square_tile}},
          {{.type = f32, .channels = 1, .plain = true, .side = 5}, {square_tile}},
          {{.form = separable, .type = f32, .channels = 1, .plain = true, .side = 7}, {square_tile}},
          {{.channels = 1, .side = 3}, {walk_4x2}},
          {{.channels = 1, .side = 5}, {walk_4x4}},
          {{.form = separable, .channels = 1, .plain = true, .side = 9}, {large_square_tile}},
          {{.form = dense, .channels = 1, .plain = true, .side = 13}, {large_square_tile}},
          {{.form = dense, .channels = 1, .plain = true, .side = 15}, {upright_tile}},
          {{.form = separable, .channels = 1, .side = 9}, {walk_4x4}},
          {{.form = dense, .channels = 1, .side = 15}, {walk_4x4}},
          // All others.
          {{.form = dense, .side = 9}, {walk_4x4}},
          {{.form = dense}, {widest_tile, wide_tile}},
          {{.floats = true, .side = 13}, {walk_4x8}},
          {{}, {long_walk_4}}};
}

/// For NVIDIA, which gives a work-item up to 256 registers. Measured on an H100 and an H200.
Profile large_gpu_profile(const Profile& lean) {
  using enum WindowForm;
  const ScheduleRules networks{{{.taps = 27}, {walk_4x8}},
                               {{.taps = 49}, {walk_4x4}},
                               {{.channels = 1}, {walk_4x2}},
                               {{.channels = 2}, {walk_4x2}}};
  ScheduleRules extreme_networks{{{.channels = 1}, {walk_4x8}}};
  extreme_networks.insert(extreme_networks.end(), networks.begin(), networks.end());
  return {.name = "large-gpu",
          .fallback = &lean,
          .most_side_through_slices = 31,
          .spans = lean.spans,
          .extremes = lean.extremes,
          .networks = {.most_steps = 8000, .most_steps_for_doubles = 8000},
          .steps_of_near_search = lean.steps_of_near_search,
          .fft_batch_bytes = lean.fft_batch_bytes,
          .compiled = compiled_on_large_gpus(),
          .skipping = {{{.side = 5}, {walk_4x4}}, {{}, {long_walk_4, walk_4x4}}},
          .through_slices = {{{.form = dense, .side = 3}, {tile_of({4, 2}, {16, 16})}},
                             {{.form = dense, .side = 5}, {tile_of({4, 2}, {16, 8})}},
                             {{.side = 15}, {tile_of({4, 1}, {16, 16})}},
                             {{}, {tile_of({4, 1}, {8, 32})}}},
          .fused_volume_steps = always({tile_of({4, 2}, {16, 16})}),
          .rank_networks = networks,
          .extreme_networks = extreme_networks,
          .users_functions = {{{.area = 25}, {square_tile}}},
          .matmul = always({tile_of_64}),
          .srad = always({quad_column}),
          .resampling_across = always({walk_of({1, 8}, {128, 1})}),
          .patches = always({walk_of({1, 12}, {32, 4})}),
          .counting = always({walk_of({1, 32}, {64, 4})}),
          .srad_totals = always({walk_of({1, 1}, {256, 1})})};
}

/// NVIDIA's, but for the blocks that AMD's compiler spills. It has not been measured on such a device.
Profile amd_gpu_profile(Profile profile) {
  const Profile& lean = *profile.fallback;
  profile.name = "amd-gpu";
  profile.networks.most_steps_for_doubles = lean.networks.most_steps_for_doubles;
  for (ScheduleRules* rules : {&profile.rank_networks, &profile.extreme_networks})
    rules->insert(rules->begin(), {{.type = SampleType::f64}, {walk_1x4}});
  profile.matmul = lean.matmul;
  profile.srad = lean.srad;
  profile.resampling_across = lean.resampling_across;
  profile.patches = lean.patches;
  return profile;
}

struct Profiles {
  Profile narrow_cpu = cpu_profile(32), wide_cpu = cpu_profile(64);
  Profile lean_gpu = lean_gpu_profile(), large_gpu = large_gpu_profile(lean_gpu);
  Profile amd_gpu = amd_gpu_profile(large_gpu);
};

}  // namespace

const Profile& profile_of(const Target& target) {
  static const Profiles& all = *new Profiles;  // As the tables, they are never destroyed.
  const Traits& traits = target.traits();
  if (target.uses_vectors() || target.is_host())
    return traits.vector_bytes < 64 ? all.narrow_cpu : all.wide_cpu;
  return traits.lean ? all.lean_gpu : traits.spills_sooner ? all.amd_gpu : all.large_gpu;
}

std::span<const Schedule> tunable_schedules(const Traits& traits) {
  return {all_tunable.begin(), traits.vector_bytes != 0
                                   ? all_tunable.end()
                                   : std::ranges::find(all_tunable, true, &Schedule::uses_vectors)};
}

}  // namespace clfilter::detail
