#include "methods/common/lists.hpp"

#include "methods/common/pointwise.hpp"

namespace clfilter::detail {

ScheduledProgram program_for_any_image(const Target& target, const ProgramSource& source,
                                       ScheduleRules Profile::*rules, SampleType real) {
  Target for_any_image = target;
  for_any_image.is_flat = false;
  return pixel_program(for_any_image, real, source, rules, {});
}

void launch_for_each(Lowering& lowering, const ProgramSource& source, std::size_t count, double work,
                     Arguments arguments) {
  const ScheduledProgram program = program_for_any_image(lowering, source, &Profile::lists);
  lowering.launch(program,
                  {divide_up(count, program.schedule.group_length()), 1, work * static_cast<double>(count)},
                  std::move(arguments));
}

std::shared_ptr<Buffer> filled_words(Lowering& lowering, std::size_t count, std::uint32_t value) {
  auto words = lowering.allocate(count * sizeof(value));
  launch_for_each(lowering, {"fill_words", {"common/fill.cl"}, {}}, count, 16,
                  Arguments(SampleType::f32).buffer(words).int64(count).value_of("uint", value));
  return words;
}

}  // namespace clfilter::detail
