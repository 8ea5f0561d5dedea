#include "operations/program/window_program.hpp"

#include "methods/common/window.hpp"
#include "methods/program/window_function.hpp"
#include "operations/alpha/hiding.hpp"
#include "operations/common/one_line.hpp"

namespace clfilter::detail {
namespace {

class WindowFilter final : public Filter {
 public:
  /// Devices run `down_column` in its place, if there is one.
  WindowFilter(const WindowProgram& program, std::size_t inputs,
               std::shared_ptr<const Filter> down_column = {})
      : Filter({.name = program.name,
                .halo = program.around().halo(program.footprint.anchor()),
                .scratch =
                    program.is_small() && program.footprint.size().depth == 1 && inputs == 1 ? 0 : 3 * inputs,
                .fixed_bytes = program.lookup.size() * size_of(program.real),
                .reported_with = program.reported_with,
                .is_turned = down_column != nullptr}),
        program_(program),
        down_column_(std::move(down_column)) {}

  void run(const FilterCall& call) const override {
    if (down_column_ && !call.lowering.is_host()) return down_column_->run(call);
    emit_window_function(program_, call);
    keep_rim(call.lowering, program_.real, program_.around(), call.in(), call.out);
  }

 private:
  WindowProgram program_;
  std::shared_ptr<const Filter> down_column_;
};

/// Null unless the image is a long column.
std::shared_ptr<const Filter> down_column(WindowProgram program, std::size_t inputs) {
  if (!is_long_column(program.whole)) return nullptr;
  const std::optional<Footprint> turned =
      footprint_for_line(program.footprint, program.border, program.whole);
  if (!turned) return nullptr;
  program.footprint = *turned;
  program.is_turned = true;
  program.tables = new_table_owner();
  return along_line(std::make_shared<WindowFilter>(program, inputs), program.whole);
}

}  // namespace

void add_window_program(GraphBuilder& builder, WindowProgram program, SampleType type, std::int64_t steps,
                        const std::vector<ImageNumber>& further) {
  require_dense(program.footprint.size());
  builder.require_room_for(program.footprint.size());
  if (steps == 0) return;
  const ImageNumber before = builder.current();
  if (program.keeps_alpha) hide_colours(builder, hidden_colour);
  program.border = builder.admit(program.border);
  std::vector<ImageNumber> inputs{builder.current()};
  inputs.insert(inputs.end(), further.begin(), further.end());
  // A program reads all its inputs as one type.
  for (ImageNumber& input : inputs)
    input = further.empty() ? input : builder.converted(input, builder.real());
  if (std::holds_alternative<BuiltInFunction>(program.function)) program.parameters.resize(4);
  program.real = builder.real();
  program.whole = builder.shape_of(inputs[0]);
  builder.add(std::make_shared<WindowFilter>(program, inputs.size(), down_column(program, inputs.size())),
              inputs, program.keeps_alpha ? builder.real() : type, steps);
  if (program.keeps_alpha)
    restore_hidden(builder, before, moved_by_steps(program.footprint.anchor(), steps), type);
}

}  // namespace clfilter::detail
