#include <iostream>

#include "command/commands.hpp"
#include "command/terminal.hpp"
#include "platform/system.hpp"

namespace {

int dispatch(clfilter::apps::Words line) {
  using namespace clfilter::apps;
  const std::string first = line.empty() ? "" : line[0];
  if (first == "devices") return devices_command(line.subspan(1));
  if (first == "info") return info_command(line.subspan(1));
  if (first == "kernel") return kernel_command(line.subspan(1));
  if (first == "check") return check_command(line.subspan(1));
  if (first == "tune") return tune_command(line.subspan(1));
  return filter_command(line);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace clfilter::apps;
  handle_signals();
  prepare_streams();
  prepare_drivers();
  try {
    const int status = dispatch(std::vector<std::string>(argv + 1, argv + argc));
    if (!std::cout.flush())
      throw std::runtime_error("standard output: cannot write; it is closed, or its disk is full");
    return status;
  } catch (const UsageError& error) {
    say(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    say("not enough host memory");
  } catch (const std::exception& error) {
    say(error.what());
  }
  return 1;
}
