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
    // A frame may end between two calls of one tick, so each replaces only the call that the last tick made in its
    // place.
    Calls& calls = calls_[{object, function}];
    Call made{arguments, access.scene().time()};
    if (calls.renewed < calls.held.size()) {
      calls.held[calls.renewed++] = std::move(made);
    } else if (calls.renewed < kMostOfOneFunction) {
      calls.held.push_back(std::move(made));
      ++calls.renewed;
    }
    return result;
  }

  void beginTick() {
    std::erase_if(calls_, [](const auto& entry) { return entry.second.renewed == 0; });
    for (auto& [target, calls] : calls_) {
      calls.held.resize(calls.renewed);
      calls.renewed = 0;
    }
  }

  /// Makes those that have not been made in this frame.
  void repeat(SceneAccess& access) {
    const double now = calls_.empty() ? 0 : access.scene().time();
    for (auto& [target, calls] : calls_) {
      for (Call& each : calls.held) {
        const bool isMadeInThisFrame = each.lastMade >= now;
        each.lastMade = now;
        if (isMadeInThisFrame) continue;
        if (!access.scene().isValid(target.first) || !access.call(target.first, target.second, each.arguments)) break;
      }
    }
  }

 private:
  static constexpr std::size_t kMostOfOneFunction = 256;

  struct Call {
    Json arguments;
    double lastMade = 0;  // By the world's time.
  };

  struct Calls {
    std::vector<Call> held;
    std::size_t renewed = 0;  // How many of them the present tick has given.
  };

  std::map<std::pair<ObjectId, std::string>, Calls> calls_;
};

}  // namespace tfue
