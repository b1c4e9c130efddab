#include "world/PolicyMode.h"

#include <cmath>
#include <cstdio>
#include <iostream>
#include <iterator>
#include <optional>

#include "Core/Files/Files.h"
#include "Core/Json/JsonFields.h"
#include "Core/Policy/PolicyDriver.h"
#include "ExitStatus.h"
#include "world/World.h"

namespace tfue::player {
namespace {

constexpr double kSecondsBetweenFrames = 0.04;

/// Pictures of one episode.
class Film {
 public:
  explicit Film(double delta) : stride_(std::lround(std::ceil(kSecondsBetweenFrames / delta))), delta_(delta) {}

  void addFrameOf(Agent& agent) {
    if (ticks_++ % stride_ != 0) return;
    const Result<Tensor> picture = agent.render();
    if (!picture) return;
    shape_ = picture->shape;
    const auto* first = reinterpret_cast<const std::uint8_t*>(picture->bytes.data());
    pixels_.insert(pixels_.end(), first, first + picture->bytes.size());
  }

  Status save(const std::string& path) const {
    Json line{Json::Kind::Object};
    line.add("height", Json::integer(shape_[0]));
    line.add("width", Json::integer(shape_[1]));
    line.add("seconds", Json::number(static_cast<double>(stride_) * delta_));
    std::puts(writeJson(line).c_str());
    return saveFile(path, pixels_);
  }

 private:
  long stride_;
  double delta_;
  long ticks_ = 0;
  Shape shape_ = {0, 0};
  std::vector<std::uint8_t> pixels_;
};

void printEpisode(const AgentDescription& agent, const EpisodeScore& score) {
  Json metrics{Json::Kind::Object};
  for (const auto& [name, value] : score.metrics) metrics.add(name, Json::number(value));
  Json line{Json::Kind::Object};
  line.add("arena", Json::string(agent.arena));
  line.add("group", Json::string(agent.policy));
  line.add("return", Json::number(score.totalReward));
  line.add("steps", Json::integer(score.steps));
  line.add("metrics", metrics);
  std::puts(writeJson(line).c_str());
}

Status playEpisodes(std::span<const std::string> arguments) {
  const std::vector<std::uint64_t> seeds(std::istream_iterator<std::uint64_t>(std::cin), {});
  Result<World> world = World::make(arguments[0], seeds.size(), true);
  if (!world) return world.failure();
  if (seeds.empty()) return Failure{"Standard input held no seed."};
  ModelStore models;
  models.setLibrary(arguments[2]);
  if (const Status matched = world->matchTraining(models, arguments[1]); !matched) return matched;

  const std::size_t agentsInArena = world->agents.size() / seeds.size();
  std::size_t playing = world->agents.size();
  std::size_t filmed = agentsInArena;
  std::optional<Failure> failure;
  std::optional<PolicyDriver> driver;
  const auto onEpisode = [&](const RosterEntry& agent, const EpisodeScore& score) {
    printEpisode(agent.description, score);
    driver->remove(*agent.hooks);
    --playing;
    if (agent.description.arena == "0") --filmed;
  };
  driver.emplace(models, PolicyListener{[&](const Agent&, const Failure& why) { failure = why; }, onEpisode});
  for (std::size_t index = 0; index < world->agents.size(); ++index) {
    const std::uint64_t seed = seeds[index / agentsInArena];
    driver->add(world->agents[index], {.file = arguments[1], .isSampled = arguments[3] == "sampled", .seed = seed});
  }

  const bool hasFilm = arguments.size() > 4;
  Film film(world->timing.delta);
  while (playing > 0 && !failure) {
    driver->beforeTick(world->timing);
    world->tick(world->timing.delta);
    if (hasFilm && filmed > 0) film.addFrameOf(*world->agents[0]);
    driver->afterTick(world->timing.delta);
  }
  if (failure) return *failure;
  return hasFilm ? film.save(arguments[4]) : Done{};
}

}  // namespace

int runPolicy(std::span<const std::string> arguments) {
  const Status played = arguments.size() < 4 ? Failure{"See `tfue world --help`."} : playEpisodes(arguments);
  return exitStatusOf(played);
}

}  // namespace tfue::player
