// Writes a cloud-optimised GeoTIFF: all directories first, and then the tiles, from the smallest overview to
// the image itself. That is the opposite of the order in which they are made, so they wait in a temporary
// file.

#include <clfilter/error.hpp>

#include <cstring>

#include "files/tiff/page_writer.hpp"
#include "values/missing.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

/// A pixel of an overview is the mean of those of four that are there, weighted by their alpha. Samples that
/// may be classes or labels are not mixed: it takes the first.
class Halving {
 public:
  Halving(const Shape& shape, const Metadata& metadata)
      : nodata_(nearest_in(shape.type, metadata.nodata.value_or(NAN))),
        has_nodata_(metadata.nodata || !is_integer(shape.type)),
        has_alpha_(shape.alpha),
        picks_(metadata.palette || metadata.holds_labels || shape.type == SampleType::boolean ||
               is_wide_integer(shape.type)) {}

  /// `mask` may be null, and then so is `half_mask`.
  void halve(const Image& rows, const Image* mask, View half, const View* half_mask) const {
    const Shape& shape = rows.shape();
    std::vector<double> pair(2 * shape.row_samples());
    std::vector<double> results(half.shape().row_samples());
    for (std::size_t y = 0; y < shape.height; y += 2) {
      const std::size_t count = std::min<std::size_t>(2, shape.height - y);
      for (std::size_t k = 0; k < count; ++k) read_row(rows.view(), y + k, &pair[k * shape.row_samples()]);
      for (std::size_t k = 0; k < results.size(); ++k) {
        const std::size_t x = k / shape.channels;
        const std::size_t channel = k % shape.channels;
        const std::size_t mask_channels = mask != nullptr ? mask->shape().channels : 1;
        const std::size_t mask_channel = std::min(channel, mask_channels - 1);
        Mean mean;
        for (std::size_t j = 0; j < 2 * count; ++j) {
          const std::size_t column = 2 * x + j % 2;
          if (column >= shape.width ||
              (mask != nullptr &&
               mask->row(y + j / 2)[column * mask_channels + mask_channel] == std::byte{0}))
            continue;
          add(mean, std::span(pair).subspan((j / 2 * shape.width + column) * shape.channels, shape.channels),
              channel);
        }
        results[k] = value_of(mean, shape.type);
        if (half_mask != nullptr)
          half_mask->row(y / 2)[x * mask_channels + mask_channel] = mean.first ? std::byte{1} : std::byte{0};
      }
      write_row(half, y / 2, results.data());
    }
  }

 private:
  struct Mean {
    double sum = 0, weights = 0;
    std::optional<double> first{};
  };

  void add(Mean& mean, std::span<const double> pixel, std::size_t channel) const {
    const double value = pixel[channel];
    if (has_nodata_ && (std::isnan(value) || value == nodata_)) return;
    const double weight = has_alpha_ && channel + 1 < pixel.size() ? pixel.back() : 1;
    mean = {mean.sum + weight * value, mean.weights + weight, mean.first.value_or(value)};
  }

  double value_of(const Mean& mean, SampleType type) const {
    if (!mean.first) return has_nodata_ ? nodata_ : 0;
    if (picks_ || mean.weights == 0) return *mean.first;
    const double value = mean.sum / mean.weights;
    return has_nodata_ && nearest_in(type, value) == nodata_ ? *mean.first : value;
  }

  double nodata_;
  bool has_nodata_, has_alpha_, picks_;
};

class CogEncoder final : public Encoder {
 public:
  explicit CogEncoder(const EncoderSetup& setup) : pages_(setup), halving_(setup.shape, setup.metadata) {
    if (pages_.channel_pages() > 1)
      throw InvalidArgument(
          Message("a cloud-optimised GeoTIFF has one page, but a microscope's channels each take one; use ")
          << Mention{"tile"});
    const std::size_t tile = pages_.piece_rows();
    grain = std::min(tile, setup.shape.height);
    for (Shape shape = setup.shape;;
         shape = with_size(shape, divide_up(shape.width, 2), divide_up(shape.height, 2))) {
      Level& level = levels_.emplace_back();
      level.layers.emplace_back(shape, tile);
      if (const auto mask = pages_.mask_shape())
        level.layers.emplace_back(with_size(*mask, shape.width, shape.height), tile);
      if (std::max(shape.width, shape.height) <= tile) break;
    }
  }

  void write(std::size_t first, std::size_t rows, const std::byte* from) override {
    std::vector<Layer>& full = levels_[0].layers;
    const Shape& shape = full[0].shape;
    for (std::size_t done = 0; done < rows; done += grain) {
      full[0].start_band(first + done, grain);
      std::memcpy(full[0].band.row(0), from + done * shape.row_bytes(), full[0].band.shape().bytes());
      if (full.size() > 1) full[1].band = pages_.mask_of(full[0].band.view(), first + done);
      std::size_t level = 0;
      for (std::size_t top = first + done; finish_band(level, top); top = top / (2 * grain) * grain) ++level;
    }
    if (first + rows == shape.height) write_file();
  }

 private:
  /// The image or its mask, at one size.
  struct Layer {
    Layer(const Shape& whole, std::size_t tile)
        : shape(whole), band(with_size(whole, whole.width, std::min(tile, whole.height))) {}

    void start_band(std::size_t top, std::size_t rows) {
      if (shape.height - top < band.shape().height)
        band = Image(with_size(shape, shape.width, std::min(rows, shape.height - top)));
    }

    Shape shape;
    Image band;                                                ///< The row of tiles that is being filled.
    std::vector<std::pair<std::size_t, std::size_t>> tiles{};  ///< Their places and sizes in `waiting_`.
  };
  struct Level {
    std::vector<Layer> layers;
  };

  /// Packs a level's band, which starts at `top`, and halves it into the next. Gives whether that one is
  /// full.
  bool finish_band(std::size_t level, std::size_t top) {
    std::vector<Layer>& layers = levels_[level].layers;
    for (Layer& layer : layers) {
      std::vector<TiffPiece> pieces;
      pages_.add_pieces(pieces, layer.band.view(), top, &layer != layers.data());
      pages_.pack(pieces);
      for (const TiffPiece& piece : pieces) {
        layer.tiles.emplace_back(waiting_.size(), piece.bytes().size());
        waiting_.append(piece.bytes());
      }
    }
    if (level + 1 == levels_.size()) return false;
    const std::size_t tile = pages_.piece_rows();
    const std::size_t within = top / 2 % tile;
    const std::size_t rows = divide_up(layers[0].band.shape().height, 2);
    std::vector<View> halves;
    for (Layer& next : levels_[level + 1].layers) {
      if (within == 0) next.start_band(top / 2, tile);
      halves.push_back(next.band.view().crop({0, within, next.shape.width, rows}));
    }
    const bool has_mask = layers.size() > 1;
    halving_.halve(layers[0].band, has_mask ? &layers[1].band : nullptr, halves[0],
                   has_mask ? &halves[1] : nullptr);
    return within + rows == levels_[level + 1].layers[0].band.shape().height;
  }

  void write_file() {
    Tiff& tiff = pages_.tiff;
    std::vector<const Layer*> all;
    for (const Level& level : levels_) {
      for (const Layer& layer : level.layers) {
        all.push_back(&layer);
        pages_.begin_page(layer.shape, &layer != level.layers.data());
        tiff.check(TIFFDeferStrileArrayWriting(tiff) != 0 && TIFFWriteCheck(tiff, 1, "tiles") != 0);
        pages_.end_page();
      }
    }
    // The first time makes room for the tiles' places, and the second fills that in.
    for (std::size_t page = 0; page < all.size(); ++page)
      tiff.check(TIFFSetDirectory(tiff, page) != 0 && TIFFForceStrileArrayWriting(tiff) != 0);
    std::vector<std::byte> bytes;
    for (std::size_t page = all.size(); page-- > 0;) {
      tiff.check(TIFFSetDirectory(tiff, page) != 0);
      for (std::size_t number = 0; const auto& [place, size] : all[page]->tiles) {
        bytes.resize(size);
        waiting_.read_at(place, bytes);
        pages_.write_piece(number++, bytes);
      }
      tiff.check(TIFFForceStrileArrayWriting(tiff) != 0);
    }
  }

  TiffPageWriter pages_;
  Halving halving_;
  std::vector<Level> levels_;
  TemporaryOutput waiting_;
};

}  // namespace

std::unique_ptr<Encoder> make_cog_encoder(const EncoderSetup& setup) {
  return std::make_unique<CogEncoder>(setup);
}

}  // namespace clfilter::detail
