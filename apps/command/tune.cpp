#include <iostream>

#include "command/commands.hpp"
#include "command/terminal.hpp"
#include "common/devices.hpp"

namespace clfilter::apps {

int tune_command(Words line) {
  const auto arguments = Arguments::parse(
      {"Finds a device's fastest schedules, and saves them for later runs. No result changes.\n\nUsage: "
       "clfilter tune [OPTIONS]",
       {device_option(),
        {"--seconds", "S", "Start no new trial after this long (default 120)"},
        {"--only", "WORK", "Only this class of work, as --time names it"}}},
      line);
  if (!arguments) return 0;
  arguments->require_no_files();
  const double seconds = arguments->get("--seconds", read_number<double>).value_or(TuneOptions{}.seconds);
  if (!(seconds > 0)) throw UsageError(words("--seconds must be above 0, not ", seconds));
  const Context context = open_alone({.device = arguments->text("--device"), .warn = warn});

  Table table{{"work", "built in", "ms", "best", "ms", "gain"}};
  {
    ProgressBar bar("tuning");
    for (const Tuned& tuned : tune(context, {seconds, [&](double done) { return bar.show(done), true; },
                                             arguments->text("--only")})) {
      table.push_back({tuned.task, tuned.built_in, fixed(tuned.built_in_seconds * 1e3, 3), tuned.best,
                       fixed(tuned.best_seconds * 1e3, 3),
                       fixed(tuned.built_in_seconds / tuned.best_seconds, 2) + " x"});
    }
  }
  std::cout << context.device().id << "  " << context.device().name << "\n" << to_text(table);
  return 0;
}

}  // namespace clfilter::apps
