#include <iostream>

#include "command/commands.hpp"

namespace clfilter::apps {

int kernel_command(Words line) {
  // Weights may begin with a minus, and so they do not go through the parser of options.
  if (line.size() != 1 || line[0] == "--help" || line[0] == "-h") {
    const Syntax syntax{
        "Prints weights as they are understood, in a form that reads back the same.\n\nUsage: clfilter "
        "kernel K",
        {}};
    if (!Arguments::parse(syntax, line)) return 0;
    throw UsageError("give one kernel: a file, a preset, or weights in quotes");
  }
  const Kernel kernel = load_kernel(line[0]);
  std::cout << "# size " << kernel.size().width << "x" << kernel.size().height << ", anchor "
            << kernel.anchor().x << "," << kernel.anchor().y << ", sum " << std::setprecision(10)
            << kernel.sum() << ", " << (kernel.separable() ? "separable" : "not separable") << "\n"
            << to_string(kernel);
  return 0;
}

}  // namespace clfilter::apps
