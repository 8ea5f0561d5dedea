// Whole files in and out.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace clfilter::detail {

using Bytes = std::span<const std::byte>;
using Warn = std::function<void(const std::string&)>;

/// Refuses a file of more than `limit` bytes before it reads it. A pipe is read up to the limit.
std::string read_file(const std::filesystem::path& path, std::size_t limit);
/// Likewise, with a limit that depends on the file's first bytes.
std::string read_file(const std::filesystem::path& path,
                      const std::function<std::size_t(std::string_view)>& limit_of);

/// Writes `parts` beside the file and renames them onto it, so that it is always whole, old or new.
/// A link is followed, and a pipe or a device is written directly. An existing file's owner, group,
/// permissions and extended attributes are kept, and `warn` is told of those that the system does not let
/// this user keep.
void replace_file(const std::filesystem::path& path, std::initializer_list<Bytes> parts,
                  const Warn& warn = {});

}  // namespace clfilter::detail
