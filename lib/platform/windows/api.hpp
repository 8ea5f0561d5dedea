// Windows' own interface, for this folder alone.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <windows.h>

#include <cerrno>
#include <system_error>

namespace clfilter::detail {

inline HANDLE handle_of(int file) { return reinterpret_cast<HANDLE>(_get_osfhandle(file)); }

/// Gives whether a call of Windows has succeeded, and otherwise leaves the cause in errno.
inline bool succeeded(bool result) {
  if (result) return true;
  const DWORD cause = GetLastError();
  const std::error_condition known = std::system_category().default_error_condition(static_cast<int>(cause));
  errno = cause == ERROR_SHARING_VIOLATION              ? EBUSY
          : cause == ERROR_PATH_NOT_FOUND               ? ENOENT
          : cause == ERROR_DISK_FULL                    ? ENOSPC
          : known.category() == std::generic_category() ? known.value()
                                                        : EIO;
  return false;
}

}  // namespace clfilter::detail
