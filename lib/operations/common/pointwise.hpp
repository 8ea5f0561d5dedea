// What the operations that look at one sample at a time share.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

inline Schedules pointwise_schedules() { return {vector_by_vector, quad_by_quad, sample_by_sample}; }

/// For a program whose work-items each take one row of a block. IN_TYPE and OUT_TYPE are added to its
/// constants. `work` is as in Work::name.
ScheduledProgram choose_pointwise(Session& session, std::string work, SampleType real, ProgramSource source,
                                  std::span<const Plane> inputs, const Plane& out);
/// Launches such a program. Its arguments are the inputs, the output, and `numbers` as reals.
void launch_pointwise(Session& session, std::string work, SampleType real, ProgramSource source,
                      std::span<const Plane> inputs, const Plane& out,
                      std::initializer_list<double> numbers = {});

/// For the references: out = map(first input, last input), sample by sample, in `real`.
template <class Map>
void map_on_reference(Session& session, SampleType real, std::span<const Plane> inputs, const Plane& out,
                      Map&& map) {
  visit_real(real, [&]<class Real>(Real) {
    std::vector<Real> firsts(piece_pixels * out.shape.channels);
    std::vector<Real> lasts(firsts.size());
    for_each_piece(out.shape, [&](const Rect& piece, double done) {
      const std::size_t count = piece.width * out.shape.channels;
      read_row(host_view(inputs.front()).crop(piece), 0, firsts.data());
      if (inputs.size() > 1) read_row(host_view(inputs.back()).crop(piece), 0, lasts.data());
      for (std::size_t x = 0; x < count; ++x) firsts[x] = map(firsts[x], lasts[x]);
      write_row(host_view(out).crop(piece), 0, firsts.data());
      session.advance(static_cast<double>(count), done);
    });
  });
}

/// out = gain * in, in the output's type.
void convert(Session& session, SampleType real, const Plane& in, const Plane& out, double gain = 1);
inline void copy_plane(Session& session, const Plane& in, const Plane& out) {
  convert(session, session.carrier_of(in.shape.type), in, out);
}
std::shared_ptr<const Filter> make_conversion(SampleType real, double gain);

}  // namespace clfilter::detail
