// The descriptor of a user's own filter.

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/pointwise/filters.hpp"
#include "operations/program/window_program.hpp"

namespace clfilter::detail {
namespace {

std::size_t count_further_images(const Settings& settings) {
  return settings.contains("with") ? operands_in(settings.at("with")).size() : 0;
}

NamedNumbers parameters_in(const Settings& settings) {
  const auto& filter = setting<UserFilter>(settings, "file");
  NamedNumbers all = filter.parameters();
  for (const auto& [name, value] : optional_setting<NamedNumbers>(settings, "set").value_or(NamedNumbers{})) {
    if (!all.contains(name)) {
      std::vector<std::string> known;
      for (const auto& each : all) known.push_back(each.first);
      throw InvalidArgument(cat(filter.name(), " has no parameter ", in_quotes(name),
                                known.empty() ? ", nor any other" : cat("; use ", one_of(known))));
    }
    all[name] = require_finite(value, cat("the parameter ", name));
  }
  return all;
}

void check_program(const Settings& settings) {
  parameters_in(settings);
  const auto& filter = setting<UserFilter>(settings, "file");
  const std::size_t given = count_further_images(settings);
  if (std::cmp_not_equal(given + 1, filter.inputs()))
    throw InvalidArgument(
        Message(cat(filter.name(), " reads ", filter.inputs() - 1,
                    " beside the filtered image ('#pragma clfilter inputs ", filter.inputs(), "'), but "))
        << Mention{"with"} << cat(" gives ", given));
  if (given > 0 && setting<Border>(settings, "border").mode() == Border::valid &&
      setting<std::int64_t>(settings, "steps") > 1)
    throw InvalidArgument(
        "under the border 'valid' the image shrinks with each step, and further images would not; use "
        "another border");
}

/// An image with so many colours, and its alpha if that is kept. Further colours repeat its last.
ImageNumber with_colours(GraphBuilder& builder, ImageNumber image, int colours, bool keeps_alpha,
                         SampleType type) {
  const int channels = builder.shape_of(image).channels;
  const int own = channels - (keeps_alpha ? 1 : 0);
  if (own == colours) return image;
  std::vector<Expression> picked;
  picked.reserve(colours + 1);
  for (int c = 0; c < colours; ++c) picked.push_back(Expression::sample(0, std::min(c, own - 1)));
  if (keeps_alpha) picked.push_back(Expression::sample(0, own));
  return beside(builder, image, [&] {
    builder.add(make_pointwise("channels", builder.real(), by_channel(picked),
                               {channels, static_cast<int>(picked.size())}, keeps_alpha),
                type);
  });
}

std::vector<double> lookup_in(const GraphBuilder& builder, const Settings& settings) {
  const auto table = optional_setting<Kernel>(settings, "lookup");
  std::vector<double> numbers = table ? table->weights() : std::vector<double>{};
  for (double& number : numbers)
    number =
        require_finite(number * table->scale() + table->offset(), "a number of the table", builder.real());
  return numbers;
}

void plan_program(GraphBuilder& builder, const Settings& settings) {
  const auto& filter = setting<UserFilter>(settings, "file");
  const Footprint window = optional_setting<Footprint>(settings, "window").value_or(filter.window());
  WindowProgram program{"program", filter, window.for_image(builder.shape()),
                        setting<Border>(settings, "border")};
  for (const auto& [name, value] : parameters_in(settings))
    program.parameters.push_back(require_finite(value, cat("the parameter ", name), builder.real()));
  if (program.parameters.empty()) program.parameters = {0};
  program.keeps_alpha = heeds_alpha(builder, alpha_in(settings));
  program.keeps_missing = builder.missing && !builder.missing->fill;
  std::vector<ImageNumber> further;
  for (std::size_t k = 0; k < count_further_images(settings); ++k)
    further.push_back(second_image(builder, "a program", "with", k));
  for (ImageNumber& image : further) image = program.keeps_alpha ? with_hidden_as(builder, image, 0) : image;
  program.lookup = lookup_in(builder, settings);

  // The filter runs on as many channels as it reads or writes, whichever are more.
  const auto steps = setting<std::int64_t>(settings, "steps");
  const int colours = builder.shape().channels - (program.keeps_alpha ? 1 : 0);
  const int outputs = filter.outputs() != 0 ? filter.outputs() : colours;
  if (outputs != colours && steps != 1)
    throw InvalidArgument(cat(filter.name(), " makes ", outputs, " channels of ", colours,
                              ", and so cannot be applied to its own result"));
  program.unseen_channels = std::max(outputs - colours, 0);
  const auto widened = [&](ImageNumber image) {
    return with_colours(builder, image, std::max(outputs, colours), program.keeps_alpha,
                        builder.shape_of(image).type);
  };
  std::ranges::transform(further, further.begin(), widened);
  builder.go_on_from(widened(builder.current()));
  const SampleType type = builder.result_type(builder.real());
  add_window_program(builder, program, type, steps, further);
  builder.go_on_from(with_colours(builder, builder.current(), outputs, program.keeps_alpha, type));
  if (filter.outputs() == 0) return;
  builder.meaning.has_input_channels = false;
  builder.meaning.channel_names.clear();
}

}  // namespace

Descriptor describe_program() {
  return {{.name = "program",
           .option = "--program",
           .summary = "Run a filter of your own, written in C",
           .effect = {Levels::unknown},
           .argument = Parameter{"file", Kind::program, "FILE",
                                 "The filter's source. It is code, to be trusted like any other"},
           .options = {{"set", Kind::assignments, "NAME=V", "A value for one of the program's parameters"},
                       {"with", Kind::images, "FILE", "A further image for the program to read, or an @NAME"},
                       {"lookup", Kind::weights, "TABLE",
                        "Numbers that the program reads with lookup(), written as weights are"},
                       window_option(),
                       steps_option(),
                       border_option(),
                       alpha_option()},
           .mixes_channels = true},
          plan_program,
          check_program};
}

}  // namespace clfilter::detail
