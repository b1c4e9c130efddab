#pragma once

#include <map>
#include <utility>

#include "Core/Scripts/ScriptEvent.h"

namespace tfue {

/// Calls by id. It keeps one spare node, so a component that has one call out at a time never allocates for it.
template <typename Value>
class CallMap : public std::map<CallId, Value> {
 public:
  using Map = std::map<CallId, Value>;

  /// For an id above all that it holds.
  void append(CallId call, Value value) {
    if (spare_.empty()) {
      Map::emplace_hint(Map::end(), call, std::move(value));
      return;
    }
    spare_.key() = call;
    spare_.mapped() = std::move(value);
    Map::insert(Map::end(), std::exchange(spare_, {}));
  }

  Value take(typename Map::iterator call) {
    spare_ = Map::extract(call);
    return std::exchange(spare_.mapped(), {});
  }

 private:
  typename Map::node_type spare_;
};

}  // namespace tfue
