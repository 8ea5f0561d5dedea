#include <clfilter/clfilter.hpp>

using clfilter::Border;

int main() {  // NOLINT(bugprone-exception-escape)
  clfilter::Context context;
  auto photo = clfilter::read_image("in.png");
  auto soft = clfilter::convolve(context, photo, clfilter::Kernel::gaussian(2.0), {.border = Border::wrap});
  clfilter::write_image("out.png", soft);
}
