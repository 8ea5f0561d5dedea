#include "methods/levels/equalise.hpp"

#include "methods/common/lists.hpp"
#include "methods/common/pointwise.hpp"
#include "methods/common/window.hpp"
#include "methods/levels/survey.hpp"
#include "primitives/host_tiles.hpp"

namespace clfilter::detail {
namespace {

static_assert(sizeof(device_code::TileGrid) == 64);

template <class Real>
void equalise_on_host(Host& host, const EqualiseJob& job) {
  const View in = host_view(job.in);
  const View out = host_view(job.out);
  const int channels = in.shape().channels;
  const std::vector<Real> numbers(job.numbers.begin(), job.numbers.end());
  const RealLoops<Real>& loops = real_loops<Real>();
  share_pieces<Cells<Real>>(host, in.shape(), 128, [&](Cells<Real>& cells, const Rect& piece) {
    Real* values = cells.with_room_for(piece.width * channels);
    loops.read(in.shape().type, start_of(in, piece), values, piece.width * channels);
    for (int c = 0; c < channels; ++c)
      loops.equalise(job.grid, &job.tables[job.tables.size() / channels * c], numbers.data(),
                     &numbers[EqualiseJob::scale_count + EqualiseJob::rule_size * c],
                     {static_cast<Index>(piece.x), static_cast<Index>(piece.y), static_cast<Index>(piece.z)},
                     values + c, channels, piece.width);
    loops.write(out.shape().type, values, start_of(out, piece), piece.width * channels);
  });
}

void launch_equalising(Lowering& lowering, const EqualiseJob& job, const std::shared_ptr<Buffer>& tables) {
  const ProgramSource source{"equalise",
                             {"levels/bins.cl", "levels/tiles.cl", "levels/equalise.cl"},
                             sample_constants(job.in, job.out)};
  const ScheduledProgram program = pixel_program(lowering, job.real, source, &Profile::warps, job.out.shape);
  Arguments arguments = Arguments(job.real).plane(job.in).plane(job.out).value_of("TileGrid", job.grid);
  lowering.launch(program, Grid::over_pixels(job.out, program.schedule, 128),
                  arguments.reals_of("TileNumbers", job.numbers).buffer(tables));
}

}  // namespace

void emit_equalising(Lowering& lowering, const EqualiseJob& job) {
  if (lowering.is_host())
    return lowering.on_host("equalising", [&](Host& host) {
      visit_real(job.real, [&]<class Real>(Real) { equalise_on_host<Real>(host, job); });
    });
  const auto tables = lowering.allocate(std::span(job.tables).size_bytes());
  lowering.write(*tables, std::as_bytes(std::span(job.tables)));
  launch_equalising(lowering, job, tables);
}

bool makes_short_tables(const Target& target, const Plane& in) {
  // All samples of a tile, with those that are mirrored, must fit in a bin.
  return !target.is_host() && !target.uses_vectors() &&
         in.shape.width * in.shape.height * in.shape.depth <= std::size_t{1} << 28;
}

void emit_equalising_anew(Lowering& lowering, const EqualiseJob& job, const CountingJob& counting,
                          std::uint64_t share, int top) {
  const std::size_t entries = job.in.shape.channels * counting.survey.tiles() * counting.bins;
  const auto counts = histograms_on_device(lowering, counting);
  const auto tables = lowering.allocate(entries * sizeof(std::int32_t));
  launch_for_each(lowering, {"make_short_tables", {"levels/table_entry.cl", "levels/short_tables.cl"}, {}},
                  entries, 2048,
                  Arguments(SampleType::f32)
                      .buffer(counts)
                      .buffer(tables)
                      .int64(entries)
                      .value_of("ulong", share)
                      .int32(top));
  launch_equalising(lowering, job, tables);
}

}  // namespace clfilter::detail
