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
  const Window size = kernel.size();
  const Anchor anchor = kernel.anchor();
  std::cout << "# size " << size.width << "x" << size.height << (size.depth > 1 ? words("x", size.depth) : "")
            << ", anchor " << anchor.x << "," << anchor.y << (anchor.z ? words(",", *anchor.z) : "")
            << ", sum " << std::setprecision(10) << kernel.sum() << ", "
            << (kernel.separable() ? "separable" : "not separable") << "\n"
            << to_string(kernel);
  if (const Window deep = kernel.for_volumes().size(); deep != size)
    std::cout << "# these are its weights on a flat image; in a volume it has " << deep.width << "x"
              << deep.height << "x" << deep.depth << "\n";
  return 0;
}

}  // namespace clfilter::apps
