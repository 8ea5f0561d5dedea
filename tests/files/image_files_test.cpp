#include "support/file_bytes.hpp"

namespace clfilter::test {
namespace {

namespace fs = std::filesystem;

std::string npy(const std::string& descr, const char* fortran, const char* shape, const std::string& data) {
  const std::string header =
      words("{'descr': '", descr, "', 'fortran_order': ", fortran, ", 'shape': ", shape, ", }\n");
  return words("\x93NUMPY\1\0"s, static_cast<char>(header.size()), '\0', header, data);
}

}  // namespace

TEST_CASE("lossless formats give back what was written") {
  for (int channels = 1; channels <= 4; ++channels) {
    const auto survives = [&](Format format, SampleType type) {
      const Image image =
          random_image({13, 7, channels, type, format != Format::npy && channels % 2 == 0}, 1);
      return same(decode(encode(format, image)), image);
    };
    CAPTURE(channels);
    for (const SampleType type : {u8, u16, f32, f64}) CHECK(survives(Format::npy, type));
    for (const SampleType type : {u8, u16}) CHECK(survives(Format::png, type));
    CHECK(survives(Format::tga, u8));
    CHECK((channels < 3 || survives(Format::bmp, u8)));
  }
}

TEST_CASE("a file that is cut off anywhere is refused") {
  const Image image = random_image({48, 5, 3}, 1);
  for (const std::string& file :
       {encode(Format::png, image), encode(Format::jpeg, image), encode(Format::bmp, image),
        encode(Format::tga, image), encode(Format::npy, image), "P5 2 2 255\nabcd"s}) {
    const std::size_t end_marker = file.ends_with("\xFF\xD9") ? 2 : 0;  // A JPEG has all its pixels without.
    for (std::size_t size = 0; size < file.size() - end_marker; ++size)
      CHECK_THROWS_AS(decode(file.substr(0, size)), FileError);
  }
}

TEST_CASE("a PNG with any byte changed is refused") {
  std::string file = encode(Format::png, random_image({6, 5, 3}, 1));
  for (char& byte : file) {
    byte ^= 4;
    CHECK_THROWS_AS(decode(file), FileError);
    byte ^= 4;
  }
}

TEST_CASE("a declared size beyond the limit, or beyond the file, is refused before memory is taken") {
  const auto png = [](std::size_t side) {
    return "\x89PNG\r\n\x1A\n" + chunk("IHDR" + big_endian(side) + big_endian(side) + "\x08\x02\0\0\0"s) +
           chunk("IDATxx") + chunk("IEND");
  };
  CHECK(refusal_of(png(100000)) == Has{"too short for 100000 x 100000"});
  CHECK(refusal_of(png(30000)) == Has{"cut off"});
  CHECK(refusal_of("P6 30000 30000 255\nabc") == Has{"cut off"});
  CHECK(refusal_of(npy("<f8", "False", "(4294967296, 4294967296)", "12345678")) == Has{"cut off"});
}

TEST_CASE("chunks of colour, resolution and text go from PNG to PNG through a filter") {
  const std::string kept =
      chunk("gAMA" + big_endian(45455)) + chunk("pHYs" + big_endian(2835) + big_endian(2835) + "\1");
  for (const SampleType type : {u8, u16}) {
    const std::string file =
        encode(Format::png, random_image({6, 5, 3, type}, 1)).insert(33, kept + chunk("tEXtTitle\0old"s));
    const std::string filtered = encode(Format::png, median(reference(), decode(file), 3));
    CHECK(filtered.substr(33, kept.size()) == kept);
    CHECK(filtered.find("tEXtTitle\0old"s) != std::string::npos);
  }
}

TEST_CASE("a JPEG stands upright by its EXIF orientation") {
  const std::string file = encode(Format::jpeg, image_of({3, 2}, {0, 50, 100, 150, 200, 250}));
  const Values stored = values_of(decode(file));
  const std::vector<std::vector<int>> orders{{0, 1, 2, 3, 4, 5}, {2, 1, 0, 5, 4, 3}, {5, 4, 3, 2, 1, 0},
                                             {3, 4, 5, 0, 1, 2}, {0, 3, 1, 4, 2, 5}, {3, 0, 4, 1, 5, 2},
                                             {5, 2, 4, 1, 3, 0}, {2, 5, 1, 4, 0, 3}};
  for (char orientation = 1; orientation <= 8; ++orientation) {
    Values expected;
    for (const int k : orders[orientation - 1]) expected.push_back(stored[k]);
    for (const std::string& tiff : {"MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s + orientation + "\0\0"s,
                                    "II*\0\x08\0\0\0\1\0\x12\x01\3\0\1\0\0\0"s + orientation + "\0\0\0"s}) {
      const Image image = decode(std::string(file).insert(2,
                                                          "\xFF\xE1\0\x1E"
                                                          "Exif\0\0"s +
                                                              tiff));
      CHECK(image.shape().width == (orientation < 5 ? 3 : 2));
      CHECK(values_of(image) == expected);
    }
  }
}

TEST_CASE("PGM and PPM") {
  CHECK(same(decode("P5\n# made by hand\n2 1\n65535\n\x01\x02\xFF\0"s), row_of(u16, {258, 65280})));
  CHECK(same(decode("P2 3 1 15  0 1 15"), row_of(u8, {0, 17, 255})));
  CHECK(same(decode("P6 1 1 255\n\n\r "), image_of({1, 1, 3}, {10, 13, 32})));
  CHECK(refusal_of("P2 1 1 15 16") == Has{"damaged"});
}

TEST_CASE(".npy in either byte order, in Fortran order, and with the axes that it had") {
  CHECK(same(decode(npy(">u2", "True", "(2, 3)", "\0\1\0\4\0\2\0\5\0\3\0\6"s)),
             image_of({3, 2, 1, u16}, {1, 2, 3, 4, 5, 6})));
  CHECK(values_of(decode(npy("|u1", "True", "(1, 2, 2)", "\1\3\2\4"))) == Values{1, 2, 3, 4});
  for (const char* shape : {"(2,)", "(1, 2)", "(1, 2, 1)"})
    CHECK(encode(Format::npy, decode(npy("|u1", "False", shape, "ab"))) == Has{shape});
  CHECK(refusal_of(npy("<c8", "False", "(1,)", "12345678")) == Has{"dtype is '<c8'"});
  CHECK(refusal_of(npy("|u1", "False", "(1, 1, 5)", "12345")) == Has{"1 to 4 channels"});
  CHECK(read_kernel(Folder().write("k.npy", npy("<i2", "False", "(2,)", "\xFF\xFF\2\0"s))) ==
        Kernel{{-1, 2}});
}

TEST_CASE("a format that cannot hold the image names the remedy") {
  CHECK(message_of([] {
          require_writable(Format::png, {1, 1, 1, f32});
        }) == Has{"write .tif or .npy, or use --type u8"});
  CHECK(message_of([] { require_writable(Format::jpeg, {1, 1, 4}); }) == Has{"alpha; write .png"});
  CHECK(message_of([] { require_writable(Format::bmp, {1, 1, 3, u16}); }) == Has{"16 bits"});
  CHECK(message_of([] { return format_of("a.webp"); }) == Has{"use .png"});
  CHECK(format_of("A.JPEG") == Format::jpeg);
}

}  // namespace clfilter::test
