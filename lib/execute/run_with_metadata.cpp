#include "execute/run_with_metadata.hpp"

#include <clfilter/error.hpp>

#include "context/engine.hpp"
#include "execute/result_metadata.hpp"
#include "execute/strips.hpp"
#include "values/missing.hpp"

namespace clfilter::detail {
namespace {

/// The settings of the pipeline's own step that marks missing samples, with its mask.
Settings marking_settings(const Steps& steps) {
  const Step* marking = marking_in(steps);
  Settings settings = marking != nullptr ? *marking->settings : Settings{};
  if (settings.contains("mask")) settings.insert_or_assign("mask", marking->images[0]);
  return settings;
}

/// Adds what is known of an input's missing samples. The first that has a no-data value lends it to the
/// result.
void note_marks(MissingInResult& missing, const Metadata& metadata, SampleType type) {
  if (!marks_missing(metadata, type)) return;
  const bool has_value = metadata.nodata && metadata.nodata_pixel.empty();
  if (has_value && !missing.usual) missing.usual = metadata.nodata;
  if (has_value || (metadata.mask && metadata.mask->channels > 1)) missing.are_whole_pixels = false;
}

/// Whether a step may bring in pixels from beyond a map, and has not been told what lies there. A 0 would be
/// taken for a height or a class.
bool may_leave_corners(const Steps& steps, const Shape& in, const Metadata& metadata,
                       const FileOptions& options) {
  if (!metadata.georeference || in.alpha || options.ignores_nodata) return false;
  return std::ranges::any_of(steps, [](const auto& step) {
    return step->settings->contains("interpolation") &&
           optional_setting<Border>(*step->settings, "border") == Border(Border::zero);
  });
}

Shape floats_for(const Shape& shape) { return with_type(shape, real_for(shape.type)); }

/// Notes the marks of the steps' own images, and gives whether one of those can hold a missing sample.
bool note_second_images(MissingInResult& missing, const Steps& steps, std::optional<double> nodata) {
  bool may_be_missing = false;
  for (const auto& step : steps) {
    for (const Operand& image : step->images) {
      const SampleType type = image.shape().type;
      may_be_missing = may_be_missing || !is_integer(type) || marks_missing({.nodata = nodata}, type);
      if (image.metadata() != nullptr) note_marks(missing, *image.metadata(), type);
    }
  }
  return may_be_missing;
}

}  // namespace

class RunWithMetadata::MarkingSource final : public RowSource {
 public:
  MarkingSource(RowSource& inner, const Metadata& marks) : inner_(inner), marks_(marks) {}

  Shape shape() const override { return floats_for(inner_.shape()); }
  void read(View floats) override {
    const View rows = buffer_.holding(with_type(floats.shape(), inner_.shape().type));
    inner_.read(rows);
    mark_missing(rows, marks_, std::exchange(done_, done_ + all_rows(rows.shape())), floats);
  }

 private:
  RowSource& inner_;
  const Metadata& marks_;
  StripBuffer buffer_;
  std::size_t done_ = 0;
};

class RunWithMetadata::UnmarkingSink final : public RowSink {
 public:
  UnmarkingSink(RowSink& inner, const RunWithMetadata& run) : inner_(inner), run_(run) {}

  void begin(const Shape&) override { inner_.begin(run_.out_); }
  void write(ConstView floats) override {
    const View rows = buffer_.holding(with_type(floats.shape(), run_.out_.type));
    run_.unmark(floats, std::exchange(done_, done_ + all_rows(rows.shape())), rows);
    inner_.write(rows);
  }

 private:
  RowSink& inner_;
  const RunWithMetadata& run_;
  StripBuffer buffer_;
  std::size_t done_ = 0;
};

RunWithMetadata::RunWithMetadata(const Pipeline& pipeline, const Shape& in, const Metadata& metadata,
                                 const FileOptions& options, bool records_nodata, RunOptions run)
    : pipeline_(pipeline), run_(std::move(run)) {
  Settings marking = marking_settings(Access::steps(pipeline));
  if (options.nodata) marking.insert_or_assign("nodata", *options.nodata);
  if (options.fill) marking.insert_or_assign("fill", true);
  // A value that the caller gives replaces all of the input's own marks.
  in_marks_.nodata = optional_setting<double>(marking, "nodata");
  if (!in_marks_.nodata && !options.ignores_nodata)
    in_marks_ = {.nodata = metadata.nodata,
                 .nodata_pixel = metadata.nodata_pixel,
                 .nodata_of_channels = metadata.nodata_of_channels,
                 .mask = metadata.mask};
  if (in_marks_.nodata && std::isnan(*in_marks_.nodata)) marking.erase("nodata");

  const bool has_empty_corners = may_leave_corners(Access::steps(pipeline), in, metadata, options);
  has_missing_ = marks_missing(in_marks_, in.type) || !marking.empty() || has_empty_corners;
  if (options.fill && !in_marks_.nodata && !marks_missing(in_marks_, in.type) &&
      marking_in(Access::steps(pipeline)) == nullptr)
    throw InvalidArgument(Message() << Mention{"fill"} << " needs to know which samples are missing; give "
                                    << Mention{"nodata"});
  MissingInResult missing{
      options.out_nodata ? options.out_nodata : optional_setting<double>(marking, "out_nodata"),
      marking.contains("nodata") ? in_marks_.nodata : std::nullopt,
      !marking.contains("mask") && (is_integer(in.type) || marks_missing(in_marks_, in.type)),
      records_nodata};
  if (missing.chosen && !has_missing_ && !in_marks_.nodata)
    throw InvalidArgument(Message() << Mention{"out_nodata"}
                                    << " needs to know which samples are missing; give "
                                    << Mention{"nodata"});
  note_marks(missing, in_marks_, in.type);
  bool may_be_missing = !is_integer(in.type) || marks_missing(in_marks_, in.type) || marking.contains("mask");
  if (note_second_images(missing, Access::steps(pipeline), optional_setting<double>(marking, "nodata")))
    may_be_missing = true;
  missing.are_whole_pixels = missing.are_whole_pixels || in.channels == 1;

  const SampleType out = run_.type.value_or(pipeline.output_type(in.type));
  run_.type = out;
  has_missing_ = has_missing_ && (may_be_missing || has_empty_corners);
  if (has_missing_) {
    marking.insert_or_assign("out_nodata", double{NAN});
    marking.insert_or_assign("input_type", to_string(in.type));
    marking.insert_or_assign("output_type", to_string(is_integer(out) ? out : real_for(out)));
    run_.type = real_for(out);
  }
  if (!marking.empty()) pipeline_.apply("nodata", marking);
  Access::input_meaning(pipeline_) = std::make_shared<Meaning>(Meaning::of(in.type, &metadata));

  const Plan plan = pipeline_.plan(has_missing_ ? floats_for(in) : in, run_.type);
  const Graph& graph = *Access::graph(plan);
  if (!run_.any_grid) require_one_grid(metadata, Access::steps(pipeline_), graph);
  needs_whole_image_ = plan.needs_whole_image();
  gives_labels_ = graph.meaning.are_labels;
  out_ = with_type(plan.output_shape(), out);
  out_metadata_ = metadata_of_result(metadata, Access::steps(pipeline_), graph, in, out_);
  if (!has_missing_) return;
  out_metadata_.nodata = nodata_of_result(missing, graph, out_);
  marker_ = out_metadata_.nodata.value_or(0);
  if (out == SampleType::boolean && out_metadata_.nodata) {
    out_metadata_.nodata.reset();  // The caller has asked for them to be true or false.
  } else if (!out_metadata_.nodata) {
    out_metadata_.mask = out_mask_ =
        std::make_shared<MissingMask>(MissingMask{1, std::vector<bool>(out_.width * out_.height)});
  }
}

void RunWithMetadata::unmark(ConstView floats, std::size_t first_row, View rows) const {
  const Shape row{out_.width, 1, out_.channels, floats.shape().type};
  const std::size_t channels = out_.channels;
  const bool has_classes = out_metadata_.palette && out_metadata_.palette->holds_classes;
  // Nothing lies between two NaNs.
  const auto [below, above] =
      BesideMarker(out_.type, gives_labels_ ? NAN : out_metadata_.nodata.value_or(NAN));
  std::vector<double> values(row.row_samples());
  for (std::size_t y = 0; y < all_rows(rows.shape()); ++y) {
    read_row(ConstView(any_row(floats, y), row), 0, values.data());
    for (std::size_t k = 0; k < values.size(); ++k) {
      double& value = values[k];
      if (std::isnan(value)) {
        value = marker_;
        if (out_mask_) out_mask_->missing[(first_row + y) * out_.width + k / channels] = true;
      } else if (gives_labels_ && value == marker_ && value != 0) {
        throw InvalidArgument(
            Message(cat("the no-data value ", marker_, " is one of the labels; choose another with "))
            << Mention{"out_nodata"});
      } else if (value >= below && value <= above && !(out_.alpha && k % channels == channels - 1)) {
        if (has_classes && value == marker_)
          throw InvalidArgument(
              Message(cat("the no-data value ", marker_, " is one of the classes; choose another with "))
              << Mention{"out_nodata"});
        value = above == INFINITY || value - below < above - value ? below : above;
      }
    }
    write_row(View(any_row(rows, y), with_type(row, out_.type)), 0, values.data());
  }
}

void RunWithMetadata::run(const Context& context, RowSource& source, RowSink& sink) const {
  if (!has_missing_) return pipeline_.run_rows(context, source, sink, run_);
  MarkingSource marked(source, in_marks_);
  UnmarkingSink unmarked(sink, *this);
  pipeline_.run_rows(context, marked, unmarked, run_);
}

Explanation RunWithMetadata::explain(const Context& context, const Shape& in, Route route) const {
  return pipeline_.explain(context, has_missing_ ? floats_for(in) : in, run_, route);
}

Image RunWithMetadata::run(const Context& context, ConstView in) const {
  Image out(out_);
  if (has_missing_) {
    const Image marked = with_missing_as_nan(in, in_marks_);
    const Image floats = pipeline_.run(context, marked.view(), run_);
    unmark(floats, 0, out);
  } else {
    pipeline_.run_into(context, in, out, run_);
  }
  out.metadata() = out_metadata_;
  return out;
}

}  // namespace clfilter::detail
