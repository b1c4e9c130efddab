// libFuzzer's entry to the core's parsers. The variable PARSER chooses one. Each must survive any bytes, and
// what it accepts must come back the same after being written again.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "Core/Audio/Wav.h"
#include "Core/Json/Json.h"
#include "Core/Link/TensorCodec.h"

using namespace tfue;
using Bytes = std::span<const std::uint8_t>;

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void frames(Bytes input) {
  FrameReader reader(1 << 20);
  std::vector<std::byte> again;
  for (Bytes rest = input; !rest.empty();) {
    const std::span<std::byte> space = reader.space();
    const std::size_t count = std::min({rest.size(), space.size(), std::size_t{1} + rest.back()});
    std::memcpy(space.data(), rest.data(), count);
    reader.commit(count);
    rest = rest.subspan(count);
    while (true) {
      const Result<std::optional<Frame>> frame = reader.next();
      if (!frame) return;
      if (!*frame) break;
      appendFrame(again, **frame);
      if (const auto tensors = decodeTensors({(*frame)->data.begin(), (*frame)->data.end()})) {
        for (const SharedTensor& tensor : *tensors) require(bool(validate(tensor.view())));
      }
    }
  }
  require(std::ranges::equal(again, std::as_bytes(input.first(again.size()))));
}

void wav(Bytes input) {
  const Result<Pcm> sound = readWav(input);
  if (!sound) return;
  require(peakLevel(decodePcm(sound->bytes, sound->format.bitsPerSample)) <= 1);
  const Result<std::vector<std::uint8_t>> file = writeWav(sound->format, sound->bytes);
  require(bool(file));
  const Result<Pcm> again = readWav(*file);
  require(again && again->bytes == sound->bytes);
}

void json(Bytes input) {
  const Result<Json> value = parseJson({reinterpret_cast<const char*>(input.data()), input.size()});
  if (!value) return;
  const std::string text = writeJson(*value);
  const Result<Json> again = parseJson(text);
  require(again && writeJson(*again) == text);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string_view name = std::getenv("PARSER");
  if (name == "frames") {
    frames({data, size});
  } else if (name == "wav") {
    wav({data, size});
  } else {
    json({data, size});
  }
  return 0;
}
