#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "Core/Scene/SceneAccess.h"

namespace tfue {

/// Movement input and forces last one frame in the engine, and a script's tick may take several. So those that a tick
/// gives are given again in each frame, until the next tick gives others or ends without.
class HeldInput {
 public:
  /// Makes the call, and keeps it if it succeeds.
  Result<Json> call(SceneAccess& access, ObjectId object, const std::string& function, const Json& arguments) {
    Result<Json> result = access.call(object, function, arguments);
    if (!result) return result;
    Calls& calls = calls_[{object, function}];
    if (calls.tick != tick_) calls.arguments.clear();
    calls.tick = tick_;
    calls.lastMade = access.scene().time();
    if (calls.arguments.size() < kMostOfOneFunction) calls.arguments.push_back(arguments);
    return result;
  }

  void beginTick() {
    std::erase_if(calls_, [this](const auto& entry) { return entry.second.tick != tick_; });
    ++tick_;
  }

  /// Makes those that have not been made in this frame.
  void repeat(SceneAccess& access) {
    const double now = calls_.empty() ? 0 : access.scene().time();
    for (auto& [target, calls] : calls_) {
      if (std::exchange(calls.lastMade, now) >= now) continue;
      for (const Json& arguments : calls.arguments) {
        if (!access.scene().isValid(target.first) || !access.call(target.first, target.second, arguments)) break;
      }
    }
  }

 private:
  static constexpr std::size_t kMostOfOneFunction = 256;

  struct Calls {
    std::vector<Json> arguments;
    std::uint64_t tick = 0;
    double lastMade = 0;  // By the world's time.
  };

  std::map<std::pair<ObjectId, std::string>, Calls> calls_;
  std::uint64_t tick_ = 0;
};

}  // namespace tfue
