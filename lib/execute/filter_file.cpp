#include <clfilter/filter_file.hpp>

#include "execute/run_with_metadata.hpp"
#include "execute/strips.hpp"

namespace clfilter {

void filter_file(const Context& context, const Pipeline& pipeline, ImageReader& in,
                 const std::filesystem::path& out, const FileOptions& options, const RunOptions& run) {
  using namespace detail;
  const Shape shape = in.shape();
  const Format format = options.writing.format ? *options.writing.format : format_of(out);
  const Metadata& given = in.info().metadata;
  const RunWithMetadata job(pipeline, shape, options.strip ? given.stripped() : given, options,
                            format == Format::tiff, run);
  Metadata metadata = job.output_metadata();
  // A value that the caller has named is no news, and no loss in a format without a tag for it.
  if (format != Format::tiff && (options.out_nodata || metadata.nodata == options.nodata))
    metadata.nodata.reset();
  require_writable(format, job.output_shape(), metadata);

  ImageWriter writer(out, options.writing, metadata);
  WatchedSource source(in, options.see_input);
  WatchedSink sink(writer, options.see_output);
  // Passes over the whole of a modest image are faster in memory.
  constexpr std::size_t most_held_bytes = std::size_t{32} << 20;
  if (job.needs_whole_image() && with_type(shape, real_for(shape.type)).bytes() <= most_held_bytes) {
    Image whole(shape);
    source.read(whole);
    whole = job.run(context, whole);
    sink.begin(whole.shape());
    sink.write(whole);
  } else {
    job.run(context, source, sink);
  }
  if (options.before_finishing) options.before_finishing();
  writer.finish();
}

}  // namespace clfilter
