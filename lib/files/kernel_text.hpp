// Weights from text. docs/kernel-files.md gives the rules. Faults are thrown as TextFault.
#pragma once

#include <optional>

#include "files/kernel_tokens.hpp"

namespace clfilter::detail {

enum class TextOrigin { argument, file, libvips_file };

Kernel read_kernel_text(std::string_view text, TextOrigin origin);

/// If the text is ImageMagick's listing of a kernel: the same as "WxH+X+Y:" and the weights, line for line.
std::optional<std::string> restate_magick_listing(std::string_view text);

/// The weights in brackets, if the text has any: a literal of NumPy, MATLAB, JSON or C.
std::optional<Kernel> read_literal(Tokens tokens);

}  // namespace clfilter::detail
