// Times calls from the core's call to the core's event, and the floors beside them. bench_calls.py sends it one
// request a line, and it answers with numbers.

#include <cstdio>
#include <cstring>
#include <iostream>

#include "Core/Platform/ChildProcess.h"
#include "Core/Platform/Win32.h"
#include "Core/Scripts/ScriptHost.h"
#include "Timing.h"

#if !defined(_WIN32)
#include <fcntl.h>
#endif

using namespace tfue;

namespace {

template <typename T>
T must(Result<T> result) {
  if (!result) fail(result.failure().message);
  return std::move(*result);
}

/// A blocking socket, of the kind that the core uses, to a bare Python loop.
class Floor {
 public:
  Floor(const std::string& python, const std::string& folder)
      : child_(must(ChildProcess::start({python, folder + "/floor.py"}))),
        socket_(must(Socket::connect(child_->readLine().value_or(""), Seconds(10)))) {
#if defined(_WIN32)
    u_long isNonBlocking = 0;
    ioctlsocket(static_cast<SOCKET>(socket_.handle()), static_cast<long>(FIONBIO), &isNonBlocking);
#else
    fcntl(static_cast<int>(socket_.handle()), F_SETFL, 0);
#endif
  }

  template <typename Before>
  double time(std::span<const std::byte> bytes, bool isJson, std::size_t count, Before before) {
    const std::uint64_t plan[] = {bytes.size(), count, isJson};
    exchange(std::as_bytes(std::span(plan)));
    return medianMicroseconds(count, [&] {
      before();
      exchange(bytes);
    });
  }

 private:
  void exchange(std::span<const std::byte> bytes) {
    while (!bytes.empty()) bytes = bytes.subspan(must(socket_.send(bytes)));
    std::byte reply[64];
    must(socket_.receive(reply));
  }

  std::unique_ptr<ChildProcess> child_;
  Socket socket_;
};

class Bench final : HostListener, ScriptListener {
 public:
  Bench(const PythonSettings& settings, const ScriptOptions& options)
      : host_(settings, *this), options_(options), script_(host_.beginPlay(options, *this)) {}

  template <typename Call>
  double time(std::size_t count, Call call, Seconds pause = {}) {
    const auto callAndWait = [&] { tickUntil([&, id = call(*script_)] { return lastAnswered_ == id; }); };
    callAndWait();
    return medianMicroseconds(count, callAndWait, pause);
  }

  template <typename IsOver>
  void runFrames(Seconds frameTime, std::size_t events, IsOver isOver) {
    const auto frame = [&] {
      if (events > 0) script_->callFunction("sendEvents", std::to_string(events));
      host_.tick();
    };
    printFrameTimes(frameTime, frame, isOver);
  }

  /// From `send` until `calls` have ended or, with `isGameThread`, the CPU time of the frames at both ends of that.
  template <typename Send>
  double timeCalls(std::size_t calls, std::size_t count, bool isGameThread, Send send) {
    const auto sendAndWait = [&] {
      const std::size_t goal = endedCalls_ + calls;
      send();
      tickUntil([&] { return endedCalls_ >= goal; });
    };
    sendAndWait();
    const double answered = medianMicroseconds(isGameThread ? 1 : count, sendAndWait);
    if (!isGameThread) return answered;
    const auto frame = [&](bool isFirst) {
      if (isFirst) send();
      host_.tick();
    };
    return medianFrameCpu(count, Seconds(answered * 2e-6), endedCalls_, calls, frame);
  }

  double timeCancelling(std::size_t count) {
    std::vector<double> times;
    for (std::size_t index = 0; index < count; ++index) {
      const CallId call = script_->callFunction("endless", "");
      tickUntil([&] { return lastPartial_ == call; });
      times.push_back(microseconds([&] {
        script_->cancel(call);
        tickUntil([&] { return lastAnswered_ == call; });
      }));
    }
    return percentile(times, 0.5);
  }

  /// So many components, set up.
  std::span<const std::shared_ptr<Script>> crowd(std::size_t size) {
    if (crowd_.empty()) crowd_.push_back(script_);
    while (crowd_.size() < size) crowd_.push_back(host_.beginPlay(options_, *this));
    for (const std::shared_ptr<Script>& each : crowd_) tickUntil([&] { return each->isSetUp(); });
    host_.tick();
    return std::span(crowd_).first(size);
  }

  Script& script() { return *script_; }

 private:
  template <typename IsOver>
  void tickUntil(IsOver isOver) {
    for (; !isOver(); host_.tick()) host_.waitForEvents(Seconds(60));
  }

  void onLog(LogLevel, const std::string&) override {}
  void onInstallProgress(const InstallProgress&) override {}
  void onScriptEvent(const ScriptEvent& event) override {
    if (event.kind == EventKind::Error) fail(event.text);
    if (event.kind == EventKind::PartialResult) {
      lastPartial_ = event.call;
    } else if (event.call != 0) {
      lastAnswered_ = event.call;
      ++endedCalls_;
    }
  }

  ScriptHost host_;
  const ScriptOptions options_;
  std::shared_ptr<Script> script_;
  std::vector<std::shared_ptr<Script>> crowd_;
  CallId lastAnswered_ = 0;
  CallId lastPartial_ = 0;
  std::size_t endedCalls_ = 0;
};

std::string textureAsJson(const ImageView& image) {
  std::vector<float> grey(image.width * image.height);
  toGreyFloats(image, false, grey);
  std::string text = R"({"pixels":[)";
  for (const float value : grey) {
    char number[32];
    std::snprintf(number, sizeof number, "%.17g,", static_cast<double>(value));
    text += number;
  }
  text.back() = ']';
  return text + R"(,"size":{"x":)" + std::to_string(image.width) + R"(,"y":)" + std::to_string(image.height) + "}}";
}

/// The requests of bench_crowds.py. Nothing for any other.
std::optional<double> timeCrowdsAndStreams(Bench& bench, std::string work, std::size_t size, std::size_t count) {
  const bool isGameThread = work.ends_with("-frames");
  if (isGameThread) work.resize(work.rfind('-'));
  const std::vector<float> values(work == "whole-batch" ? size * 32 : 32, 0.5F);
  const Shape shape = work == "whole-batch" ? Shape{static_cast<std::int64_t>(size), 32} : Shape{32};
  const TensorView tensor{ElementType::Float32, shape, std::as_bytes(std::span(values))};
  const auto callFunction = [&] { bench.script().callFunction(work, std::to_string(size)); };

  if (work == "crowd" || work == "alone") {
    const std::span<const std::shared_ptr<Script>> crowd = bench.crowd(size);
    return bench.timeCalls(size, count, isGameThread, [&, step = std::size_t{work == "crowd"}] {
      for (std::size_t index = 0; index < size; ++index) crowd[index * step]->sendTensor(tensor);
    });
  }
  if (work == "whole-batch") return bench.timeCalls(1, count, false, [&] { bench.script().sendTensor(tensor); });
  if (work == "sound" || work == "picture") return bench.timeCalls(1, count, isGameThread, callFunction);
  if (work == "stream" || work == "asyncStream") {
    return bench.timeCalls(1, count, false, callFunction) / static_cast<double>(size);
  }
  if (work == "cancel") return bench.timeCancelling(count);
  return std::nullopt;
}

void serve(Bench& bench, Floor& floor, const std::string& work, std::size_t size, std::size_t count) {
  const bool isImage = work.ends_with("texture");
  const std::vector<std::uint8_t> content = noise(isImage ? size * size * 4 : size);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(content));
  const ImageView image{PixelFormat::Bgra8, size, size, content};
  const TensorView tensor{ElementType::Float32, {static_cast<std::int64_t>(size / 4)}, bytes};
  const std::string json = smallJson(work.ends_with("json") ? size : 0);
  const auto small = std::as_bytes(std::span(json));
  const auto sendSmall = [&](Script& script) { return script.sendJson(json); };
  const auto hasRun = [count](std::size_t frames) { return frames >= count; };

  if (work == "json") {
    std::cout << bench.time(count, sendSmall);
  } else if (work == "json-each-frame") {
    std::cout << bench.time(count, sendSmall, Seconds(1.0 / 60));
  } else if (work == "texture") {
    std::cout << bench.time(count, [&](Script& script) { return script.sendTexture(image, false); });
  } else if (work == "tensor") {
    std::cout << bench.time(count, [&](Script& script) { return script.sendTensor(tensor); });
  } else if (work == "floor-json") {
    std::cout << floor.time(small, false, count, [] {});
  } else if (work == "floor-texture") {
    const std::string text = textureAsJson(image);
    std::cout << floor.time(std::as_bytes(std::span(text)), true, count, [] {});
  } else if (work == "floor-tensor") {
    std::cout << floor.time(bytes, false, count, [] {});
  } else if (work == "floor-memcpy") {
    const std::unique_ptr<SharedMemory> memory = must(SharedMemory::create(size));
    std::cout << floor.time(small, false, count, [&] { std::memcpy(memory->bytes().data(), bytes.data(), size); });
  } else if (work == "frames") {
    bench.runFrames(Seconds(0.005), size, hasRun);
  } else if (work == "frames-until-trained") {
    bench.script().beginTraining();
    bench.runFrames(Seconds(1.0 / 60), 0, [&](std::size_t) { return bench.script().pendingCalls() == 0; });
  } else if (work == "train") {
    bench.script().beginTraining();
  } else if (const std::optional<double> time = timeCrowdsAndStreams(bench, work, size, count)) {
    std::cout << *time;
  } else {
    std::cout << must(bench.script().callFunctionAndWait(work, std::to_string(size)));
  }
  std::cout << std::endl;
}

}  // namespace

// Arguments: the plugin, the project, the interpreter, "as-is" or "install", "embedded" or "process", the script.
int main(int, char** arguments) {
  const std::string folder = std::string(arguments[1]) + "/../../benchmarks/calls";
  Floor floor(arguments[3], folder);
  Bench bench({.pluginFolder = arguments[1],
               .projectFolder = arguments[2],
               .scriptsFolder = folder,
               .python = arguments[3],
               .usePythonAsIs = std::string_view(arguments[4]) == "as-is"},
              {.module = arguments[6],
               .placement = std::string_view(arguments[5]) == "embedded" ? Placement::Embedded : Placement::Process,
               .shouldTrain = false});
  std::string work;
  for (std::size_t size = 0, count = 0; std::cin >> work >> size >> count;) serve(bench, floor, work, size, count);
  bench.script().endPlay();
}
