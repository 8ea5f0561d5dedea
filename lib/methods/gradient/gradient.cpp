#include "methods/gradient/gradient.hpp"

#include "methods/common/pointwise.hpp"
#include "methods/common/window.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/gradient/gather.cl.
struct DeviceGatheredLine {
  std::int32_t first, plain_begin, plain_end, shift, starts, sources, weights;
};

/// As in cl/gradient/taps.cl.
struct DeviceTapList {
  Offset first, origin;
  std::int32_t direction, count;
};

/// As in cl/gradient/products.cl.
struct DeviceProducts {
  std::int64_t rows, rows_each;
  Offset anchor;
  std::int32_t window_height;
};
static_assert(sizeof(DeviceGatheredLine) == 28 && sizeof(DeviceTapList) == 32 &&
              sizeof(DeviceProducts) == 32);

template <class Number>
std::int32_t as_int32(Number number) {
  return static_cast<std::int32_t>(number);
}

}  // namespace

void emit_gathering(Lowering& lowering, const GatheringJob& job) {
  if (lowering.is_host())
    return lowering.on_host("gathering", [&](Host& host) { gather_on_host(host, job); });
  const auto& lines = job.gathering.lines;
  std::array<DeviceGatheredLine, filtered_axes> described{};
  std::size_t numbers_so_far = 0;
  std::size_t weights_so_far = 0;
  double entries = 1;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    const GatheredLine& line = lines[axis];
    described[axis] = {as_int32(job.first[axis]),  as_int32(line.plain.begin),
                       as_int32(line.plain.end()), as_int32(line.shift),
                       as_int32(numbers_so_far),   as_int32(numbers_so_far + line.starts.size()),
                       as_int32(weights_so_far)};
    numbers_so_far += line.starts.size() + line.sources.size();
    weights_so_far += line.weights.size();
    entries *= static_cast<double>(line.sources.size() + line.plain.size) / static_cast<double>(line.size);
  }
  const auto numbers = lowering.table(job.gathering.tables, {TableTag::line_taps}, [&] {
    std::vector<std::int32_t> all;
    for (const GatheredLine& line : lines) {
      for (const auto* list : {&line.starts, &line.sources})
        all.insert(all.end(), list->begin(), list->end());
    }
    return all;
  });
  // One more, because no buffer is empty.
  const auto weights = lowering.table(job.gathering.tables, {TableTag::weights},
                                      (weights_so_far + 1) * size_of(job.real), [&](const auto& table) {
                                        std::vector<double> all;
                                        for (const GatheredLine& line : lines)
                                          all.insert(all.end(), line.weights.begin(), line.weights.end());
                                        all.push_back(0);
                                        lowering.write(*table, all, job.real);
                                      });
  const ScheduledProgram program = pixel_program(
      lowering, job.real, {"gather_samples", {"gradient/gather.cl"}, sample_constants(job.in, job.out)},
      &Profile::gradients, job.out.shape);
  lowering.require_loop_rounds(
      static_cast<double>(lines[0].most_entries * lines[1].most_entries * lines[2].most_entries) +
      entries * program.schedule.sweep);
  Arguments arguments = Arguments(job.real).plane(job.in).plane(job.out).value_of("Gathering", described);
  arguments.buffer(numbers).buffer(weights);
  lowering.launch(program, Grid::over(job.out, program.schedule, 16 * entries), std::move(arguments));
}

void emit_taps(Lowering& lowering, const TapJob& job) {
  if (lowering.is_host()) return lowering.on_host("taps", [&](Host& host) { taps_on_host(host, job); });
  const TapWork& work = job.work;
  Constants constants = sample_constants(job.in, job.out).set("KIND", static_cast<int>(work.kind));
  constants.set("SECOND_TYPE", job.second.shape.type).set("HAS_DEPTH", job.in.shape.is_volume());
  const ScheduledProgram program =
      pixel_program(lowering, job.real, {"walk_taps", {"common/border.cl", "gradient/taps.cl"}, constants},
                    &Profile::gradients, job.out.shape);
  const auto count = static_cast<double>(work.taps.size());
  lowering.require_loop_rounds(count * program.schedule.sweep);
  const auto taps = lowering.table(work.tables, {TableTag::line_taps}, [&] {
    std::vector<std::int32_t> all;
    for (const Offset& tap : work.taps) all.insert(all.end(), tap.begin(), tap.end());
    return all;
  });
  const DeviceTapList list{{as_int32(job.first[0]), as_int32(job.first[1]), as_int32(job.first[2])},
                           work.origin,
                           work.direction,
                           as_int32(work.taps.size())};
  Arguments arguments = bordered_input(job.real, job.in, work.border);
  arguments.plane(job.second).plane(job.out).value_of("TapList", list).buffer(taps);
  lowering.launch(program, Grid::over(job.out, program.schedule, 8 * count), std::move(arguments));
}

void emit_products(Lowering& lowering, const ProductsJob& job) {
  if (lowering.is_host())
    return lowering.on_host("products", [&](Host& host) { products_on_host(host, job); });
  Constants constants = Constants().set("CHANNELS", job.in.shape.channels).set("IN_TYPE", job.in.shape.type);
  constants.set("GRADIENT_TYPE", job.gradient.shape.type);
  const ScheduledProgram program = scalar_program(
      lowering, job.real, {"add_up_products", {"common/border.cl", "gradient/products.cl"}, constants});
  const auto rows_each = static_cast<double>(job.rows_each);
  lowering.require_loop_rounds(rows_each * program.schedule.sweep);
  const DeviceProducts products{static_cast<std::int64_t>(all_rows(job.gradient.shape)),
                                static_cast<std::int64_t>(job.rows_each), job.anchor, job.window.height};
  Arguments arguments = bordered_input(job.real, job.in, job.border);
  arguments.plane(job.gradient).plane(job.out).value_of("Products", products);
  lowering.launch(program, Grid::over(job.out, program.schedule, 16 * rows_each), std::move(arguments));
}

}  // namespace clfilter::detail
