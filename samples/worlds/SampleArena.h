#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "Core/Rl/AgentHooks.h"
#include "Core/Rl/SeededRandom.h"
#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"
#include "Sprites.h"

// The sample worlds are headers only, so that the player and an Unreal game module can both compile them.

namespace tfue::samples {

class SampleAgent;

/// The rules of one arena of a sample world.
class SampleArena {
 public:
  virtual ~SampleArena() = default;

  /// Owned by the arena.
  virtual std::vector<SampleAgent*> agents() = 0;
  virtual void tick(double delta) = 0;

  /// Always the same number of sprites, each keeping its kind and colour.
  virtual std::vector<Sprite> sprites() const = 0;
  virtual View overview() const = 0;
};

/// Numbers of an arena that a trainer may set, and the range that makes sense for them.
struct Setting {
  std::string name;
  std::span<double> values;
  double least = -1e6;
  double most = 1e6;
};

/// What the sample worlds' agents have in common: settings as properties, and a picture of their arena.
class SampleAgent : public Agent {
 public:
  Result<AgentDescription> describe() final {
    AgentDescription description = declare();
    description.arena = arenaName;
    for (const Setting& setting : settings()) description.properties.push_back({setting.name, setting.values.size()});
    return description;
  }

  Status readProperty(std::size_t index, std::span<double> values) final {
    ranges::copy(settings()[index].values, values.begin());
    return Done{};
  }

  Status writeProperty(std::size_t index, std::span<const double> values) final {
    const Setting setting = settings()[index];
    if (!ranges::all_of(values, [&](double value) { return value >= setting.least && value <= setting.most; })) {
      return Failure{"'" + setting.name + "' must be from " + numberText(setting.least) + " to " +
                     numberText(setting.most) + "."};
    }
    ranges::copy(values, setting.values.begin());
    return Done{};
  }

  Result<Tensor> render() final {
    if (!canRender) return Failure{kCannotRender};
    const View view = arena().overview();
    std::vector<std::uint8_t> pixels;
    paint(arena().sprites(), view, pixels);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(pixels));
    return Tensor{ElementType::UInt8, {view.height, view.width, 3}, {bytes.begin(), bytes.end()}};
  }

  std::string arenaName;
  bool canRender = true;  ///< False stands in for an engine that was started without graphics.

 protected:
  virtual AgentDescription declare() const = 0;
  virtual std::vector<Setting> settings() = 0;
  virtual const SampleArena& arena() const = 0;
};

/// An arena that is its own, only agent.
class SoloArena : public SampleArena, public SampleAgent {
 public:
  std::vector<SampleAgent*> agents() final { return {this}; }

 protected:
  const SampleArena& arena() const final { return *this; }
};

}  // namespace tfue::samples
