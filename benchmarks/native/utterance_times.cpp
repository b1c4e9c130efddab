// The CPU seconds that a capture spends on a WAV file, in blocks of a frame: utterance_times FILE.wav
// It prints the device thread's, the game thread's, and the count of utterances.

#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>

#include "Core/Audio/AudioCapture.h"
#include "Core/Audio/Wav.h"
#include "Core/Platform/System.h"

int main(int, char** arguments) {
  std::ifstream file(arguments[1], std::ios::binary);
  const tfue::Result<tfue::Pcm> pcm =
      tfue::readWav(std::vector<std::uint8_t>(std::istreambuf_iterator<char>(file), {}));
  if (!pcm) return 1;
  const tfue::AudioFormat format = pcm->format;
  const std::vector<float> samples = tfue::decodePcm(pcm->bytes, format.bitsPerSample);
  const auto block = static_cast<std::size_t>(format.sampleRate / 60 * format.channels);

  tfue::AudioCapture capture({});
  std::deque<tfue::CaptureEvent> events;
  tfue::Seconds device(0), game(0);
  int utterances = 0;
  for (std::size_t heard = 0; heard + block <= samples.size(); heard += block) {
    const tfue::Seconds start = tfue::threadCpuTime();
    if (!capture.push(std::span(samples).subspan(heard, block), format.sampleRate, format.channels)) return 1;
    const tfue::Seconds pushed = tfue::threadCpuTime();
    capture.poll(events);
    device += pushed - start;
    game += tfue::threadCpuTime() - pushed;
    for (; !events.empty(); events.pop_front()) {
      const auto* speech = std::get_if<tfue::SpeechEvent>(&events.front());
      if (speech != nullptr && !speech->samples.empty()) ++utterances;
    }
  }
  std::cout << device.count() << ' ' << game.count() << ' ' << utterances << '\n';
}
