#include "methods/pointwise/chain.hpp"

#include "methods/common/pointwise.hpp"

namespace clfilter::detail {

void add_chain_source(ProgramSource& source, const Chain& chain) {
  source.files.insert(source.files.end(),
                      {"common/functions.cl", "pointwise/formulas.cl", "pointwise/chain.cl"});
  std::vector<std::array<int, 4>> rows;
  for (const Formula& each : chain.formulas)
    rows.push_back({static_cast<int>(rows.size()), static_cast<int>(each.kind), each.reads_second ? 1 : 0,
                    static_cast<int>(each.alpha)});
  source.constants.set_rows("FORMULAS", rows).set("FORMULA_COUNT", rows.size());
  source.constants.set("SECOND_TYPE", chain.second ? static_cast<int>(chain.second->shape.type) : -1);
}

void add_chain_arguments(Arguments& arguments, const Chain& chain, const Plane& stand_in) {
  const auto& [formulas, second] = chain;
  std::array<double, 2 * most_formulas> numbers{};
  for (std::size_t k = 0; k < formulas.size(); ++k)
    numbers.at(2 * k) = formulas[k].a, numbers[2 * k + 1] = formulas[k].b;
  arguments.plane(second ? *second : stand_in)
      .reals_of("FormulaNumbers", std::span(numbers).first(2 * std::max<std::size_t>(formulas.size(), 1)));
}

void emit_chain(Lowering& lowering, SampleType real, const Chain& chain, const Plane& in, const Plane& out) {
  if (lowering.is_host())
    return lowering.on_host("formulas", [&](Progress& progress) {
      chain_on_host(progress, real, chain, host_view(in), host_view(out));
    });
  ProgramSource source{"pointwise", {}, {}};
  add_chain_source(source, chain);
  source.constants.set("CHANNELS", in.shape.channels);
  source.files.push_back("pointwise/pointwise.cl");
  const ScheduledProgram program =
      pointwise_program(lowering, real, std::move(source), std::array{in, chain.second.value_or(in)}, out);
  Arguments arguments = Arguments(real).plane(in).plane(out);
  add_chain_arguments(arguments, chain, in);
  lowering.launch(program, Grid::over(out, program.schedule, 32), std::move(arguments));
}

}  // namespace clfilter::detail
