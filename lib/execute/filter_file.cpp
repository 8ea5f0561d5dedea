#include <clfilter/error.hpp>
#include <clfilter/filter_file.hpp>

#include "context/engine.hpp"
#include "execute/strips.hpp"
#include "graph/builder.hpp"

namespace clfilter {
namespace detail {
namespace {

/// What missing samples are in the output.
std::optional<double> nodata_in(SampleType out, SampleType in, std::optional<double> nodata) {
  if (!nodata || (is_integer(in) && std::isnan(*nodata))) return is_integer(out) ? std::nullopt : nodata;
  return visit_type(out, [&]<class Sample>(Sample) {
    return static_cast<double>(to_sample<Sample>(*nodata * gain_between(in, out)));
  });
}

/// A pipeline's own missing samples go before the file's.
std::optional<double> nodata_of(const Pipeline& pipeline) {
  const Steps& steps = Access::steps(pipeline);
  if (steps.empty() || steps[0]->descriptor->role != Descriptor::Role::marks_missing) return std::nullopt;
  return optional_setting<double>(*steps[0]->settings, "nodata").value_or(NAN);
}

}  // namespace
}  // namespace detail

void filter_file(const Context& context, const Pipeline& pipeline, ImageReader& in,
                 const std::filesystem::path& out, const FileOptions& options, const RunOptions& run) {
  using namespace detail;
  const Shape shape = in.shape();
  Metadata metadata = options.strip ? in.info().metadata.stripped() : in.info().metadata;
  const std::optional<double> own = options.nodata ? std::nullopt : nodata_of(pipeline);
  const std::optional<double> nodata = options.nodata                  ? options.nodata
                                       : own || options.ignores_nodata ? own
                                                                       : metadata.nodata;
  if (options.fill && !nodata)
    throw InvalidArgument(Message() << Mention{"fill"} << " needs to know which samples are missing; give "
                                    << Mention{"nodata"});
  Pipeline steps = pipeline;
  if (nodata && !own) steps.nodata({.value = nodata, .fill = options.fill});

  const Plan plan = steps.plan(shape, run.type);
  const auto [x, y, z] = plan.origin();
  if (auto& geo = metadata.georeference) geo = geo->moved_to(static_cast<double>(x), static_cast<double>(y));
  metadata.nodata = nodata_in(plan.output_shape().type, shape.type, nodata);
  require_writable(options.writing.format ? *options.writing.format : format_of(out), plan.output_shape());

  ImageWriter writer(out, options.writing, metadata);
  WatchedSource source(in, options.see_input);
  WatchedSink sink(writer, options.see_output);
  // Passes over the whole of a modest image are faster in memory.
  constexpr std::size_t most_held_bytes = std::size_t{32} << 20;
  if (plan.needs_whole_image() && with_type(shape, real_for(shape.type)).bytes() <= most_held_bytes) {
    Image whole(shape);
    source.read(whole);
    whole = steps.run(context, whole, run);
    sink.begin(whole.shape());
    sink.write(whole);
  } else {
    steps.run_rows(context, source, sink, run);
  }
  if (options.before_finishing) options.before_finishing();
  writer.finish();
}

}  // namespace clfilter
