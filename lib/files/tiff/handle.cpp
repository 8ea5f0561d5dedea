#include "files/tiff/handle.hpp"

#include <clfilter/error.hpp>

#include <cstring>

#include "platform/text.hpp"

namespace clfilter::detail {

void refuse_tiff(std::string_view cause) {
  throw FileError(cat("the TIFF is damaged or cut off (", cause, ")"));
}

Tiff::Tiff(const InputFile& file) : file_(&file) { open("rm"); }

Tiff::Tiff(Output& output, bool is_big) : output_(&output) { open(is_big ? "w8" : "w"); }

void Tiff::open(const char* mode) {
  static constexpr auto of = [](void* self) -> Tiff& { return *static_cast<Tiff*>(self); };
  static constexpr auto listen = []<bool is_error>() -> TIFFErrorHandlerExtR {
    return [](TIFF*, void* self, const char* module, const char* format, va_list arguments) {
      std::array<char, 256> message{};
      std::vsnprintf(message.data(), message.size(), format, arguments);
      return static_cast<Tiff*>(self)->on_message(module != nullptr ? module : "", message.data(), is_error),
             1;
    };
  };
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), listen.operator()<true>(), this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), listen.operator()<false>(), this);
  if (file_ != nullptr)
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(),
                                        static_cast<tmsize_t>(4 * size() + (std::size_t{256} << 20)));
  handle_ = TIFFClientOpenExt(
      "TIFF", mode, this,
      [](void* self, void* data, tmsize_t count) { return of(self).transfer(data, count, false); },
      [](void* self, void* data, tmsize_t count) { return of(self).transfer(data, count, true); },
      [](void* self, toff_t offset, int from) -> toff_t {
        return of(self).position_ =
                   offset + (from == SEEK_CUR   ? of(self).position_
                             : from == SEEK_END ? of(self).next_place.value_or(of(self).size())
                                                : 0);
      },
      [](void*) { return 0; }, [](void* self) -> toff_t { return of(self).size(); }, nullptr, nullptr,
      options.get());
  if (handle_ == nullptr) check(false);
}

tmsize_t Tiff::transfer(void* data, std::size_t count, bool writes) noexcept {
  const std::span bytes(static_cast<std::byte*>(data),
                        writes ? count : std::min(count, size() - std::min(position_, size())));
  try {
    if (writes) output_->write_at(position_, bytes);
    if (!writes && !bytes.empty())
      file_ != nullptr ? file_->read(position_, bytes) : output_->read_at(position_, bytes);
  } catch (...) {
    fault_ = std::current_exception();
    return -1;
  }
  position_ += bytes.size();
  return std::ssize(bytes);
}

void Tiff::on_message(std::string_view module, const std::string& message, bool is_error) {
  // Of pixels, or places of pixels, that are missing or damaged, libtiff only warns.
  const auto says = [&](std::string_view words) { return message.find(words) != std::string::npos; };
  const bool makes_up = module == "JPEGLib" || module.starts_with("Fax") || says("Improper JPEG strip") ||
                        (says("Incorrect count") && (says("Offsets") || says("ByteCounts")));
  if (makes_up || says("looping") || (is_error && error_.empty())) error_ = message;
  has_made_up_ = has_made_up_ || makes_up;
}

void Tiff::check(bool is_good) {
  if (fault_) std::rethrow_exception(fault_);
  std::string cause = std::exchange(error_, "");
  if (is_good && !has_made_up_) return;
  std::ranges::replace_if(
      cause, [](char c) { return c < ' ' || c > '~'; }, ' ');
  if (output_ != nullptr) throw Error(cat("the TIFF cannot be encoded (", cause, ")"));
  refuse_tiff(cause.empty() ? "it cannot be decoded" : cause);
}

void Tiff::go_to(std::size_t directory) {
  if (TIFFCurrentDirOffset(handle_) != directory) check(TIFFSetSubDirectory(handle_, directory) != 0);
}

std::pair<const void*, std::size_t> Tiff::raw_items(std::uint32_t tag, TIFFDataType type) const {
  const TIFFField* field = TIFFFindField(handle_, tag, type);
  void* first = nullptr;
  std::uint32_t count = 0;
  std::uint16_t short_count = 0;
  if (field == nullptr) return {};
  if (TIFFFieldPassCount(field) == 0) {
    if (type == TIFF_ASCII && TIFFGetField(handle_, tag, &first) != 0)
      count = std::strlen(static_cast<char*>(first));
  } else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
    TIFFGetField(handle_, tag, &count, &first);
  } else {
    TIFFGetField(handle_, tag, &short_count, &first);
  }
  return {first, first != nullptr ? count + short_count : 0};
}

std::string Tiff::text(std::uint32_t tag) const {
  const std::vector<char> letters = items<char>(tag, TIFF_ASCII);
  return {letters.begin(), std::ranges::find(letters, '\0')};
}

std::size_t Tiff::count_of(std::uint32_t tag) const {
  const TIFFField* field = TIFFFindField(handle_, tag, TIFF_ANY);
  return field != nullptr ? raw_items(tag, TIFFFieldDataType(field)).second : 0;
}

std::vector<std::uint32_t> Tiff::other_tags() const {
  std::vector<std::uint32_t> tags(TIFFGetTagListCount(handle_));
  for (std::size_t k = 0; k < tags.size(); ++k) tags[k] = TIFFGetTagListEntry(handle_, static_cast<int>(k));
  return tags;
}

void Tiff::set_items(std::uint32_t tag, TIFFDataType type, const void* first, std::size_t count) {
  static std::array name{'t', 'a', 'g', '\0'};
  const TIFFFieldInfo unknown{tag, TIFF_VARIABLE2, TIFF_VARIABLE2, type, FIELD_CUSTOM, 1, 1, name.data()};
  if (TIFFFindField(handle_, tag, TIFF_ANY) == nullptr) check(TIFFMergeFieldInfo(handle_, &unknown, 1) == 0);
  if (TIFFFieldPassCount(TIFFFindField(handle_, tag, TIFF_ANY)) == 0) return set(tag, first);
  set(tag, static_cast<std::uint32_t>(count), first);
}

}  // namespace clfilter::detail
