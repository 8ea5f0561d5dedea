#include "command/steps.hpp"

#include "command/terminal.hpp"

namespace clfilter::apps {
namespace {

struct StepKind {
  Option option;
  std::vector<std::string_view> takes;
  /// `own` has the step's options, the defaults first.
  void (*add)(Pipeline& pipeline, const std::string& value, const Arguments& own);
};

Border border_of(const Arguments& own) { return own.get("--border", Border::parse).value_or(Border{}); }

std::optional<Anchor> anchor_of(const Arguments& own) {
  return own.get("--anchor", [](const std::string& text) {
    const auto place = read_numbers<int>(text, 2);
    return Anchor{place[0], place[1]};
  });
}

std::optional<double> number_of(const Arguments& own, std::string_view name) {
  return own.get(name, read_number<double>);
}

void add_kernel(Pipeline& pipeline, const std::string& value, const Arguments& own) {
  pipeline.correlate(load_kernel(value),
                     {.border = border_of(own),
                      .anchor = anchor_of(own),
                      .flip = own.has("--flip"),
                      .normalize = own.has("--normalize"),
                      .scale = number_of(own, "--scale").value_or(1),
                      .offset = number_of(own, "--offset").value_or(0),
                      .alpha = own.get("--alpha", parse_alpha).value_or(Alpha::automatic)});
}

void add_stencil(Pipeline& pipeline, const std::string& value, const Arguments& own) {
  pipeline.stencil(load_kernel(value), {.steps = own.get("--steps", read_number<std::int64_t>).value_or(1),
                                        .border = border_of(own),
                                        .anchor = anchor_of(own),
                                        .normalize = own.has("--normalize")});
}

void add_srad(Pipeline& pipeline, const std::string& value, const Arguments& own) {
  const auto read_rect = [](const std::string& text) {
    const auto sides = read_numbers<std::size_t>(text, 4);
    return Rect{sides[0], sides[1], sides[2], sides[3]};
  };
  pipeline.srad(read_number<std::int64_t>(value),
                {.lambda = number_of(own, "--lambda").value_or(SradOptions{}.lambda),
                 .roi = own.get("--roi", read_rect),
                 .q0 = number_of(own, "--q0"),
                 .decay = number_of(own, "--decay").value_or(0),
                 .domain = own.get("--domain", parse_domain).value_or(Domain::automatic)});
}

template <Pipeline& (Pipeline::*operation)(Window, const RankOptions&)>
void add_rank(Pipeline& pipeline, const std::string& value, const Arguments& own) {
  (pipeline.*operation)(parse_window(value), {border_of(own), anchor_of(own)});
}

void add_sum(Pipeline& pipeline, const std::string& value, const Arguments& own) {
  const auto weights =
      own.get("--weights", [](const std::string& text) { return read_numbers<double>(text, 2); });
  pipeline.add(read_input(value), weights ? AddOptions{(*weights)[0], (*weights)[1]} : AddOptions{});
}

void add_product(Pipeline& pipeline, const std::string& value, const Arguments&) {
  pipeline.matmul(read_input(value));
}

const std::vector<StepKind>& step_kinds() {
  static const std::vector<StepKind> kinds{
      {{"--kernel", "K", "Weighted sum of each window"},
       {"--border", "--anchor", "--flip", "--normalize", "--scale", "--offset", "--alpha"},
       add_kernel},
      {{"--stencil", "K", "The same sum, applied --steps times"},
       {"--steps", "--border", "--anchor", "--normalize"},
       add_stencil},
      {{"--srad", "N", "N iterations of speckle-reducing anisotropic diffusion"},
       {"--lambda", "--roi", "--q0", "--decay", "--domain"},
       add_srad},
      {{"--median", "N|WxH", "Median of each window"}, {"--border", "--anchor"}, add_rank<&Pipeline::median>},
      {{"--erode", "N|WxH", "Minimum of each window"}, {"--border", "--anchor"}, add_rank<&Pipeline::erode>},
      {{"--dilate", "N|WxH", "Maximum of each window"},
       {"--border", "--anchor"},
       add_rank<&Pipeline::dilate>},
      {{"--add", "FILE", "A x image + B x FILE, of the same shape"}, {"--weights"}, add_sum},
      {{"--matmul", "FILE", "Matrix product of two one-channel float arrays"}, {}, add_product}};
  return kinds;
}

const StepKind* kind_named(std::string_view name) {
  const auto found =
      std::ranges::find_if(step_kinds(), [&](const StepKind& kind) { return kind.option.name == name; });
  return found != step_kinds().end() ? &*found : nullptr;
}

bool takes(const StepKind& kind, std::string_view option) {
  return std::ranges::count(kind.takes, option) != 0;
}

/// Empty for an option of the whole run.
std::string steps_that_take(std::string_view option) {
  std::string names;
  for (const StepKind& kind : step_kinds()) {
    if (takes(kind, option)) names += words(names.empty() ? "" : " or ", kind.option.name);
  }
  return names;
}

struct GivenStep {
  const StepKind* kind;
  std::string value;
  Arguments own;
};

std::vector<GivenStep> group_by_step(const Arguments& arguments) {
  Arguments defaults;
  std::vector<GivenStep> steps;
  for (const Given& given : arguments.options) {
    if (const StepKind* kind = kind_named(given.name)) {
      steps.push_back({kind, given.value, defaults});
    } else if (const std::string owners = steps_that_take(given.name); !owners.empty()) {
      if (!steps.empty() && !takes(*steps.back().kind, given.name)) {
        throw UsageError(words(given.name, " follows ", steps.back().kind->option.name,
                               ", which does not take it; put it after ", owners));
      }
      (steps.empty() ? defaults : steps.back().own).options.push_back(given);
    }
  }
  for (const Given& given : defaults.options) {
    if (std::ranges::none_of(steps, [&](const GivenStep& step) { return takes(*step.kind, given.name); })) {
      throw UsageError(words("no step takes ", given.name, "; it goes with ", steps_that_take(given.name)));
    }
  }
  return steps;
}

}  // namespace

std::vector<Option> step_options() {
  std::vector<Option> options;
  for (const StepKind& kind : step_kinds())
    options.push_back(
        {kind.option.name, kind.option.value, kind.option.help, "Steps, which run in the order given"});
  for (Option option : std::vector<Option>{
           {"--border", "MODE",
            "clamp (default), symmetric, reflect101, wrap, zero, constant:V, valid or keep"},
           {"--anchor", "X,Y", "The place in the window that lies on the output pixel (default: the middle)"},
           {"--flip", "", "Turn the weights by 180 degrees: true convolution"},
           {"--normalize", "", "Divide the weights by their sum, unless that is 0"},
           {"--scale", "S", "Multiply the sum by S"},
           {"--offset", "B", "Then add B"},
           {"--alpha", "MODE", "auto (default), premultiply, keep or separate"},
           {"--steps", "N", "How often a stencil is applied (default 1)"},
           {"--lambda", "L", "SRAD's time step, in (0, 1] (default 0.5)"},
           {"--roi", "X,Y,W,H", "Where SRAD measures speckle (default: the whole image)"},
           {"--q0", "Q", "SRAD's speckle scale, in place of measuring it"},
           {"--decay", "R", "Iteration t uses q0 exp(-R t) (default 0)"},
           {"--domain", "D", "exp (default for integers) or linear (default for floats)"},
           {"--weights", "A,B", "The weights of --add (default 1,1)"}}) {
    option.group = "Options of the step before them, or of all steps if they come first";
    options.push_back(option);
  }
  return options;
}

bool has_steps(const Arguments& arguments) {
  return std::ranges::any_of(arguments.options,
                             [](const Given& given) { return kind_named(given.name) != nullptr; });
}

Pipeline read_steps(const Arguments& arguments) {
  Pipeline pipeline;
  for (const GivenStep& step : group_by_step(arguments)) {
    try {
      step.kind->add(pipeline, step.value, step.own);
    } catch (const InvalidArgument& error) {
      throw UsageError(words(step.kind->option.name, ": ", error.what()));
    } catch (const UsageError& error) {
      throw UsageError(words(step.kind->option.name, error.what()[0] == '-' ? " " : ": ", error.what()));
    }
  }
  return pipeline;
}

Image read_input(const std::string& name) { return read_image(path_of_input(name), {.warn = warn}); }

std::string path_of_input(const std::string& name) { return name == "-" ? "/dev/stdin" : name; }

}  // namespace clfilter::apps
