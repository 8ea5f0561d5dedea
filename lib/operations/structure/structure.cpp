// The steps that filter nothing themselves: those that name a result and go back to one, and the two that
// stand at the ends of a pipeline with missing samples.

#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

Descriptor describe_naming(const char* name, Descriptor::Role role) {
  return {.operation = {.name = name,
                        .option = "",
                        .summary = "",
                        .argument = Parameter{"name", Kind::name, "NAME", ""}},
          .plan = nullptr,
          .role = role};
}

void plan_marking(GraphBuilder& builder, const Settings& settings) {
  builder.missing = {optional_setting<double>(settings, "nodata").value_or(NAN),
                     setting<bool>(settings, "fill")};
  const SampleType type = builder.shape().type;
  if (settings.contains("nodata") && std::isnan(marker_in(type, builder.missing->value)))
    builder.warn(cat("no sample of ", to_string(type), " can be ", builder.missing->value,
                     ", so that value marks none as missing"));
  builder.go_on_from(marked(builder, 0));
  if (settings.contains("mask")) {
    const ImageNumber mask = builder.image("mask");
    if (!has_same_size(builder.shape_of(mask), builder.shape()))
      throw InvalidArgument(cat("the mask is ", to_string(builder.shape_of(mask)), ", but the image ",
                                to_string(builder.pipeline_input())));
    add_formulas(builder, "find missing", {{.kind = Formula::Kind::mark_where, .reads_second = true}}, mask,
                 builder.real());
  } else if (builder.current() != 0) {
    builder.missing->marking = builder.current();
  }
}

void plan_writing(GraphBuilder& builder, const Settings&) {
  const double value = builder.missing->value;
  const SampleType in = builder.pipeline_input().type;
  const SampleType out = builder.output_type();
  const SampleType type = builder.result_type(builder.real());
  const bool is_held = !is_integer(out) && std::isnan(value);
  if (!is_held && std::isnan(marker_in(out, value * builder.output_gain())) &&
      (!is_integer(in) || !std::isnan(marker_in(in, value)))) {
    const double written = visit_type(out, [&]<class Sample>(Sample) {
      return static_cast<double>(to_sample<Sample>(value * builder.output_gain()));
    });
    builder.warn(cat(to_string(out), " cannot hold ", value, ", so any missing samples become ", written));
  }
  if (!std::isnan(value))
    return add_formulas(builder, "write missing", {{Formula::Kind::replace_missing, value}}, {}, type);
  // The step before this one is then the last to work, and can round its own results.
  if (type != builder.real()) builder.try_join({}, {}, type);
}

}  // namespace

Descriptor describe_keep_as() { return describe_naming("keep_as", Descriptor::Role::names); }
Descriptor describe_take() { return describe_naming("take", Descriptor::Role::takes); }

Descriptor describe_nodata() {
  return {.operation = {.name = "nodata",
                        .option = "",
                        .summary = "",
                        .options = {{"nodata", Kind::number, "V", "", "", {.allows_infinity = true}},
                                    {"mask", Kind::image, "", ""},
                                    {"fill", Kind::flag, "", ""}}},
          .plan = plan_marking,
          .role = Descriptor::Role::marks_missing};
}

Descriptor describe_write_missing() {
  return {{.name = "write_missing", .option = "", .summary = ""}, plan_writing};
}

}  // namespace clfilter::detail
