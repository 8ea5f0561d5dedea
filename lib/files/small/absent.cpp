// What the build on stb alone lacks: TIFF, NIfTI, and the metadata that is XML.

#include <clfilter/error.hpp>

#include "files/gdal.hpp"
#include "files/small/small.hpp"
#include "files/xmp.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {

void refuse_in_small_build(std::string_view what) {
  throw FileError(cat("this clfilter was built with CLFILTER_CODECS=stb, which leaves out ", what,
                      "; build it with CLFILTER_CODECS=all"));
}

std::unique_ptr<Decoder> open_tiff(InputFile&, const Request&) { refuse_in_small_build("TIFF"); }
std::unique_ptr<Encoder> make_tiff_encoder(const EncoderSetup&) { refuse_in_small_build("TIFF"); }
std::unique_ptr<Encoder> make_cog_encoder(const EncoderSetup&) { refuse_in_small_build("TIFF"); }
std::vector<std::string> losses_in_tiff(const Shape&, const Metadata&) { return {}; }
std::unique_ptr<Decoder> open_nifti(InputFile&, const Request&) { refuse_in_small_build("NIfTI"); }
std::unique_ptr<Encoder> make_nifti_encoder(Format, const EncoderSetup&) { refuse_in_small_build("NIfTI"); }

// No image can be read that has any of GDAL's metadata, and so there is none to keep.
void read_gdal_file(const std::string&, const Shape&, Metadata&) {
  refuse_in_small_build("the .aux.xml file beside the image");
}
std::string gdal_file_for(const Metadata&, int, bool) { return ""; }
void keep_gdal_bands(Metadata&, const std::vector<int>&) {}
std::vector<std::string> gdal_band_names(const Metadata&) { return {}; }

// The decoders have left it out, with a warning.
std::string without_stale_xmp(const std::string&) { return ""; }

}  // namespace clfilter::detail
