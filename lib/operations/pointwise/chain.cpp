#include "operations/pointwise/chain.hpp"

#include "operations/common/pointwise.hpp"
#include "values/device_code.hpp"

namespace clfilter::detail {
namespace device_code {

#include "values/enter_device_code.hpp"
//
#include "pointwise/formulas.cl"
#include "values/leave_device_code.hpp"

}  // namespace device_code

namespace {

template <class Real>
CLFILTER_INLINE_FMA void apply_to_row(const Formula& formula, std::span<Real> values, const Real* seconds,
                                      std::size_t channels) {
  const auto a = static_cast<Real>(formula.a);
  const auto b = static_cast<Real>(formula.b);
  for (std::size_t x = 0; x < values.size(); ++x) {
    const Real y = formula.reads_second ? seconds[x] : a;
    if (formula.alpha == Formula::AlphaFrom::formula || x % channels != channels - 1) {
      values[x] = device_code::formula(static_cast<int>(formula.kind), values[x], y, a, b);
    } else if (formula.alpha == Formula::AlphaFrom::y) {
      values[x] = y;
    }
  }
}

template <class Real>
void chain_reference(Session& session, const Chain& chain, ConstView in, View out) {
  const std::size_t channels = out.shape().channels;
  std::vector<Real> values(piece_pixels * channels);
  std::vector<Real> seconds(values.size());
  for_each_piece(out.shape(), [&](const Rect& piece, double done) {
    read_row(in.crop(piece), 0, values.data());
    if (chain.second) read_row(host_view(*chain.second).crop(piece), 0, seconds.data());
    for (const Formula& formula : chain.formulas)
      apply_to_row(formula, std::span(values).first(piece.width * channels), seconds.data(), channels);
    write_row(out.crop(piece), 0, values.data());
    session.advance(16.0 * static_cast<double>(piece.width * channels), done);
  });
}

class Pointwise final : public Filter {
 public:
  Pointwise(const char* name, SampleType real, Formulas formulas)
      : Filter({.name = name}), real_(real), formulas_(std::move(formulas)) {}

  void run(const FilterCall& call) const override {
    run_chain(call.session, real_, chain_for(call, formulas_), call.in(), call.out);
  }

  std::shared_ptr<const Filter> followed_by(const Formulas& more) const override {
    return make_pointwise(properties.name, real_, concatenated(formulas_, more));
  }

 private:
  SampleType real_;
  Formulas formulas_;
};

}  // namespace

Constants Chain::constants() const {
  std::vector<std::array<int, 4>> rows;
  for (const Formula& each : formulas)
    rows.push_back({static_cast<int>(rows.size()), static_cast<int>(each.kind), each.reads_second ? 1 : 0,
                    static_cast<int>(each.alpha)});
  Constants all;
  all.set_rows("FORMULAS", rows).set("FORMULA_COUNT", rows.size());
  return all.set("SECOND_TYPE", second ? static_cast<int>(second->shape.type) : -1);
}

void Chain::add_arguments(Arguments& arguments, const Plane& stand_in) const {
  std::array<double, 2 * most_formulas> numbers{};
  for (std::size_t k = 0; k < formulas.size(); ++k)
    numbers.at(2 * k) = formulas[k].a, numbers[2 * k + 1] = formulas[k].b;
  arguments.plane(second ? *second : stand_in)
      .reals_of("FormulaNumbers", std::span(numbers).first(2 * std::max<std::size_t>(formulas.size(), 1)));
}

void run_chain(Session& session, SampleType real, const Chain& chain, const Plane& in, const Plane& out) {
  if (session.on_reference())
    return visit_real(real, [&]<class Real>(Real) {
      chain_reference<Real>(session, chain, host_view(in), host_view(out));
    });
  ProgramSource source{"pointwise",
                       {Chain::files.begin(), Chain::files.end()},
                       chain.constants().set("CHANNELS", in.shape.channels)};
  source.files.push_back("pointwise/pointwise.cl");
  const std::vector<Plane> inputs{in, chain.second.value_or(in)};
  const ScheduledProgram program = choose_pointwise(session, "", real, source, inputs, out);
  Arguments arguments = Arguments(real).plane(in).plane(out);
  chain.add_arguments(arguments, in);
  session.launch(program, Grid::over(out, program.schedule, 32), std::move(arguments));
}

std::shared_ptr<const Filter> make_pointwise(const char* name, SampleType real, const Formulas& formulas) {
  return formulas.size() <= most_formulas ? std::make_shared<Pointwise>(name, real, formulas) : nullptr;
}

}  // namespace clfilter::detail
