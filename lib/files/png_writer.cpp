// Writes a PNG as one chunk for each block of rows. No library packs those side by side.

#include <bit>

#include "files/deflate.hpp"
#include "files/png_chunks.hpp"
#include "platform/threads.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

/// It has all 256 entries, so that no sample lacks one. That of the no-data value is transparent.
std::string palette_chunks(const Metadata& metadata) {
  std::vector<std::array<std::uint16_t, 4>> entries = metadata.palette->colours;
  entries.resize(256, {0, 0, 0, UINT16_MAX});
  std::string colours;
  std::string alphas;
  for (const auto& [red, green, blue, alpha] : entries) {
    colours += {static_cast<char>(red >> 8), static_cast<char>(green >> 8), static_cast<char>(blue >> 8)};
    alphas += static_cast<char>(metadata.nodata == static_cast<double>(alphas.size()) ? 0 : alpha >> 8);
  }
  alphas.erase(alphas.find_last_not_of('\xFF') + 1);
  return png_chunk("PLTE", colours) + (alphas.empty() ? "" : png_chunk("tRNS", alphas));
}

class PngEncoder final : public Encoder {
 public:
  explicit PngEncoder(const EncoderSetup& setup) : setup_(setup), above_(setup.shape.row_bytes()) {
    const Shape& shape = setup.shape;
    grain = deflates_in_blocks() ? divide_up(deflate_block_bytes, shape.row_bytes()) : shape.height;
    std::string header;
    for (const std::size_t size : {shape.width, shape.height}) append_number(header, size, 4, true);
    constexpr std::array<char, 4> colour_types{0, 4, 2, 6};
    constexpr char indexed = 3;
    const bool has_classes = setup.metadata.palette && setup.metadata.palette->holds_classes;
    header += {static_cast<char>(8 * size_of(shape.type)),
               has_classes ? indexed : colour_types.at(shape.channels - 1), 0, 0, 0};
    put(std::string(png_signature) + png_chunk("IHDR", header) + png_chunks_for(setup.metadata));
    if (has_classes) put(palette_chunks(setup.metadata));
  }

  void write(std::size_t first, std::size_t rows, const std::byte* from) override {
    const std::size_t length = above_.size();
    const bool ends = first + rows == setup_.shape.height;
    std::vector<DeflatedBlock> blocks(divide_up(rows, grain));
    in_parallel(blocks.size(), [&](std::size_t k, std::size_t) {
      const std::byte* top = from + k * grain * length;
      blocks[k] = {differences(k == 0 ? above_.data() : top - length, top, std::min(grain, rows - k * grain)),
                   setup_.options.compression, first + k == 0, ends && k + 1 == blocks.size()};
    });
    for (DeflatedBlock& block : blocks) {
      checksum_ = block.checksum_after(checksum_);
      if (ends && &block == &blocks.back()) append_number(block.packed, checksum_, 4, true);
      put(png_chunk("IDAT", block.packed));
    }
    std::copy_n(from + (rows - 1) * length, length, above_.begin());
    if (ends) put(png_chunk("IEND", ""));
  }

 private:
  void put(std::string_view bytes) const { setup_.output.append(as_bytes(bytes)); }

  /// Each row as its difference from the one above, which is fast and does about as well as trying every
  /// filter.
  std::vector<std::byte> differences(const std::byte* above, const std::byte* row, std::size_t rows) const {
    constexpr std::byte filter_up{2};
    const std::size_t length = above_.size();
    std::vector<std::byte> filtered(rows * (length + 1));
    for (std::byte* to = filtered.data(); rows-- > 0; above = row, row += length, to += length) {
      *to++ = filter_up;
      std::transform(row, row + length, above, to, [](std::byte a, std::byte b) {
        return static_cast<std::byte>(std::to_integer<int>(a) - std::to_integer<int>(b));
      });
      if (setup_.shape.type == SampleType::u16 && std::endian::native == std::endian::little)
        swap_bytes({to, length}, 2);
    }
    return filtered;
  }

  const EncoderSetup& setup_;
  std::vector<std::byte> above_;
  std::uint32_t checksum_ = 1;
};

}  // namespace

std::unique_ptr<Encoder> make_png_encoder(const EncoderSetup& setup) {
  return std::make_unique<PngEncoder>(setup);
}

}  // namespace clfilter::detail
