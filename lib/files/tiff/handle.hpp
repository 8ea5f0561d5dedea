// libtiff's handle, over our files and with its errors as exceptions. One handle serves one thread.
#pragma once

#include <tiffio.h>

#include "files/codecs.hpp"

namespace clfilter::detail {

class Tiff {
 public:
  /// At the first page.
  explicit Tiff(const InputFile& file);
  Tiff(Output& output, bool is_big);
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;
  ~Tiff() { TIFFCleanup(handle_); }

  operator TIFF*() const { return handle_; }

  /// Throws unless a call has gone well, and libtiff has not had to make up pixels either.
  void check(bool is_good);
  void go_to(std::size_t directory);

  /// With libtiff's default, or else `otherwise`.
  template <class Value>
  Value get(std::uint32_t tag, Value otherwise = {}) const {
    return TIFFGetFieldDefaulted(handle_, tag, &otherwise), otherwise;
  }
  template <class... Values>
  void set(std::uint32_t tag, Values... values) {
    check(TIFFSetField(handle_, tag, values...) != 0);
  }

  // For tags that libtiff does not know itself. Another library of the process may have told it of them.

  /// Empty if the page has no such tag of this type.
  template <class Item>
  std::vector<Item> items(std::uint32_t tag, TIFFDataType type) const {
    const auto [first, count] = raw_items(tag, type);
    return {static_cast<const Item*>(first), static_cast<const Item*>(first) + count};
  }
  std::string text(std::uint32_t tag) const;
  /// The count of a tag's items, of any type. 0 if the page has no such tag.
  std::size_t count_of(std::uint32_t tag) const;
  /// The page's tags that are not about how its pixels are stored.
  std::vector<std::uint32_t> other_tags() const;
  /// A text counts its final 0.
  void set_items(std::uint32_t tag, TIFFDataType type, const void* first, std::size_t count);

  /// Where libtiff takes the file to end, and so where it writes next. By default that is its real end.
  std::optional<std::size_t> next_place;

 private:
  void open(const char* mode);
  std::size_t size() const { return file_ != nullptr ? file_->size() : output_->size(); }
  tmsize_t transfer(void* data, std::size_t count, bool writes) noexcept;
  void on_message(std::string_view module, const std::string& message, bool is_error);
  std::pair<const void*, std::size_t> raw_items(std::uint32_t tag, TIFFDataType type) const;

  const InputFile* file_ = nullptr;
  Output* output_ = nullptr;
  std::size_t position_ = 0;
  std::exception_ptr fault_;  ///< Of the file itself.
  std::string error_;
  bool has_made_up_ = false;
  TIFF* handle_ = nullptr;
};

[[noreturn]] void refuse_tiff(std::string_view cause);

}  // namespace clfilter::detail
