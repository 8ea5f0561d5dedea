#include "files/exif.hpp"

#include <bit>

#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

constexpr std::uint16_t orientation_tag = 274, x_resolution_tag = 282, y_resolution_tag = 283,
                        resolution_unit_tag = 296;
constexpr std::uint16_t text_type = 2, short_type = 3, long_type = 4, rational_type = 5,
                        signed_rational_type = 10;
constexpr std::size_t most_directory_bytes = std::size_t{1} << 20;

/// 0 for a type that EXIF does not have.
std::size_t bytes_of_type(std::size_t type) {
  constexpr std::array<std::size_t, 19> sizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 0, 8};
  return type < sizes.size() ? sizes.at(type) : 0;
}

/// Sizes that filtering or turning may change, and places in the old file.
constexpr std::array<std::uint16_t, 13> stale_tags{
    256, 257, 273, 279, 324, 325, 330, 513, 514, orientation_tag, 0xa002, 0xa003, 0xa005};

}  // namespace

Exif::Exif(const InputFile& file, std::optional<std::size_t> offset) {
  const std::string head = file.text(0, 8);
  if (head.size() < 8 || !(head.starts_with("II") || head.starts_with("MM"))) return;
  form_.big_endian = head[0] == 'M';
  form_.is_big_tiff = offset && number_in(head.substr(2, 2)) == 43;
  main_ = read_directory(file, offset.value_or(number_in(head.substr(4))));
  for (const std::uint16_t tag : {camera_tag, gps_tag}) {
    const auto pointer = main_.extract(tag);
    if (!pointer) continue;
    Directory directory = read_directory(file, number_in(pointer.mapped().bytes));
    for (const std::uint16_t stale : stale_tags) directory.erase(stale);
    if (!directory.empty()) others_[tag] = std::move(directory);
  }
}

Exif Exif::from_block(Bytes block) {
  constexpr std::string_view mark{"Exif\0\0", 6};
  return {InputFile(block.subspan(as_text(block).starts_with(mark) ? mark.size() : 0)), std::nullopt};
}

Exif Exif::from_tiff(const InputFile& file, std::size_t offset, bool with_description) {
  Exif exif(file, offset);
  std::erase_if(exif.main_,
                [](const auto& entry) { return std::ranges::count(text_tags, entry.first) == 0; });
  if (!with_description) exif.main_.erase(description_tag);
  // ScanImage has its settings in place of its name, and readers would arrange other pages by them.
  constexpr std::uint16_t software_tag = 305;
  if (exif.text(software_tag).starts_with("SI.")) exif.main_.erase(software_tag);
  return exif;
}

std::uint64_t Exif::number_in(std::string_view bytes) const {
  std::uint64_t value = 0;
  for (std::size_t k = 0; k < bytes.size(); ++k)
    value = value << 8 | static_cast<unsigned char>(bytes[form_.big_endian ? k : bytes.size() - 1 - k]);
  return value;
}

// A directory is a count, and entries of a tag, a type, a count, and a word with the value or with its place.
Exif::Directory Exif::read_directory(const InputFile& file, std::size_t offset) const {
  const std::size_t word = form_.word();
  const std::size_t count_bytes = form_.is_big_tiff ? 8 : 2;
  const std::size_t entry_bytes = 4 + 2 * word;
  const std::string entries =
      file.text(offset + count_bytes,
                std::min<std::size_t>(number_in(file.text(offset, count_bytes)), 1024) * entry_bytes);
  Directory directory;
  std::size_t room = most_directory_bytes;
  for (std::string_view rest = entries; rest.size() >= entry_bytes; rest.remove_prefix(entry_bytes)) {
    const auto tag = static_cast<std::uint16_t>(number_in(rest.substr(0, 2)));
    Entry entry{static_cast<std::uint16_t>(number_in(rest.substr(2, 2))), number_in(rest.substr(4, word)),
                ""};
    const std::size_t size = bytes_of_type(entry.type) * std::min<std::size_t>(entry.count, UINT32_MAX);
    if (size == 0 || size > room || (tag != orientation_tag && std::ranges::count(stale_tags, tag) != 0))
      continue;
    const std::string_view value = rest.substr(4 + word, word);
    entry.bytes = size <= word ? std::string(value.substr(0, size)) : file.text(number_in(value), size);
    room -= entry.bytes.size();
    if (entry.bytes.size() == size) directory.emplace(tag, std::move(entry));
  }
  return directory;
}

std::string Exif::written(const Directory& directory, std::size_t offset, Form form) const {
  const std::size_t word = form.word();
  std::string entries;
  std::string values;
  append_number(entries, directory.size(), form.is_big_tiff ? 8 : 2, form.big_endian);
  const std::size_t values_start = offset + entries.size() + directory.size() * (4 + 2 * word) + word;
  for (auto [tag, entry] : directory) {
    const bool is_rational = entry.type == rational_type || entry.type == signed_rational_type;
    if (form.big_endian != form_.big_endian)
      swap_bytes(std::as_writable_bytes(std::span(entry.bytes)), is_rational ? 4 : bytes_of_type(entry.type));
    append_number(entries, tag, 2, form.big_endian);
    append_number(entries, entry.type, 2, form.big_endian);
    append_number(entries, entry.count, word, form.big_endian);
    if (entry.bytes.size() <= word) {
      entries.append(entry.bytes).append(word - entry.bytes.size(), '\0');
    } else {
      append_number(entries, values_start + values.size(), word, form.big_endian);
      values.append(entry.bytes).append(entry.bytes.size() % 2, '\0');
    }
  }
  return entries.append(word, '\0').append(values);
}

double Exif::number(std::uint16_t tag) const {
  const auto found = main_.find(tag);
  if (found == main_.end()) return 0;
  const auto& [type, count, bytes] = found->second;
  if (type == short_type || type == long_type)
    return static_cast<double>(number_in(bytes.substr(0, bytes_of_type(type))));
  const auto below = static_cast<double>(type == rational_type ? number_in(bytes.substr(4, 4)) : 0);
  return below == 0 ? 0 : static_cast<double>(number_in(bytes.substr(0, 4))) / below;
}

int Exif::move_to(Metadata& metadata) {
  const double orientation = number(orientation_tag);
  const double unit = number(resolution_unit_tag);
  if (!metadata.resolution || metadata.resolution->unit == Resolution::Unit::none)
    set_resolution(metadata, {number(x_resolution_tag), number(y_resolution_tag),
                              unit == 1   ? Resolution::Unit::none
                              : unit == 3 ? Resolution::Unit::centimetre
                                          : Resolution::Unit::inch});
  main_.erase(orientation_tag);

  if (!main_.empty() || !others_.empty()) {
    const Form form{form_.big_endian};
    constexpr std::size_t head_bytes = 8;
    for (const auto& [tag, directory] : others_) main_[tag] = {long_type, 1, std::string(4, '\0')};
    const std::size_t main_end = head_bytes + written(main_, head_bytes, form).size();
    std::string rest;
    for (const auto& [tag, directory] : others_) {
      main_[tag].bytes.clear();
      append_number(main_[tag].bytes, main_end + rest.size(), 4, form.big_endian);
      rest += written(directory, main_end + rest.size(), form);
    }
    std::string block = form.big_endian ? "MM" : "II";
    append_number(block, 42, 2, form.big_endian);
    append_number(block, head_bytes, 4, form.big_endian);
    block += written(main_, head_bytes, form) + rest;
    metadata.exif.assign(as_bytes(block).begin(), as_bytes(block).end());
  }
  return orientation >= 1 && orientation <= 8 ? static_cast<int>(orientation) : 1;
}

std::string Exif::text(std::uint16_t tag) const {
  const auto found = main_.find(tag);
  return found != main_.end() && found->second.type == text_type
             ? found->second.bytes.substr(0, found->second.bytes.find('\0'))
             : "";
}

std::string Exif::for_tiff(std::uint16_t tag, std::size_t offset, bool is_big_tiff) const {
  return others_.contains(tag)
             ? written(others_.at(tag), offset, {std::endian::native == std::endian::big, is_big_tiff})
             : "";
}

}  // namespace clfilter::detail
