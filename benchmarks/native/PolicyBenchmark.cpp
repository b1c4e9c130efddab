// PolicyBenchmark LIBRARY MODEL AGENTS FRAMES MODE prints the game thread's median microseconds in a frame in which
// every agent decides. The model takes 64 floats and gives 4. Each agent is an arena of its own, the costliest case.
//   batched, sampled, off-thread   the core's driver
//   each                           one ONNX Runtime run for each agent, with its tensors made once and reused

#include <algorithm>
#include <array>
#include <cstdio>
#include <thread>

#include "Core/Policy/PolicyDriver.h"
#include "Timing.h"

namespace {

using namespace tfue;

class Walker final : public Agent {
 public:
  Result<AgentDescription> describe() override {
    return AgentDescription{
        .name = "walker", .observations = {Field::box("senses", {64})}, .actions = {Field::box("move", {4}, -1, 1)}};
  }

  void reset(std::int32_t seed) override {
    SeededRandom random(static_cast<std::uint64_t>(seed));
    for (float& sense : senses) sense = static_cast<float>(random.uniform(-1, 1));
  }

  Status observe(ObservationWriter& out) override {
    out.write(senses);
    return Done{};
  }

  void act(std::span<const float> action, bool) override { std::ranges::copy(action, senses.begin()); }
  RewardAndEnding computeReward() override { return {}; }

  std::array<float, 64> senses{};
};

using Walkers = std::vector<std::shared_ptr<Walker>>;

double timeDriver(const std::string& library, PolicyOptions options, const Walkers& walkers, std::size_t frames) {
  ModelStore models;
  models.setLibrary(library);
  PolicyDriver driver(models, {[](const Agent&, const Failure& failure) { fail(failure.message); }});
  for (const std::shared_ptr<Walker>& walker : walkers) {
    driver.add(walker, options);
    ++options.seed;
  }
  const auto frame = [&] {
    driver.beforeTick({1, 1.0 / 60});
    driver.afterTick(1.0 / 60);
  };
  std::vector<double> times;
  while (times.size() < frames) {
    while (driver.isBusy()) std::this_thread::sleep_for(Seconds(1e-4));
    times.push_back(microseconds(frame));
  }
  return percentile(times, 0.5);
}

double timeEach(const std::string& library, const std::string& file, const Walkers& walkers, std::size_t frames) {
  const Result<const OnnxRuntime*> runtime = OnnxRuntime::load(library);
  if (!runtime) fail(runtime.failure().message);
  const ort::Api& api = (*runtime)->api;
  OnnxCalls call(api);
  ort::SessionOptions* options = nullptr;
  ort::Session* session = nullptr;
  const std::basic_string<ort::PathChar> path(file.begin(), file.end());
  call(api.CreateSessionOptions, &options);
  call(api.SetIntraOpNumThreads, options, 1);
  call(api.CreateSession, (*runtime)->environment, path.c_str(), options, &session);

  const auto tensorOver = [&](std::span<float> values) {
    const std::int64_t shape[] = {1, std::ssize(values)};
    ort::Value* value = nullptr;
    call(api.CreateTensorWithDataAsOrtValue, (*runtime)->memory, values.data(), values.size_bytes(), shape,
         std::size(shape), ort::DataType::Float32, &value);
    return value;
  };
  std::array<float, 64> senses{};
  std::array<float, 4> action{};
  ort::Value* input = tensorOver(senses);
  ort::Value* output = tensorOver(action);
  const char* const names[] = {"obs", "actions"};
  std::int32_t seed = 0;
  for (const std::shared_ptr<Walker>& walker : walkers) walker->reset(seed++);
  const auto frame = [&] {
    for (const std::shared_ptr<Walker>& walker : walkers) {
      senses = walker->senses;
      call(api.Run, session, nullptr, names, &input, 1U, names + 1, 1U, &output);
      walker->act(action, true);
    }
    if (call.error) fail(*call.error);
  };
  return medianMicroseconds(frames, frame);
}

}  // namespace

int main(int count, char** values) {
  if (count != 6) fail("Usage: PolicyBenchmark LIBRARY MODEL AGENTS FRAMES MODE");
  Walkers walkers(std::stoul(values[3]));
  std::ranges::generate(walkers, [] { return std::make_shared<Walker>(); });
  const std::size_t frames = std::stoul(values[4]);
  const std::string mode = values[5];
  const PolicyOptions options{.file = values[2], .isSampled = mode == "sampled", .isOffThread = mode == "off-thread"};
  std::printf("%f\n", mode == "each" ? timeEach(values[1], values[2], walkers, frames)
                                     : timeDriver(values[1], options, walkers, frames));
  return 0;
}
