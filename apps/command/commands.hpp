// The forms of the command. Each gives the exit status, or throws.
#pragma once

#include <clfilter/clfilter.hpp>

#include "common/syntax.hpp"
#include "common/table.hpp"

namespace clfilter::apps {

using Words = std::span<const std::string>;

int filter_command(Words line);
int devices_command(Words line);
int info_command(Words line);
int kernel_command(Words line);
int check_command(Words line);
int tune_command(Words line);

}  // namespace clfilter::apps
