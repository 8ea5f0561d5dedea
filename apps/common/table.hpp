#pragma once

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

namespace clfilter::apps {

/// Joins anything that can be printed.
template <class... Parts>
std::string words(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

inline std::string joined(const std::vector<std::string>& items, const char* between,
                          const char* before_last = nullptr) {
  std::string text;
  for (std::size_t k = 0; k < items.size(); ++k)
    text.append(k == 0                                            ? ""
                : k + 1 == items.size() && before_last != nullptr ? before_last
                                                                  : between)
        .append(items[k]);
  return text;
}

/// As in "a, b or c".
inline std::string listed(const std::vector<std::string>& items) { return joined(items, ", ", " or "); }

inline std::string fixed(double value, int decimals) {
  return words(std::fixed, std::setprecision(decimals), value);
}

using Table = std::vector<std::vector<std::string>>;

/// In aligned columns.
inline std::string to_text(const Table& table) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], row[k].size());
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t k = 0; k < row.size(); ++k)
      text.append(row[k]).append(widths[k] + 2 - row[k].size(), ' ');
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace clfilter::apps
