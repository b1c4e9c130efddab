// Reads frames from a file, a few bytes at a time, and writes them to another, encoded anew.
// A TensorInput's data goes through the tensor codec as well.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "Core/Link/TensorCodec.h"

using namespace tfue;

namespace {

Result<std::vector<std::byte>> encodeAnew(Frame frame) {
  if (frame.kind != FrameKind::TensorInput) return encodeFrame(frame);
  const std::span<const std::byte> data = std::exchange(frame.data, {});
  const Result<std::vector<SharedTensor>> tensors = decodeTensors({data.begin(), data.end()});
  if (!tensors) return tensors.failure();
  std::vector<std::byte> encoded;
  appendFrame(encoded, frame, std::vector<TensorRecipe>(tensors->begin(), tensors->end()), nullptr);
  return encoded;
}

}  // namespace

int main(int, char** arguments) {
  std::ifstream input(arguments[1], std::ios::binary);
  std::ofstream output(arguments[2], std::ios::binary);
  const auto chunk = static_cast<std::size_t>(std::atoi(arguments[3]));
  FrameReader reader;
  while (true) {
    const Result<std::optional<Frame>> frame = reader.next();
    if (frame && !*frame) {
      const std::span<std::byte> space = reader.space();
      input.read(reinterpret_cast<char*>(space.data()), static_cast<std::streamsize>(std::min(chunk, space.size())));
      if (input.gcount() == 0) return 0;
      reader.commit(static_cast<std::size_t>(input.gcount()));
      continue;
    }
    const Result<std::vector<std::byte>> bytes = frame ? encodeAnew(**frame) : frame.failure();
    if (!bytes) {
      std::puts(bytes.failure().message.c_str());
      return 1;
    }
    output.write(reinterpret_cast<const char*>(bytes->data()), std::ssize(*bytes));
  }
}
