#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <vector>

#include "Core/Scripts/ScriptEvent.h"

namespace tfue {

class Script;

/// An event for a script's listener or, with no script, a task.
struct Delivery {
  std::shared_ptr<Script> script;
  ScriptEvent event;
  std::function<void()> task;
};

/// First in, first out. Unlike a deque it keeps its memory, which a crowd would otherwise allocate anew in each frame.
class DeliveryQueue {
 public:
  std::size_t size() const { return items_.size() - taken_; }
  bool empty() const { return size() == 0; }

  Delivery& add() { return items_.emplace_back(); }

  Delivery take() {
    Delivery first = std::move(items_[taken_++]);
    const bool isMostlyTaken = taken_ > kMostKept && taken_ >= size();
    if (empty() || isMostlyTaken) dropTaken();
    return first;
  }

  /// The events of one call, in order.
  std::vector<ScriptEvent> takeEventsOf(const Script& script, CallId call) {
    dropTaken();
    std::vector<ScriptEvent> events;
    std::erase_if(items_, [&](const Delivery& each) {
      const bool isMeant = each.script.get() == &script && each.event.call == call;
      if (isMeant) events.push_back(each.event);
      return isMeant;
    });
    return events;
  }

 private:
  static constexpr std::size_t kMostKept = 16384;

  void dropTaken() {
    items_.erase(items_.begin(), std::next(items_.begin(), static_cast<std::ptrdiff_t>(taken_)));
    taken_ = 0;
    if (items_.capacity() > kMostKept && items_.empty()) items_.shrink_to_fit();
  }

  std::vector<Delivery> items_;
  std::size_t taken_ = 0;
};

}  // namespace tfue
