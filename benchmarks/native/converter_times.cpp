// Times the texture converters beside a plain loop and beside moving the bytes: converter_times WIDTH HEIGHT.
// Prints a line for each: its name, and the three medians in microseconds, with tabs between.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <random>

#include "Core/Images/FloatPixels.h"
#include "Core/Images/ImageTensor.h"

namespace {

using Work = std::function<void()>;

void compare(const char* name, const Work& ours, const Work& loop, std::size_t bytesIn, std::size_t bytesOut) {
  // A copy reads and writes each byte, so half of the total moves as much.
  const std::vector<char> from((bytesIn + bytesOut) / 2, 1);
  std::vector<char> to(from.size());
  const Work works[] = {ours, loop, [&] { std::memcpy(to.data(), from.data(), from.size()); }};
  std::vector<double> times[3];
  for (int round = 0; round < 21 * 3; ++round) {
    const auto start = std::chrono::steady_clock::now();
    works[round % 3]();
    times[round % 3].push_back(
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  for (std::vector<double>& each : times) std::sort(each.begin(), each.end());
  std::printf("%s\t%f\t%f\t%f\n", name, times[0][10], times[1][10], times[2][10]);
}

/// One element at a time: the fence emits no instruction, and only keeps the compiler from vectorising.
template <typename Step>
Work scalarLoop(std::size_t count, Step step) {
  return [=] {
    for (std::size_t index = 0; index < count; ++index) {
      step(index);
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }
  };
}

std::uint8_t plainByte(float value) {
  return static_cast<std::uint8_t>(std::clamp(value, 0.0f, 1.0f) * 255 + 0.5f);
}

}  // namespace

int main(int, char** arguments) {
  const std::size_t width = std::strtoul(arguments[1], nullptr, 10), height = std::strtoul(arguments[2], nullptr, 10);
  const std::size_t pixels = width * height;
  std::vector<std::uint8_t> bytes(4 * pixels), bytesOut(4 * pixels);
  std::vector<float> floats(4 * pixels), floatsOut(4 * pixels);
  std::generate(bytes.begin(), bytes.end(),
                [random = std::minstd_rand()]() mutable { return std::uint8_t(random() >> 8); });
  tfue::scaleBytes(bytes, 1 / 255.0f, floats);
  const tfue::ImageView image{tfue::PixelFormat::Bgra8, width, height, bytes};
  const std::span<const float> greys = std::span(floats).first(pixels);
  const std::uint8_t* b = bytes.data();
  const float* f = floats.data();
  std::uint8_t* bOut = bytesOut.data();
  float* fOut = floatsOut.data();
  static constexpr std::size_t kSwapped[] = {2, 1, 0, 3};

  compare(
      "Texture to grey floats", [&] { tfue::toGreyFloats(image, false, floatsOut); },
      scalarLoop(pixels, [=](std::size_t i) { fOut[i] = float(b[4 * i] + b[4 * i + 1] + b[4 * i + 2]) / 765; }),
      4 * pixels, 4 * pixels);
  compare(
      "Texture to RGBA floats", [&] { tfue::toRgbaFloats(image, floatsOut); },
      scalarLoop(pixels,
                 [=](std::size_t i) {
                   for (std::size_t c = 0; c < 4; ++c) fOut[4 * i + c] = float(b[4 * i + kSwapped[c]]) / 255;
                 }),
      4 * pixels, 16 * pixels);
  compare(
      "Grey floats to texture", [&] { tfue::fromGreyFloats(greys, bytesOut); },
      scalarLoop(pixels,
                 [=](std::size_t i) {
                   bOut[4 * i] = bOut[4 * i + 1] = bOut[4 * i + 2] = plainByte(f[i]);
                   bOut[4 * i + 3] = 255;
                 }),
      4 * pixels, 4 * pixels);
  compare(
      "RGBA floats to texture", [&] { tfue::fromRgbaFloats(floats, bytesOut); },
      scalarLoop(pixels,
                 [=](std::size_t i) {
                   for (std::size_t c = 0; c < 4; ++c) bOut[4 * i + c] = plainByte(f[4 * i + kSwapped[c]]);
                 }),
      16 * pixels, 4 * pixels);
  compare(
      "Render target's pixels to texture", [&] { tfue::toBytes(image, tfue::PixelFormat::Bgra8, false, bytesOut); },
      scalarLoop(pixels,
                 [=](std::size_t i) {
                   for (std::size_t c = 0; c < 4; ++c) bOut[4 * i + c] = b[4 * i + c];
                 }),
      4 * pixels, 4 * pixels);
  compare(
      "Invert floats", [&] { tfue::invertFloats(greys, floatsOut); },
      scalarLoop(pixels, [=](std::size_t i) { fOut[i] = 1 - f[i]; }), 4 * pixels, 4 * pixels);
  compare(
      "Bytes to floats", [&] { tfue::scaleBytes(bytes, 0.5f, floatsOut); },
      scalarLoop(4 * pixels, [=](std::size_t i) { fOut[i] = float(b[i]) * 0.5f; }), 4 * pixels, 16 * pixels);
  compare(
      "Texture to an RGB float tensor",
      [&] { tfue::toTensor(image, {})->write(std::as_writable_bytes(std::span(floatsOut).first(3 * pixels))); },
      scalarLoop(pixels,
                 [=](std::size_t i) {
                   for (std::size_t c = 0; c < 3; ++c) fOut[3 * i + c] = float(b[4 * i + kSwapped[c]]) / 255;
                 }),
      4 * pixels, 12 * pixels);
  compare(
      "Texture to an RGB byte tensor",
      [&] {
        tfue::toTensor(image, {.range = tfue::ImageRange::Bytes})
            ->write(std::as_writable_bytes(std::span(bytesOut).first(3 * pixels)));
      },
      scalarLoop(pixels,
                 [=](std::size_t i) {
                   for (std::size_t c = 0; c < 3; ++c) bOut[3 * i + c] = b[4 * i + kSwapped[c]];
                 }),
      4 * pixels, 3 * pixels);
}
