// Kernel text as a spreadsheet's cells. It finds the faults that would otherwise pass for a title, a comment
// or other numbers, and throws them as TextFault.
#pragma once

#include "files/kernel_tokens.hpp"

namespace clfilter::detail {

/// Whether the '#' or '%' that `text` starts with, after the plain text `earlier`, belongs to a cell, as in
/// #DIV/0! or 25%, and starts no comment.
bool is_inside_a_cell(std::string_view earlier, std::string_view text);

/// Refuses a `line` that is laid out like the row of weights `row`, with a cell that is no number, and a
/// header that has no name for the first column.
void refuse_a_bad_row(Tokens line, Tokens row);

/// Refuses cells such as 1.062,5, whose marks may group digits or may split cells.
void refuse_grouped_digits(Tokens tokens);

/// Refuses a cell in quotes such as "1,062", unless another shows that commas are decimal ones.
void refuse_quoted_groups(std::string_view plain);

}  // namespace clfilter::detail
