#include "methods/pointwise/expression.hpp"

#include "methods/common/pointwise.hpp"

namespace clfilter::detail {
namespace {

/// As cl/pointwise/terms.cl says. Nothing of the text comes from a user: the names are our operators', and
/// numbers are arguments.
void add_terms(ProgramSource& source, const Expression& expression) {
#define FUNCTION_OF(name, value) "term_" #name,
  static constexpr std::array functions{EACH_OPERATOR(FUNCTION_OF)};
#undef FUNCTION_OF
  std::vector<Constants::Call> calls;
  int numbers = 0;
  for (const auto& [operation, operands, number, operand_count] : expression.terms()) {
    if (operation == Operator::sample) {
      calls.push_back({"SAMPLE", {operands[0], operands[1]}});
    } else if (operation == Operator::number) {
      calls.push_back({"NUMBER", {numbers++}});
    } else if (operation == Operator::channel) {
      calls.push_back({"CHANNEL", {}});
    } else {
      calls.push_back(
          {functions.at(static_cast<std::size_t>(operation)), {operands.begin(), operands.end()}, true});
    }
  }
  source.constants.set_calls("TERMS", "RESULT", calls).set("NUMBER_COUNT", numbers);
  source.files.insert(source.files.end(), {"common/functions.cl", "pointwise/functions.cl",
                                           "pointwise/operators.cl", "pointwise/terms.cl"});
}

void add_numbers(Arguments& arguments, std::span<const Term> terms) {
  std::vector<double> numbers;
  for (const Term& term : terms) {
    if (term.operation == Operator::number) numbers.push_back(term.number);
  }
  numbers.resize(std::max<std::size_t>(numbers.size(), 1));
  arguments.reals_of("Numbers", numbers);
}

void launch_samplewise(Lowering& lowering, const ExpressionJob& job) {
  const Plane& in = job.inputs[0];
  const Ending ending{job.expression, job.inputs.size() > 1 ? std::optional(job.inputs[1]) : std::nullopt};
  ProgramSource source{"pointwise", {}, {}};
  add_ending_source(source, &ending);
  source.constants.set("CHANNELS", in.shape.channels);
  source.files.push_back("pointwise/pointwise.cl");
  const ScheduledProgram program =
      pointwise_program(lowering, job.real, std::move(source), job.inputs, job.out);
  Arguments arguments = Arguments(job.real).plane(in).plane(job.out);
  add_ending_arguments(arguments, &ending, in);
  lowering.launch(program, Grid::over(job.out, program.schedule, 32), std::move(arguments));
}

/// With a program that takes all inputs that an expression can have.
void launch_with_all_inputs(Lowering& lowering, const ExpressionJob& job, bool is_by_pixels) {
  ProgramSource source{is_by_pixels ? "mix_channels" : "combine_many", {}, {}};
  add_terms(source, job.expression);
  source.files.push_back(is_by_pixels ? "pointwise/channels.cl" : "pointwise/many.cl");
  for (std::size_t k = 0; k <= job.inputs.size(); ++k) {
    const bool is_input = k < job.inputs.size();
    const Shape& shape = (is_input ? job.inputs[k] : job.out).shape;
    const std::string image = is_input ? cat(k) : "OUT";
    source.constants.set("TYPE_" + image, shape.type).set("CHANNELS_" + image, shape.channels);
    source.constants.set("APART_" + image, job.frames_a_pixel(k));
  }
  const ScheduledProgram program = is_by_pixels
                                       ? scalar_program(lowering, job.real, source)
                                       : pointwise_program(lowering, job.real, source, job.inputs, job.out);
  const std::vector<Term> terms = job.expression.terms();
  Arguments arguments = Arguments(job.real).plane(job.out);
  add_numbers(arguments, terms);
  for (std::size_t k = 0; k < most_expression_inputs; ++k)
    arguments.plane(job.inputs[k < job.inputs.size() ? k : 0]);
  const Grid grid = (is_by_pixels ? Grid::over_pixels : Grid::over)(job.out, program.schedule,
                                                                    16.0 * static_cast<double>(terms.size()));
  lowering.launch(program, grid, std::move(arguments));
}

}  // namespace

void add_ending_source(ProgramSource& source, const Ending* ending) {
  if (ending != nullptr) {
    add_terms(source, ending->expression);
  } else {
    source.constants.set("NUMBER_COUNT", 0);
  }
  const bool has_second = ending != nullptr && ending->second;
  source.constants.set("SECOND_TYPE", has_second ? static_cast<int>(ending->second->shape.type) : -1);
  source.files.push_back("pointwise/ending.cl");
}

void add_ending_arguments(Arguments& arguments, const Ending* ending, const Plane& stand_in) {
  arguments.plane(ending != nullptr && ending->second ? *ending->second : stand_in);
  add_numbers(arguments, ending != nullptr ? ending->expression.terms() : std::vector<Term>{});
}

void emit_expression(Lowering& lowering, const ExpressionJob& job) {
  if (job.inputs.size() > most_expression_inputs) throw std::logic_error("an expression has too many inputs");
  if (lowering.is_host())
    return lowering.on_host("expression", [&](Host& host) { expression_on_host(host, job); });
  const bool is_by_pixels = !is_samplewise(job.expression, job.channels);
  if (is_by_pixels || job.inputs.size() > 2) return launch_with_all_inputs(lowering, job, is_by_pixels);
  launch_samplewise(lowering, job);
}

void emit_ending(Lowering& lowering, SampleType real, const Ending& ending, const Plane& in,
                 const Plane& out) {
  std::vector<Plane> inputs{in};
  if (ending.second) inputs.push_back(*ending.second);
  emit_expression(lowering, {ending.expression, real, inputs, out});
}

}  // namespace clfilter::detail
