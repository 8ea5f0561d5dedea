// A backend that hands all on to another, and writes it down as cl/bundle/replay.c reads it.
#pragma once

#include <map>

#include "backends/backend.hpp"

namespace clfilter::detail {

/// For one thread.
struct Recording {
  /// A buffer's or a program's number in the commands. An address that is used again gets a new one.
  std::size_t give_number(const void* object) { return numbers[object] = count++; }
  /// Gives the file's name.
  std::string add_file(std::string_view stem, std::string_view extension, std::string_view contents);

  std::string commands;
  std::map<std::string, std::string> files;
  std::map<const void*, std::size_t> numbers;
  std::size_t count = 0;
};

std::unique_ptr<Backend> recording_backend(std::unique_ptr<Backend> inner,
                                           std::shared_ptr<Recording> recording);

}  // namespace clfilter::detail
