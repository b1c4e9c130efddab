#pragma once

// What the benchmark programs share.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "Core/Platform/System.h"

namespace tfue {

/// An object of two numbers, or of more.
inline std::string smallJson(std::size_t numbers) {
  std::string text = R"({"a":1.5,"b":2)";
  for (std::size_t index = 2; index < numbers; ++index) text += ",\"n" + std::to_string(index) + "\":1.5";
  return text + "}";
}

[[noreturn]] inline void fail(const std::string& why) {
  std::fprintf(stderr, "%s\n", why.c_str());
  std::_Exit(1);
}

inline double percentile(std::vector<double> values, double fraction) {
  std::sort(values.begin(), values.end());
  return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size() - 1))];
}

template <typename Work>
double microseconds(Work&& work) {
  const Clock::time_point start = Clock::now();
  work();
  return Seconds(Clock::now() - start).count() * 1e6;
}

template <typename Work>
double medianMicroseconds(std::size_t count, Work work, Seconds pause = {}) {
  std::vector<double> times;
  for (std::size_t index = 0; index < count; ++index) {
    times.push_back(microseconds(work));
    if (pause.count() > 0) std::this_thread::sleep_for(pause);
  }
  return percentile(times, 0.5);
}

/// Prints the median, 99.9th percentile and longest time of a frame: first CPU, then wall.
template <typename Frame, typename IsOver>
void printFrameTimes(Seconds frameTime, Frame frame, IsOver isOver) {
  std::vector<double> cpu, wall;
  for (Clock::time_point next = Clock::now(); !isOver(cpu.size()); std::this_thread::sleep_until(next)) {
    wall.push_back(microseconds([&] {
      const Seconds cpuAtStart = threadCpuTime();
      frame();
      cpu.push_back((threadCpuTime() - cpuAtStart).count() * 1e6);
    }));
    next += std::chrono::duration_cast<Clock::duration>(frameTime);
  }
  for (const auto& times : {cpu, wall}) {
    std::cout << percentile(times, 0.5) << ' ' << percentile(times, 0.999) << ' ' << percentile(times, 1) << ' ';
  }
}

/// The median CPU time, in microseconds, of the frames from one that makes `calls` calls until `ended` counts them all.
/// `frame(isFirst)` runs one. The pause between frames leaves Python time to answer.
template <typename Frame>
double medianFrameCpu(std::size_t count, Seconds pause, const std::size_t& ended, std::size_t calls, Frame frame) {
  std::vector<double> times(count);
  for (double& time : times) {
    bool isFirst = true;
    for (const std::size_t goal = ended + calls; ended < goal; isFirst = false) {
      std::this_thread::sleep_for(std::max(pause, Seconds(0.003)));
      const Seconds cpuAtStart = threadCpuTime();
      frame(isFirst);
      time += (threadCpuTime() - cpuAtStart).count() * 1e6;
    }
  }
  return percentile(times, 0.5);
}

inline std::vector<std::uint8_t> noise(std::size_t size) {
  std::minstd_rand random;
  std::vector<std::uint8_t> bytes(size);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random() >> 8);
  return bytes;
}

}  // namespace tfue
