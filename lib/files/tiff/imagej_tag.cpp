// One of ImageJ's tags holds entries, one after another, and a second has their sizes. The first entry is a
// header: "IJIJ", and then the kind and the count of each group of entries. Kinds are four letters, stored as
// a number.

#include <bit>
#include <cstring>

#include "files/tiff/imagej.hpp"

namespace clfilter::detail {
namespace {

constexpr bool is_host_big_endian = std::endian::native == std::endian::big;

bool holds_texts(std::string_view kind) { return kind == "info" || kind == "labl" || kind == "prop"; }

std::string to_utf16(const std::string& text) {
  const std::u16string units = std::filesystem::path(std::u8string(text.begin(), text.end())).u16string();
  return std::string(as_text(std::as_bytes(std::span(units))));
}

std::string kind_at(std::string_view header, std::size_t at, bool big_endian) {
  std::string kind(header.substr(at, 4));
  if (!big_endian) std::ranges::reverse(kind);
  return kind;
}

void take_entry(const std::string& kind, std::string_view entry, bool big_endian, Hyperstack& stack) {
  if (kind == "labl") {
    stack.page_labels.push_back(from_utf16(entry, big_endian).value_or(""));
  } else if (kind == "rang") {
    for (std::size_t at = 0; at + 8 <= entry.size(); at += 8)
      stack.display_ranges.push_back(
          std::bit_cast<double>(read_number<std::uint64_t>(as_bytes(entry), at, big_endian)));
  } else if (kind == "luts") {
    if (entry.size() == 768)
      std::memcpy(stack.channel_colours.emplace_back().data(), entry.data(), entry.size());
  } else {
    stack.imagej_entries[kind].push_back(holds_texts(kind) ? from_utf16(entry, big_endian).value_or("")
                                                           : std::string(entry));
  }
}

}  // namespace

void read_imagej_tag(const Tiff& tiff, Hyperstack& stack) {
  const std::vector<std::uint32_t> sizes = tiff.items<std::uint32_t>(imagej_sizes_tag, TIFF_LONG);
  const std::vector<std::byte> bytes = tiff.items<std::byte>(imagej_entries_tag, TIFF_BYTE);
  std::vector<std::string_view> entries;
  std::string_view rest = as_text(bytes);
  for (const std::uint32_t size : sizes) {
    if (size > rest.size()) break;
    entries.push_back(rest.substr(0, size));
    rest.remove_prefix(size);
  }
  if (entries.empty() || !(entries[0].starts_with("IJIJ") || entries[0].starts_with("JIJI"))) return;
  const std::string_view header = entries[0];
  const bool big_endian = header[0] == 'I';
  std::size_t next = 1;
  for (std::size_t at = 4; at + 8 <= header.size(); at += 8) {
    const std::string kind = kind_at(header, at, big_endian);
    for (auto left = read_number<std::uint32_t>(as_bytes(header), at + 4, big_endian);
         left > 0 && next < entries.size(); --left)
      take_entry(kind, entries[next++], big_endian, stack);
  }
}

void write_imagej_tag(Tiff& tiff, const PagedImage& image, const Hyperstack& stack) {
  std::map<std::string, std::vector<std::string>> groups = stack.imagej_entries;
  const std::size_t channels = image.size_along('C');
  if (!stack.page_labels.empty() && stack.page_labels.size() <= image.count()) {
    groups["labl"] = stack.page_labels;
  } else if (stack.channel_names.size() == channels) {
    for (std::size_t page = 0; page < image.count(); ++page)
      groups["labl"].push_back(stack.channel_names[page % channels]);
  }
  if (!stack.display_ranges.empty())
    groups["rang"] = {std::string(as_text(std::as_bytes(std::span(stack.display_ranges))))};
  for (const auto& table : stack.channel_colours) groups["luts"].emplace_back(table.begin(), table.end());
  if (groups.empty()) return;

  std::string header = kind_at("IJIJ", 0, is_host_big_endian);
  std::string entries;
  std::vector<std::uint32_t> sizes{0};
  for (const auto& [kind, group] : groups) {
    header += kind_at(kind, 0, is_host_big_endian);
    append_number(header, group.size(), 4, is_host_big_endian);
    for (const std::string& entry : group) {
      const std::string stored = holds_texts(kind) ? to_utf16(entry) : entry;
      sizes.push_back(static_cast<std::uint32_t>(stored.size()));
      entries += stored;
    }
  }
  sizes[0] = static_cast<std::uint32_t>(header.size());
  entries.insert(0, header);
  tiff.set_items(imagej_sizes_tag, TIFF_LONG, sizes.data(), sizes.size());
  tiff.set_items(imagej_entries_tag, TIFF_BYTE, entries.data(), entries.size());
}

}  // namespace clfilter::detail
