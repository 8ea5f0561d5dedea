// Files as cameras, scanners and old programs write them.

#include "support/file_bytes.hpp"

namespace clfilter::test {
namespace {

struct Bmp {
  std::size_t header = 40;
  int width = 2;
  int height = 1;
  int bits = 24;
  int coding = 0;
  std::string tables{};  ///< What follows the first 40 bytes of the header: masks, a palette, a gap.
  std::string pixels{};

  std::string file() const {
    const std::size_t side = header == 12 ? 2 : 4;
    std::string info = little_endian(header) + little_endian(width, side) + little_endian(height, side) +
                       "\1\0"s + little_endian(bits, 2) + little_endian(coding);
    info.resize(std::min<std::size_t>(header, 40));
    return "BM" + std::string(8, '\0') + little_endian(14 + info.size() + tables.size()) + info + tables +
           pixels;
  }
  Values values() const { return values_of(decode(file())); }
};

Values first_channel(const Values& rgb) {
  Values reds;
  for (std::size_t k = 0; k < rgb.size(); k += 3) reds.push_back(rgb[k]);
  return reds;
}

std::string tga(char bits, char descriptor, const std::string& pixels) {
  return "\0\0\2"s + std::string(9, '\0') + "\2\0\1\0"s + bits + descriptor + pixels;
}

std::string noise_bytes(std::size_t count) {
  std::string bytes;
  std::minstd_rand random(1);
  while (bytes.size() < count) bytes += static_cast<char>(random() % 255);
  return bytes;
}

}  // namespace

TEST_CASE("a BMP's pixels are found behind any header, palette or gap") {
  const std::string pixels = "\3\2\1\6\5\4\0\0"s;
  for (const std::size_t header : {12, 16, 40, 52, 56, 64, 108, 124}) {
    for (const std::size_t gap : {0, 5, 1024}) {
      const std::string tables(std::max<std::size_t>(header, 40) - 40 + gap, '\0');
      CHECK(Bmp{.header = header, .tables = tables, .pixels = pixels}.values() == Values{1, 2, 3, 4, 5, 6});
    }
  }
  const std::string masks =
      little_endian(0xff) + little_endian(0xff00) + little_endian(0xff0000) + little_endian(0xff000000);
  CHECK(Bmp{56, 1, 1, 32, 3, masks, "\1\2\3\4"}.values() == Values{1, 2, 3, 4});
  CHECK(Bmp{40, 1, 1, 32, 3, masks.substr(0, 12), "\1\2\3\4"}.values() == Values{1, 2, 3});
  CHECK(Bmp{40, 1, 1, 32, 0, "", "\3\2\1\0"s}.values() == Values{1, 2, 3, 255});
  CHECK(Bmp{40, 1, -2, 16, 0, "", "\0\x7c\0\0\x1f\0\0\0"s}.values() == Values{255, 0, 0, 0, 0, 255});
  CHECK(Bmp{12, 2, 1, 1, 0, "\3\2\1\6\5\4", "\x80\0\0\0"s}.values() == Values{4, 5, 6, 1, 2, 3});
  CHECK(refusal_of(Bmp{40, 1, 1, 8, 0, "\3\2\1\0"s, "\1\0\0\0"s}.file()) == Has{"not in its palette"});
}

TEST_CASE("a BMP's runs") {
  const std::string palette = "\0\0\0\0\0\0\1\0\0\0\2\0"s;
  const Bmp of_8{40, 4, 2, 8, 1, palette, "\4\1\0\0\0\3\2\0\1\0\1\2\0\1"s};
  CHECK(first_channel(of_8.values()) == Values{2, 0, 1, 2, 1, 1, 1, 1});
  CHECK(refusal_of(of_8.file().substr(0, of_8.file().size() - 4)) == Has{"cut off"});
  CHECK(first_channel(Bmp{40, 6, 1, 4, 2, palette, "\3\x12\0\3\x21\x20\0\1"s}.values()) ==
        Values{1, 2, 1, 2, 1, 2});
  const Bmp skipping{40, 3, 1, 8, 1, palette, "\0\2\2\0\1\2\0\1"s};
  CHECK(first_channel(skipping.values()) == Values{0, 0, 2});
  CHECK(warnings_of(skipping.file()) == Has{"skips"});
}

TEST_CASE("a very wide BMP reads back") {
  const Image wide = random_image({20'000'000, 1, 3}, 1);
  CHECK(same(decode(encode(Format::bmp, wide)), wide));
}

TEST_CASE("a TGA from right to left, and one whose fourth byte is padding") {
  CHECK(values_of(decode(tga(24, 0x30, "\3\2\1\6\5\4"))) == Values{4, 5, 6, 1, 2, 3});
  CHECK(values_of(decode(tga(32, 0x20, "\3\2\1\0\6\5\4\0"s))) == Values{1, 2, 3, 255, 4, 5, 6, 255});
  CHECK(values_of(decode(tga(32, 0x28, "\3\2\1\0\6\5\4\0"s))) == Values{1, 2, 3, 0, 4, 5, 6, 0});
}

TEST_CASE("PBM, and comments before the samples of a PGM") {
  const Image bits = image_of({3, 2}, {0, 255, 0, 255, 255, 0});
  CHECK(same(decode("P4 3 2\n\xA0\x20"), bits));
  CHECK(same(decode("P1\n# c\n3 2\n101\n0 0 1"), bits));
  CHECK(refusal_of("P1 3 2 1010 0") == Has{"cut off"});
  for (const char* gap : {"\n", "\r\n", " \n", "#made by hand\n", "\n# made by hand\n", " # c\r\n"})
    CHECK(values_of(decode(words("P5 2 1 255", gap, "ab"))) == Values{'a', 'b'});
  CHECK(values_of(decode("P5 2 1 255\n#b\n")) == Values{'#', 'b'});
  CHECK(refusal_of("P5 2 1 255\n# comment\nab\n") == Has{"unclear"});
  CHECK(message_of<FileError>([] { decode("P5 1 1 255\naP5 1 1 255\nb"); }) == Has{"--series 0"});
}

TEST_CASE("bytes of a JPEG that carry no pixels are no damage, but missing pixels are") {
  const std::string file = encode(Format::jpeg, random_image({45, 37, 3}, 1));
  const std::string coded = file.substr(0, file.size() - 2);
  const Image expected = decode(file);
  for (const std::string& extra : {std::string(40, '\0'), std::string(3, '\x7f'), std::string(900, 'U'),
                                   "a phone's trailer, which goes on for some time"s, noise_bytes(300)}) {
    CHECK(same(decode(coded + extra + "\xFF\xD9"), expected));
    CHECK(same(decode(coded + extra), expected));
    CHECK(same(decode(file + extra), expected));
    CHECK_THROWS_AS(decode(coded.substr(0, coded.size() - 500) + extra), FileError);
  }
  CHECK(same(decode(coded), expected));
  CHECK(warnings_of(coded + std::string(40, '\0') + "\xFF\xD9").empty());
  CHECK_THROWS_AS(decode(coded.substr(0, coded.size() - 500) + std::string(50000, '\0')), FileError);
}

TEST_CASE("pictures that follow one another in a file are an error, unless the first is asked for") {
  for (const Format format : {Format::png, Format::jpeg, Format::bmp}) {
    const std::string one = encode(format, random_image({6, 5, 3, u8}, 1));
    const std::string three = std::string(one).append(one).append(one);
    CHECK(message_of<FileError>([&] { decode(three); }) == Has{"one after another"});
    CHECK(same(decode_image(std::as_bytes(std::span(three)), {.series = 0}), decode(one)));
  }
}

TEST_CASE("a TGA of 16 bits keeps its bit of alpha") {
  const std::string header = "\0\0\2\0\0\0\0\0\0\0\0\0\2\0\1\0\x10\1"s;
  CHECK(values_of(decode(header + little_endian(0xFC00, 2) + little_endian(0x001F, 2))) ==
        Values{255, 0, 0, 255, 0, 0, 255, 0});
}

TEST_CASE("a PNG's ancillary chunks do not keep its pixels from being read") {
  const Image image = image_of({3, 2}, {1, 2, 3, 4, 5, 6});
  const auto with = [&](const std::string& extra) { return encode(Format::png, image).insert(33, extra); };
  std::string broken = chunk("tEXtTitle\0x"s);
  broken.back() ^= 1;
  for (const std::string& extra : {chunk("eXIf"), chunk("gAMA"), chunk("zTXtjunk"), broken})
    CHECK(same(decode(with(extra)), image));
  CHECK(warnings_of(with(broken)) == Has{"'tEXt' is damaged"});
  CHECK(same(decode(with(chunk("eXIfMM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0\0"s))),
             image_of({2, 3}, {4, 1, 5, 2, 6, 3})));
  CHECK(message_of<FileError>([&] { decode(with(chunk("acTL" + big_endian(2) + big_endian(0)))); }) ==
        Has{"animated"});
}

TEST_CASE("a colour profile is not dropped in silence") {
  const Image image = random_image({8, 8, 3}, 1);
  CHECK(warnings_of(encode(Format::jpeg, image).insert(2, "\xFF\xE2\0\x12ICC_PROFILE\0\2\1ab"s)) ==
        Has{"profile is damaged"});
  const Image with_profile = decode(encode(Format::png, image).insert(33, chunk("iCCPname\0\0data"s)));
  for (const Format format : {Format::png, Format::jpeg, Format::bmp}) {
    int warnings = 0;
    encode_image(format, with_profile, {.warn = [&](const std::string&) { ++warnings; }});
    CHECK(warnings == (format == Format::png ? 0 : 1));
  }
}

TEST_CASE("a kind of file that is not read is not called damaged") {
  std::string deep = encode(Format::jpeg, random_image({8, 8}, 1));
  std::string lossless = deep;
  deep[deep.find("\xFF\xC0") + 4] = 12;
  lossless[lossless.find("\xFF\xC0") + 1] = '\xC7';
  for (const std::string& file :
       {deep, lossless, Bmp{40, 1, 1, 0, 5, "", "\x89PNG"}.file(), tga(24, 0x40, "abcdef"),
        encode(Format::png, random_image({2, 2}, 1)).insert(8, chunk("CgBIabcd"))}) {
    CHECK(refusal_of(file) == Has{"does not read"});
    CHECK(refusal_of(file) != Has{"damaged"});
  }
}

}  // namespace clfilter::test
