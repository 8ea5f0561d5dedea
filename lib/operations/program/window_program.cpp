#include "operations/program/window_program.hpp"

namespace clfilter::detail {
namespace {

class WindowFilter final : public Filter {
 public:
  WindowFilter(const WindowProgram& program, std::size_t inputs)
      : Filter({.name = program.name,
                .halo = program.around().halo(program.footprint.anchor()),
                .scratch =
                    program.is_small() && program.footprint.size().depth == 1 && inputs == 1 ? 0 : 3 * inputs,
                .reported_with = program.reported_with}),
        program_(program) {}

  void run(const FilterCall& call) const override {
    (call.session.on_reference() ? window_program_reference : launch_window_program)(program_, call);
    keep_rim(call.session, program_.real, program_.around(), call.in(), call.out);
  }

 private:
  WindowProgram program_;
};

}  // namespace

void add_window_program(GraphBuilder& builder, WindowProgram program, SampleType type, std::int64_t steps,
                        const std::vector<ImageNumber>& further) {
  require_dense(program.footprint.size());
  builder.require_room_for(program.footprint.size());
  if (steps == 0) return;
  builder.admit(program.border);
  std::vector<ImageNumber> inputs{builder.current()};
  inputs.insert(inputs.end(), further.begin(), further.end());
  // A program reads all its inputs as one type.
  for (ImageNumber& input : inputs)
    input = further.empty() ? input : builder.converted(input, builder.real());
  program.real = builder.real();
  program.whole = builder.shape_of(inputs[0]);
  builder.add(std::make_shared<WindowFilter>(program, inputs.size()), inputs, type, steps);
}

}  // namespace clfilter::detail
