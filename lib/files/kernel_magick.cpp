// What ImageMagick prints under `-define morphology:showKernel=1`:
//
//     Kernel "Sobel" of size 3x3+1+1 with values from -2 to 2
//     Forming a output range from -4 to 4 (Zero-Summing)
//      0:         1         0        -1

#include "files/kernel_text.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {

std::optional<std::string> restate_magick_listing(std::string_view text) {
  constexpr std::string_view size_follows = "\" of size ";
  if (text.find(size_follows) == std::string_view::npos) return std::nullopt;
  std::string restated;
  int number = 0;
  bool begun = false;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const std::size_t size = line.find(size_follows);
    const std::size_t colon = line.find(':');
    if (line.starts_with("Kernel ") && size != std::string_view::npos) {
      if (begun) throw TextFault{number, "a second kernel starts here; give each to a step of its own"};
      begun = true;
      restated += cat(split(line.substr(size + size_follows.size()), ' ')[0], ":");
    } else if (begun && !line.starts_with("Forming ")) {
      restated +=
          to_number<int>(line.substr(0, colon)) && colon < line.size() ? line.substr(colon + 1) : line;
    }
    restated += '\n';
  }
  return begun ? std::optional(restated) : std::nullopt;
}

}  // namespace clfilter::detail
