#include "methods/levels/equalise.hpp"

#include "methods/common/pointwise.hpp"
#include "methods/common/window.hpp"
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

}  // namespace

void emit_equalising(Lowering& lowering, const EqualiseJob& job) {
  if (lowering.is_host())
    return lowering.on_host("equalising", [&](Host& host) {
      visit_real(job.real, [&]<class Real>(Real) { equalise_on_host<Real>(host, job); });
    });
  const ProgramSource source{"equalise",
                             {"levels/bins.cl", "levels/tiles.cl", "levels/equalise.cl"},
                             sample_constants(job.in, job.out)};
  const ScheduledProgram program = pixel_program(lowering, job.real, source, &Profile::warps, job.out.shape);
  const auto tables = lowering.allocate(std::span(job.tables).size_bytes());
  lowering.write(*tables, std::as_bytes(std::span(job.tables)));
  Arguments arguments = Arguments(job.real).plane(job.in).plane(job.out).value_of("TileGrid", job.grid);
  lowering.launch(program, Grid::over_pixels(job.out, program.schedule, 128),
                  arguments.reals_of("TileNumbers", job.numbers).buffer(tables));
}

}  // namespace clfilter::detail
