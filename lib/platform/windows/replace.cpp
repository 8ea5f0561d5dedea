// Puts a new file in the place of an old one.

#include <clfilter/files.hpp>

#include <vector>

#include "platform/descriptor.hpp"
#include "platform/windows/api.hpp"

namespace clfilter::detail {
namespace {

/// With links followed, and in the letter case that it has on the disk. Empty after a failure.
std::wstring final_name_of(HANDLE file) {
  std::wstring name(32768, L'\0');
  name.resize(GetFinalPathNameByHandleW(file, name.data(), static_cast<DWORD>(name.size()), 0));
  return name;
}

/// True too where `old` has no access control list, or does not exist.
bool copy_permissions(const wchar_t* old, const wchar_t* fresh) {
  DWORD size = 0;
  GetFileSecurityW(old, DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<std::byte> permissions(size);
  return size == 0 || (GetFileSecurityW(old, DACL_SECURITY_INFORMATION, permissions.data(), size, &size) &&
                       SetFileSecurityW(fresh, DACL_SECURITY_INFORMATION, permissions.data()));
}

}  // namespace

std::optional<std::string> put_in_place(OpenFile& file, std::size_t /*size*/,
                                        const std::filesystem::path& target, bool flushes) {
  if (flushes && !succeeded(FlushFileBuffers(handle_of(file)))) return std::nullopt;
  FILE_DISPOSITION_INFO kept{FALSE};
  if (!succeeded(SetFileInformationByHandle(handle_of(file), FileDispositionInfo, &kept, sizeof kept)))
    return std::nullopt;
  const std::wstring temporary = final_name_of(handle_of(file));
  file.close();
  const bool has_permissions = copy_permissions(target.c_str(), temporary.c_str());
  if (MoveFileExW(temporary.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING))
    return has_permissions ? "" : "permissions";

  // A file that is open, as OUT is when it is IN too, cannot be replaced, but can be moved aside.
  const std::wstring aside = temporary + L"-old";
  const bool is_aside = succeeded(MoveFileExW(target.c_str(), aside.c_str(), 0));
  if (is_aside && succeeded(MoveFileExW(temporary.c_str(), target.c_str(), 0))) {
    DeleteFileW(aside.c_str());
    return has_permissions ? "" : "permissions";
  }
  if (is_aside) MoveFileExW(aside.c_str(), target.c_str(), 0);
  DeleteFileW(temporary.c_str());
  return std::nullopt;
}

}  // namespace clfilter::detail

std::filesystem::path clfilter::file_behind(const std::filesystem::path& path) {
  using namespace detail;
  const std::filesystem::path whole = std::filesystem::absolute(path).lexically_normal();
  const detail::OpenFile file(is_stream(whole) ? -1 : open_to_read(whole));
  const std::wstring name = file >= 0 ? final_name_of(handle_of(file)) : L"";
  // It comes as \\?\C:\... or \\?\UNC\server\...
  if (name.starts_with(LR"(\\?\UNC\)")) return L"\\" + name.substr(7);
  return name.empty() ? whole : std::filesystem::path(name.substr(4));
}
