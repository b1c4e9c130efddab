// Hears float32 samples from a file: utterances FILE RATE CHANNELS BLOCK HOLD LONGEST
// Each event is a line with its kind, the second at which it came, and its count of samples. Those replace the file.

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>

#include "Core/Audio/AudioCapture.h"

int main(int, char** arguments) {
  const std::string bytes(std::istreambuf_iterator<char>(std::ifstream(arguments[1], std::ios::binary).rdbuf()), {});
  const std::span<const float> samples(reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float));
  const int rate = std::atoi(arguments[2]), channels = std::atoi(arguments[3]);
  const auto block = static_cast<std::size_t>(std::atoi(arguments[4]) * channels);
  tfue::AudioCapture capture({.utterances = {std::atof(arguments[5]), std::atof(arguments[6])}});

  std::ofstream out(arguments[1], std::ios::binary);
  std::deque<tfue::CaptureEvent> events;
  const auto report = [&](std::size_t heard) {
    for (; !events.empty(); events.pop_front()) {
      const auto* speech = std::get_if<tfue::SpeechEvent>(&events.front());
      if (speech == nullptr) continue;
      constexpr const char* kNames[] = {"started", "split", "ended"};
      std::cout << kNames[static_cast<int>(speech->kind)] << ' ' << static_cast<double>(heard) / channels / rate << ' '
                << speech->samples.size() << '\n';
      out.write(reinterpret_cast<const char*>(speech->samples.data()), std::ssize(speech->samples) * 4);
    }
  };
  for (std::size_t heard = 0; heard < samples.size();) {
    const std::span<const float> next = samples.subspan(heard, std::min(block, samples.size() - heard));
    if (!capture.push(next, rate, channels)) return 1;
    capture.poll(events);
    report(heard += next.size());
  }
  capture.finish(events);
  report(samples.size());
}
