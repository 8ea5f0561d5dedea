// Runs a pipeline on an image that has metadata.
//
// Files mark missing samples in several ways, and a plan knows only NaN. So where there are any, the plan
// runs from floats to floats, which stand for the input's and the output's types, and the rows are converted
// here.
#pragma once

#include <clfilter/filter_file.hpp>

namespace clfilter::detail {

class RunWithMetadata {
 public:
  /// Of `options` it takes those on missing samples. `records_nodata` says whether the output can tell its
  /// no-data value. It throws if the pipeline does not suit the image.
  RunWithMetadata(const Pipeline& pipeline, const Shape& in, const Metadata& metadata,
                  const FileOptions& options, bool records_nodata, RunOptions run);

  bool gives_labels() const { return gives_labels_; }
  const Shape& output_shape() const { return out_; }
  /// A mask in it is filled in as the rows pass.
  const Metadata& output_metadata() const { return out_metadata_; }
  bool needs_whole_image() const { return needs_whole_image_; }

  void run(const Context& context, RowSource& source, RowSink& sink) const;
  Image run(const Context& context, ConstView in) const;
  Explanation explain(const Context& context, const Shape& in, Route route) const;

 private:
  class MarkingSource;
  class UnmarkingSink;

  /// From the plan's floats to the rows of the output that start at `first_row`.
  void unmark(ConstView floats, std::size_t first_row, View rows) const;

  Pipeline pipeline_;
  Metadata in_marks_;  ///< Only how the input marks missing samples.
  bool has_missing_ = false;
  bool needs_whole_image_ = false;
  bool gives_labels_ = false;
  RunOptions run_;
  Shape out_;
  Metadata out_metadata_;
  double marker_ = 0;  ///< What missing samples get.
  std::shared_ptr<MissingMask> out_mask_;
};

}  // namespace clfilter::detail
