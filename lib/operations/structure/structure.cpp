// The steps that filter nothing themselves: those that name images and go back to one, and those that say
// which samples are missing and how large a pixel is.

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
                     setting<bool>(settings, "fill"), optional_setting<double>(settings, "out_nodata"),
                     settings.contains("mask")};
  const SampleType type = builder.pipeline_input().type;
  if (settings.contains("nodata") && std::isnan(marker_in(type, builder.missing->value)))
    builder.warn(cat("no sample of ", to_string(type), " can be ", builder.missing->value,
                     ", so that value marks none as missing"));
  builder.go_on_from(marked(builder, 0));
  if (settings.contains("mask")) {
    const ImageNumber mask = builder.image("mask");
    if (!has_same_size(builder.shape_of(mask), builder.shape()))
      throw InvalidArgument(cat("the mask is ", to_string(builder.shape_of(mask)), ", but the image ",
                                to_string(builder.pipeline_input())));
    add_expression(builder, "find missing", choose(second_sample(), not_a_number(), first_sample()), mask,
                   builder.real());
  } else if (builder.current() != 0) {
    builder.missing->marking = builder.current();
  }
}

}  // namespace

Descriptor describe_keep_as() { return describe_naming("keep_as", Descriptor::Role::names); }
Descriptor describe_take() { return describe_naming("take", Descriptor::Role::takes); }

Descriptor describe_load() {
  const auto plan = [](GraphBuilder& builder, const Settings&) {
    builder.meaning = builder.meaning_of("image");
    builder.go_on_from(as_steps_take(builder, "image"));
  };
  return {.operation = {.name = "load",
                        .option = "",
                        .summary = "",
                        .effect = {Levels::picks},
                        .argument = Parameter{"name", Kind::name, "NAME", ""},
                        .options = {{"image", Kind::image, "", ""}}},
          .plan = plan,
          .check =
              [](const Settings& settings) {
                if (!settings.contains("image") || !setting<Operand>(settings, "image").name().empty())
                  throw InvalidArgument("load needs an image, as in NAME=FILE");
              },
          .role = Descriptor::Role::loads};
}

Descriptor describe_spacing() {
  return {.operation = {.name = "spacing",
                        .option = "",
                        .summary = "",
                        .argument = Parameter{"sizes", Kind::expression, "SIZES", ""}},
          .plan = nullptr,
          .check =
              [](const Settings& settings) {
                if (const auto& sizes = setting<std::string>(settings, "sizes"); sizes != "auto")
                  Spacing::parse(sizes);
              },
          .role = Descriptor::Role::sets_spacing};
}

/// With "input_type" or "output_type", that end of the run is floats, which stand for that type and have NaN
/// for its missing samples.
Descriptor describe_nodata() {
  return {.operation = {.name = "nodata",
                        .option = "",
                        .summary = "",
                        .effect = {Levels::picks},
                        .options = {{"nodata", Kind::number, "V", "", "", {.need_not_be_finite = true}},
                                    {"out_nodata", Kind::number, "V", "", "", {.need_not_be_finite = true}},
                                    {"mask", Kind::image, "", ""},
                                    {"fill", Kind::flag, "", ""},
                                    {"input_type", Kind::name, "", ""},
                                    {"output_type", Kind::name, "", ""}}},
          .plan = plan_marking,
          .role = Descriptor::Role::marks_missing};
}

}  // namespace clfilter::detail
