// A pipeline from file to file, in memory that follows the image's width.
#pragma once

#include <clfilter/file_rows.hpp>
#include <clfilter/pipeline.hpp>

namespace clfilter {

struct FileOptions {
  WriteOptions writing{};
  bool strip = false;              ///< As Metadata::stripped().
  std::optional<double> nodata{};  ///< In place of the input's own.
  bool ignores_nodata = false;     ///< No sample is missing, whatever the input says.
  bool fill = false;               ///< As in MissingSamples.
  /// Are called with the rows of the input and of the output as they pass, on the calling thread.
  std::function<void(ConstView)> see_input{}, see_output{};
  /// Is called when all is computed, before the output takes its name.
  std::function<void()> before_finishing{};
  std::optional<double> out_nodata{};  ///< As MissingSamples::out_value.
};

/// The output gets what stays true of the input's metadata, and may be the input's own file. After a failure
/// it is as it was. With an empty `out`, the run gives only its RunOptions::tables.
void filter_file(const Context& context, const Pipeline& pipeline, ImageReader& in,
                 const std::filesystem::path& out, const FileOptions& options = {},
                 const RunOptions& run = {});

/// The shape and the metadata that filter_file() would write. It throws as that would for an input that does
/// not suit.
ImageInfo info_of_result(const Pipeline& pipeline, const ImageInfo& in, const FileOptions& options = {},
                         const RunOptions& run = {});

/// How filter_file() would run on such an input. `options.writing.format` is OUT's, by default TIFF.
Explanation explain_file(const Context& context, const Pipeline& pipeline, const ImageInfo& in,
                         const FileOptions& options = {}, const RunOptions& run = {});

inline void filter_file(const Context& context, const Pipeline& pipeline, const std::filesystem::path& in,
                        const std::filesystem::path& out, const FileOptions& options = {},
                        const RunOptions& run = {}) {
  ImageReader reader(in, {.warn = options.writing.warn});
  filter_file(context, pipeline, reader, out, options, run);
}

}  // namespace clfilter
