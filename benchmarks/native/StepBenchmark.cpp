// The game's side of bench_environments.py. Its arguments: KIND ARENAS OBSERVATION, where OBSERVATION is a count of
// floats, or "camera" and its side as in "camera84", and KIND is
//   game       the core, with a game's flags
//   raw        the floor: the same numbers over blocking TCP, with no header and no checks
//   godot PORT what godot-rl's client expects, encoded once beforehand so that only the client's cost counts

#include <fcntl.h>
#include <sys/socket.h>

#include <cstdio>
#include <string>
#include <vector>

#include "Core/Rl/TrainerLink.h"
#include "Core/Values/Floats.h"

namespace {

using namespace tfue;

constexpr std::size_t kActionSize = 2;

/// An agent has floats or a square camera.
struct Observation {
  std::size_t floats = 0;
  std::int64_t side = 0;

  std::size_t cameraBytes() const { return static_cast<std::size_t>(side * side * 3); }
};

class StillAgent final : public Agent {
 public:
  explicit StillAgent(Observation size)
      : side_(size.side), values_(size.floats, 0.25F), pixels_(size.cameraBytes(), 7) {}

  Result<AgentDescription> describe() override {
    const Field seen =
        values_.empty() ? Field::bytes("camera", {side_, side_, 3}) : Field::box("state", {std::ssize(values_)});
    return AgentDescription{
        .name = "agent", .observations = {seen}, .actions = {Field::box("move", {kActionSize}, -1, 1)}};
  }

  Status observe(ObservationWriter& out) override {
    values_.empty() ? out.write(pixels_) : out.write(values_);
    return Done{};
  }

  void reset(std::int32_t) override {}
  void act(std::span<const float> action, bool) override { reward_ = action[0]; }
  RewardAndEnding computeReward() override { return {.reward = reward_}; }

 private:
  std::int64_t side_;
  std::vector<float> values_;
  std::vector<std::uint8_t> pixels_;
  float reward_ = 0;
};

void announce(std::uint16_t port) {
  std::printf("%d\n", port);
  std::fflush(stdout);
}

int runGame(std::size_t arenas, Observation observation, std::span<const std::string> flags) {
  AgentList agents;
  while (agents.size() < arenas) agents.push_back(std::make_shared<StillAgent>(observation));
  const Result<TrainerSettings> settings = withCommandLine({.port = 0, .timing = {1, 0.02}}, flags);
  const auto link = TrainerLink::open(*settings, {.findAgents = [&] { return agents; }});
  if (!link) return 1;
  announce((*link)->port());
  (*link)->run([](double) {});
  return 0;
}

int blocking(const Socket& socket) {
  fcntl(static_cast<int>(socket.handle()), F_SETFL, 0);
  return static_cast<int>(socket.handle());
}

bool receiveExactly(int socket, void* buffer, std::size_t size) {
  return recv(socket, buffer, size, MSG_WAITALL) == static_cast<ssize_t>(size);
}

int runRaw(std::size_t arenas, Observation observation) {
  const Result<Socket> listener = Socket::listen("127.0.0.1", 0);
  announce(listener->localPort());
  listener->waitUntilReadable(Seconds(60));
  const std::optional<Socket> client = listener->accept();
  const int socket = blocking(*client);
  std::vector<float> actions(arenas * kActionSize);
  // Each arena's observation, reward and two flags.
  const std::vector<char> reply(arenas * (observation.cameraBytes() + 4 * observation.floats + 6));
  while (receiveExactly(socket, actions.data(), 4 * actions.size())) send(socket, reply.data(), reply.size(), 0);
  return 0;
}

std::string jsonListOf(std::size_t count, const std::function<std::string()>& item) {
  std::string list = "[" + item();
  while (--count > 0) list += "," + item();
  return list + "]";
}

int runGodot(std::size_t arenas, std::size_t floats, const std::string& port) {
  Result<Socket> trainer = Failure{};
  for (const auto deadline = deadlineAfter(Seconds(60)); !trainer && Clock::now() < deadline;) {
    trainer = Socket::connect("127.0.0.1:" + port, Seconds(1));
  }
  if (!trainer) return 1;
  const int socket = blocking(*trainer);
  const auto framed = [](const std::string& json) {
    const auto size = static_cast<std::uint32_t>(json.size());
    return std::string(reinterpret_cast<const char*>(&size), 4) + json;
  };
  SeededRandom random(1);
  const auto number = [&] { return numberText(static_cast<float>(random.uniform(-1, 1))); };
  const std::string info =
      framed(R"({"type":"env_info","action_space":{"move":{"action_type":"continuous","size":2}},"n_agents":)" +
             std::to_string(arenas) + R"(,"observation_space":{"obs":{"space":"box","size":[)" +
             std::to_string(floats) + "]}}}");
  const std::string step = framed(
      R"({"type":"step","obs":)" + jsonListOf(arenas, [&] { return "{\"obs\":" + jsonListOf(floats, number) + "}"; }) +
      ",\"reward\":" + jsonListOf(arenas, number) + ",\"done\":" + jsonListOf(arenas, [] { return "false"; }) + "}");
  std::string request;
  for (std::uint32_t size = 0, count = 0; receiveExactly(socket, &size, 4); ++count) {
    request.resize(size);
    receiveExactly(socket, request.data(), size);
    const std::string& reply = count == 1 ? info : step;
    if (count > 0) send(socket, reply.data(), reply.size(), MSG_NOSIGNAL);  // The handshake has no reply.
  }
  return 0;
}

}  // namespace

int main(int count, char** values) {
  const std::vector<std::string> arguments(values + 1, values + count);
  const std::size_t arenas = std::stoul(arguments[1]);
  constexpr std::string_view kCamera = "camera";
  const Observation observation = arguments[2].starts_with(kCamera)
                                      ? Observation{.side = std::stol(arguments[2].substr(kCamera.size()))}
                                      : Observation{.floats = std::stoul(arguments[2])};
  if (arguments[0] == "raw") return runRaw(arenas, observation);
  if (arguments[0] == "godot") return runGodot(arenas, observation.floats, arguments[3]);
  return runGame(arenas, observation, arguments);
}
