#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// The flat shapes that a sample world is made of. The player paints them; Unreal shows them as meshes.

#include "Core/Values/Ranges.h"

namespace tfue::samples {

struct Point {
  double x = 0;
  double y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(double factor) const { return {x * factor, y * factor}; }
  double dot(Point other) const { return x * other.x + y * other.y; }
  double length() const { return std::sqrt(dot(*this)); }

  /// The nearest point of the square that reaches `limit` from the origin.
  Point within(double limit) const { return {std::clamp(x, -limit, limit), std::clamp(y, -limit, limit)}; }
};

using Colour = std::array<std::uint8_t, 3>;

inline constexpr Colour kNight{16, 18, 27};
inline constexpr Colour kSlate{52, 58, 78};
inline constexpr Colour kBlue{70, 150, 255};
inline constexpr Colour kGold{255, 205, 50};
inline constexpr Colour kRed{235, 64, 64};

/// A disc or a rectangle, in metres, with y up.
struct Sprite {
  Point centre;
  Point halfSize;
  double angle = 0;  ///< Radians, anticlockwise.
  bool isDisc = false;
  Colour colour{};

  static Sprite disc(Point at, double radius, Colour tint) { return {at, {radius, radius}, 0, true, tint}; }
  static Sprite block(Point at, Point reach, Colour tint) { return {at, reach, 0, false, tint}; }

  static Sprite rod(Point from, Point to, double halfWidth, Colour tint) {
    const Point along = to - from;
    return {from + along * 0.5, {along.length() / 2, halfWidth}, std::atan2(along.y, along.x), false, tint};
  }
};

struct View {
  Point centre;
  double metresAcross = 1;
  int width = 1;
  int height = 1;
};

/// Paints sprites in order, as rows of red, green and blue from the top.
inline void paint(std::span<const Sprite> sprites, const View& view, std::vector<std::uint8_t>& pixels) {
  pixels.resize(static_cast<std::size_t>(view.width * view.height * 3));
  for (auto pixel = pixels.begin(); pixel != pixels.end(); pixel += 3) ranges::copy(kNight, pixel);
  const double scale = view.width / view.metresAcross;
  const auto pixelAt = [](double place, int count) { return static_cast<int>(std::clamp(place, 0.0, 1.0 * count)); };
  for (const Sprite& sprite : sprites) {
    const Point offset = (sprite.centre - view.centre) * scale;
    const Point centre{view.width / 2.0 + offset.x, view.height / 2.0 - offset.y};
    const Point half = sprite.halfSize * scale;
    const Point axis{std::cos(sprite.angle), std::sin(sprite.angle)};
    const double reach = half.length() + 1;
    for (int y = pixelAt(centre.y - reach, view.height); y < pixelAt(centre.y + reach, view.height); ++y) {
      for (int x = pixelAt(centre.x - reach, view.width); x < pixelAt(centre.x + reach, view.width); ++x) {
        const Point place{x + 0.5 - centre.x, centre.y - y - 0.5};
        const bool isInside =
            sprite.isDisc ? place.dot(place) <= half.x * half.x
                          : std::abs(place.dot(axis)) <= half.x && std::abs(place.dot({-axis.y, axis.x})) <= half.y;
        if (isInside) ranges::copy(sprite.colour, pixels.begin() + (y * view.width + x) * 3);
      }
    }
  }
}

}  // namespace tfue::samples
