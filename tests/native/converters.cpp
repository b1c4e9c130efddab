// Runs the core's image, audio and JSON code for the Python tests: converters FILE VERB NUMBER...
// The output replaces the file. A failure is printed, with status 1.

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>

#include "Core/Audio/AudioChunker.h"
#include "Core/Audio/Wav.h"
#include "Core/Images/ImageTensor.h"
#include "Core/Json/Json.h"

namespace {

using Bytes = std::vector<std::uint8_t>;
using Numbers = std::vector<int>;

template <typename T>
T orExit(tfue::Result<T> result) {
  if (result) return std::move(*result);
  std::cerr << result.failure().message;
  std::exit(1);
}

template <typename Items>
Bytes bytesOf(const Items& items) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(items.data());
  return {first, first + items.size() * sizeof items[0]};
}

std::span<const float> floatsOf(const Bytes& bytes) {
  return {reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float)};
}

tfue::ImageTensorOptions optionsOf(const int* n) {
  return {n[0], n[1], tfue::ImageChannels(n[2]), tfue::ImageRange(n[3]), n[4] != 0, n[5] != 0};
}

// format width height, then the options
Bytes imageToTensor(const Bytes& pixels, const Numbers& n) {
  const tfue::ImageView image{tfue::PixelFormat(n[0]), std::size_t(n[1]), std::size_t(n[2]), pixels};
  return bytesOf(orExit(tfue::toTensor(image, optionsOf(&n[3]))).make().bytes);
}

// the options, then the shape
Bytes tensorToImage(const Bytes& values, const Numbers& n) {
  return orExit(tfue::toImage(floatsOf(values), {n.begin() + 6, n.end()}, optionsOf(&n[0]))).bytes;
}

Bytes halfFloats(const Bytes& halves, const Numbers&) {
  return tfue::fromHalfFloats(halves.data(), halves.size() / 8, 1, 0).bytes;
}

// rate channels, wanted rate and channels, frames in each push
Bytes resample(const Bytes& input, const Numbers& n) {
  tfue::AudioChunker chunker({n[2], 32, n[3]});
  std::vector<float> out;
  const auto take = [&] {
    for (const tfue::AudioChunk& chunk : chunker.take())
      out.insert(out.end(), chunk.samples.begin(), chunk.samples.end());
  };
  for (std::span<const float> rest = floatsOf(input); !rest.empty(); take()) {
    const auto block = rest.first(std::min(rest.size(), std::size_t(n[4] * n[1])));
    orExit(chunker.push(block, n[0], n[1]));
    rest = rest.subspan(block.size());
  }
  chunker.finish();
  take();
  return bytesOf(out);
}

// Through floats, so that the PCM codec is on the way. Floats hold at most 24 bits.
Bytes rewriteWav(const Bytes& file, const Numbers&) {
  const tfue::Pcm pcm = orExit(tfue::readWav(file));
  const int bits = pcm.format.bitsPerSample;
  return orExit(tfue::writeWav(pcm.format, tfue::encodePcm(tfue::decodePcm(pcm.bytes, bits), bits)));
}

void reformatNumbers(tfue::Json& value) {
  for (tfue::Json& item : value.items) reformatNumbers(item);
  if (value.kind != tfue::Json::Kind::Number) return;
  const std::optional<std::int64_t> whole = value.toInteger();
  value = whole ? tfue::Json::integer(*whole) : tfue::Json::number(value.toNumber().value_or(0));
}

Bytes rewriteJson(const Bytes& text, const Numbers&) {
  tfue::Json value = orExit(tfue::parseJson(std::string(text.begin(), text.end())));
  reformatNumbers(value);
  return bytesOf(tfue::writeJson(value));
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, Bytes (*)(const Bytes&, const Numbers&)> verbs = {
      {"tensor", imageToTensor}, {"image", tensorToImage}, {"halves", halfFloats},
      {"resample", resample},    {"wav", rewriteWav},      {"json", rewriteJson}};
  Numbers numbers;
  for (int index = 3; index < count; ++index) numbers.push_back(std::atoi(arguments[index]));
  const Bytes input(std::istreambuf_iterator<char>(std::ifstream(arguments[1], std::ios::binary).rdbuf()), {});
  const Bytes output = verbs.at(arguments[2])(input, numbers);
  std::ofstream(arguments[1], std::ios::binary).write(reinterpret_cast<const char*>(output.data()), std::ssize(output));
}
