// clfilter-samples DIR draws the pictures in images/.

#include <clfilter/clfilter.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iostream>
#include <random>

namespace {

using Colour = std::array<double, 4>;

clfilter::Image draw(const clfilter::Shape& shape, const std::function<Colour(double, double)>& colour_at) {
  clfilter::Image image(shape);
  for (std::size_t y = 0; y < shape.height; ++y) {
    auto* sample = image.row<std::uint8_t>(y);
    for (std::size_t x = 0; x < shape.width; ++x) {
      const Colour colour = colour_at(static_cast<double>(x), static_cast<double>(y));
      for (int c = 0; c < shape.channels; ++c)
        *sample++ = static_cast<std::uint8_t>(std::lround(std::clamp(colour.at(c), 0.0, 255.0)));
    }
  }
  return image;
}

/// A star, rings and a chessboard, whose detail grows finer, on a colour ramp.
Colour test_card(double x, double y) {
  if (std::hypot(x - 160, y - 150) < 120) {
    return std::sin(24 * std::atan2(y - 150, x - 160)) > 0 ? Colour{250, 240, 220} : Colour{30, 40, 70};
  }
  if (const double r = std::hypot(x - 440, y - 150); r < 120)
    return std::sin(r * r / 130) > 0 ? Colour{220, 60, 50} : Colour{255, 220, 90};
  if (y > 300 && y < 370 && x > 40 && x < 560) {
    const double square = std::exp2(std::floor((x - 40) / 104) + 1);
    return std::fmod(std::floor(x / square) + std::floor(y / square), 2) == 0 ? Colour{20, 20, 20}
                                                                              : Colour{240, 240, 240};
  }
  return {40 + x / 8, 120 + y / 5, 200 - x / 10};
}

/// The echo of a dark cyst with a bright wall, and of two small lesions.
double phantom(double x, double y) {
  const double cyst = std::hypot((x - 230) / 1.3, y - 200);
  if (cyst < 105) return cyst < 85 ? 25 : 170;
  if (std::hypot(x - 480, y - 120) < 45) return 150;
  return std::hypot(x - 470, y - 290) < 30 ? 35 : 80;
}

/// Round cells of about 17 pixels in radius, of which many touch.
double glow_of_cells(double x, double y) {
  std::minstd_rand random(7);
  const auto up_to = [&](double most) {
    return most * static_cast<double>(random()) / std::minstd_rand::modulus;
  };
  double glow = 0;
  for (int k = 0; k < 12 * 8; ++k) {
    const int row = k / 12;
    const std::array cell{k % 12 * 50 + 13 + up_to(24), row * 50 + 13 + up_to(24), 14 + up_to(7),
                          130 + up_to(70)};
    glow = std::max(glow, cell[3] / (1 + std::exp(std::hypot(x - cell[0], y - cell[1]) - cell[2])));
  }
  return glow;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: clfilter-samples DIR\n";
    return 2;
  }
  try {
    const std::filesystem::path folder = argv[1];
    std::minstd_rand random(1);
    const auto speckled = [&](double x, double y) {
      const double rayleigh = std::sqrt(-std::log(static_cast<double>(random()) / std::minstd_rand::modulus));
      return Colour{phantom(x, y) * (0.45 + 0.62 * rayleigh)};
    };
    const auto badge = [](double x, double y) {
      return std::hypot(x - 64, y - 64) < 44 ? Colour{230, 40, 40, 255} : Colour{0, 255, 0, 0};
    };
    const clfilter::WriteOptions small{.compression = 9};
    write_image(folder / "card.png", draw({600, 400, 3}, test_card), small);
    write_image(folder / "speckle.png", draw({600, 400, 1}, speckled), small);
    const auto cells = [&](double x, double y) {
      return Colour{glow_of_cells(x, y) + static_cast<double>(random() % 8 * 8)};
    };
    write_image(folder / "cells.png", draw({600, 400, 1}, cells), small);
    write_image(folder / "badge.png", draw({128, 128, 4, clfilter::SampleType::u8, true}, badge), small);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "clfilter-samples: " << error.what() << "\n";
    return 1;
  }
}
