#include <clfilter/error.hpp>
#include <clfilter/filter_file.hpp>

#include "execute/run_with_metadata.hpp"
#include "execute/strips.hpp"
#include "files/codecs.hpp"

namespace clfilter {
namespace detail {
namespace {

RunWithMetadata file_job(const Pipeline& pipeline, const ImageInfo& in, Format format,
                         const FileOptions& options, const RunOptions& run) {
  const auto job_for = [&](const RunOptions& chosen) {
    return RunWithMetadata(pipeline, in.shape, options.strip ? in.metadata.stripped() : in.metadata, options,
                           format == Format::tiff, chosen);
  };
  RunWithMetadata job = job_for(run);
  if (!job.gives_labels() || !is_picture(format)) return job;
  if (format == Format::jpeg)
    throw InvalidArgument("JPEG would change the numbers of labels; write a TIFF or a PNG");
  // Labels take the widest type of a format that has no 32 bits.
  RunOptions narrower = run;
  narrower.type =
      run.type.value_or(format == Format::png || format == Format::ppm ? SampleType::u16 : SampleType::u8);
  return job_for(narrower);
}

/// For a run that is made for its tables alone.
class NoSink final : public RowSink {
 public:
  void begin(const Shape&) override {}
  void write(ConstView) override {}
};

/// Passes over the whole of a modest image are faster in memory.
Route route_of(const RunWithMetadata& job, const Shape& in) {
  constexpr std::size_t most_held_bytes = std::size_t{32} << 20;
  return job.needs_whole_image() && with_type(in, real_for(in.type)).bytes() <= most_held_bytes
             ? Route::memory
             : Route::rows;
}

}  // namespace
}  // namespace detail

ImageInfo info_of_result(const Pipeline& pipeline, const ImageInfo& in, const FileOptions& options,
                         const RunOptions& run) {
  const auto job =
      detail::file_job(pipeline, in, options.writing.format.value_or(Format::tiff), options, run);
  return {"", job.output_shape(), job.output_metadata(), true};
}

Explanation explain_file(const Context& context, const Pipeline& pipeline, const ImageInfo& in,
                         const FileOptions& options, const RunOptions& run) {
  const auto job =
      detail::file_job(pipeline, in, options.writing.format.value_or(Format::tiff), options, run);
  return job.explain(context, in.shape, detail::route_of(job, in.shape));
}

void filter_file(const Context& context, const Pipeline& pipeline, ImageReader& in,
                 const std::filesystem::path& out, const FileOptions& options, const RunOptions& run) {
  using namespace detail;
  if (out.empty() && run.tables == nullptr) throw InvalidArgument("the output has no name");
  const Shape shape = in.shape();
  const Format format = out.empty()              ? Format::tiff
                        : options.writing.format ? *options.writing.format
                                                 : format_of(out);
  const RunWithMetadata job = file_job(pipeline, in.info(), format, options, run);
  Metadata metadata = job.output_metadata();
  // A value that the caller has named is no news, and no loss in a format without a tag for it.
  if (format != Format::tiff && (options.out_nodata || metadata.nodata == options.nodata))
    metadata.nodata.reset();
  require_writable(format, job.output_shape(), metadata);

  std::optional<ImageWriter> writer;
  if (!out.empty()) writer.emplace(out, options.writing, metadata);
  NoSink nowhere;
  WatchedSource source(in, options.see_input);
  WatchedSink sink(writer ? static_cast<RowSink&>(*writer) : nowhere, options.see_output);
  if (route_of(job, shape) == Route::memory) {
    Image whole(shape);
    source.read(whole);
    whole = job.run(context, whole);
    sink.begin(whole.shape());
    sink.write(whole);
  } else {
    job.run(context, source, sink);
  }
  if (options.before_finishing) options.before_finishing();
  if (writer) writer->finish();
}

}  // namespace clfilter
