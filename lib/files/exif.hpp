// EXIF, which is directories of tags as in a TIFF: a block of its own in PNG and JPEG, and a part of a TIFF.
#pragma once

#include <map>

#include "files/codecs.hpp"

namespace clfilter::detail {

/// What cannot be read of it is left out, because it carries no pixels.
class Exif {
 public:
  static constexpr std::uint16_t camera_tag = 0x8769, gps_tag = 0x8825, description_tag = 270;
  /// The texts of the main directory that a TIFF has too.
  static constexpr std::array<std::uint16_t, 7> text_tags{description_tag, 271, 272, 305, 306, 315, 33432};

  /// With or without JPEG's "Exif" before it.
  static Exif from_block(Bytes block);
  /// Those texts, and the camera's and the GPS's directories, of the page whose directory is at `offset`.
  static Exif from_tiff(const InputFile& file, std::size_t offset, bool with_description);

  /// Sets the metadata's block, and its resolution if it has none. Gives the orientation, which the block
  /// lacks.
  int move_to(Metadata& metadata);

  /// Empty if the main directory has no such text.
  std::string text(std::uint16_t tag) const;
  /// The directory that `tag` points to, for a place in a TIFF of the host's byte order. Empty if there is
  /// none.
  std::string for_tiff(std::uint16_t tag, std::size_t offset, bool is_big_tiff) const;

 private:
  struct Entry {
    std::uint16_t type;
    std::size_t count;
    std::string bytes;
  };
  using Directory = std::map<std::uint16_t, Entry>;
  struct Form {
    bool big_endian = false;
    bool is_big_tiff = false;
    std::size_t word() const { return is_big_tiff ? 8 : 4; }
  };

  Exif(const InputFile& file, std::optional<std::size_t> offset);
  Directory read_directory(const InputFile& file, std::size_t offset) const;
  std::string written(const Directory& directory, std::size_t offset, Form form) const;
  std::uint64_t number_in(std::string_view bytes) const;
  /// 0 if the main directory has no such number.
  double number(std::uint16_t tag) const;

  Form form_;
  Directory main_;
  std::map<std::uint16_t, Directory> others_;  ///< By the tag that points to each.
};

}  // namespace clfilter::detail
