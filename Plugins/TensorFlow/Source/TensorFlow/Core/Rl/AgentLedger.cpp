#include "Core/Rl/AgentLedger.h"

#include <algorithm>

#include "Core/Values/Letters.h"
#include "Core/Values/Ranges.h"

namespace tfue {

void AgentLedger::declare(const std::vector<Field>& observations, std::vector<Field> actions) {
  const bool hasRequest = hasRequest_;  // An agent that joins in mid-episode may have asked as it began play.
  *this = AgentLedger();
  hasRequest_ = hasRequest;
  actionFields_ = std::move(actions);
  for (const Field& field : observations) observations_.push_back({field.name});
  isDeclared_ = true;
}

void AgentLedger::startEpisode() {
  action_.clear();
  chosen_.clear();
  total_.reset();
  pending_ = {};
  metrics_.clear();
}

template <typename Named>
Named* AgentLedger::find(std::vector<Named>& items, const char* role, std::string_view name) {
  for (Named& item : items) {
    if (item.name == name || isSameIgnoringCase(item.name, name)) return &item;  // As Blueprint names do.
  }
  if (isDeclared_) fail({std::string("it declares no ") + role + " named '" + std::string(name) + "'."});
  return nullptr;
}

void AgentLedger::setObservation(std::string_view name, std::span<const float> values) {
  if (Observation* observation = find(observations_, "observation", name)) {
    observation->values.assign(values.begin(), values.end());
    observation->isSet = true;
  }
}

// The mask has an entry for each choice of each value of each action, in order.
void AgentLedger::forbidChoice(std::string_view action, std::int32_t choice, std::int32_t index) {
  const Field* const wanted = find(actionFields_, "action", action);
  if (wanted == nullptr) return;
  std::size_t firstEntry = 0;
  for (const Field& field : actionFields_) {
    std::int32_t value = 0;
    for (const std::int32_t count : field.choices) {
      if (&field == wanted && value == index && choice >= 0 && choice < count) {
        const std::size_t entry = firstEntry + static_cast<std::size_t>(choice);
        if (entry >= forbidden_.size()) forbidden_.resize(entry + 1);
        forbidden_[entry] = 1;
        return;
      }
      firstEntry += static_cast<std::size_t>(count);
      ++value;
    }
  }
  fail({"action '" + std::string(action) + "'[" + std::to_string(index) + "] has no choice " + std::to_string(choice) +
        " to forbid."});
}

std::span<const float> AgentLedger::action(std::string_view name) {
  return actionField(action_, name);
}

void AgentLedger::chooseAction(std::string_view name, std::span<const float> values) {
  const std::span<float> place = actionField(chosen_, name);
  if (values.size() == place.size()) return ranges::copy(values, place.begin());
  if (place.empty()) return;
  fail({"Set Action gave '" + std::string(name) + "' " + std::to_string(values.size()) + " values, but it has " +
        std::to_string(place.size()) + "."});
}

Status AgentLedger::writeChosenAction(std::span<float> out) {
  if (failure_) return *std::exchange(failure_, std::nullopt);
  ranges::copy(chosen_, out.begin());
  return Done{};
}

std::span<float> AgentLedger::actionField(std::vector<float>& values, std::string_view name) {
  const Field* const field = find(actionFields_, "action", name);
  if (field == nullptr) return {};
  std::size_t start = 0;
  for (const Field* earlier = actionFields_.data(); earlier != field; ++earlier) start += earlier->size();
  const std::size_t size = field->size();
  if (values.size() < start + size) values.resize(start + size);  // Zeros, before an episode's first action.
  return std::span(values).subspan(start, size);
}

void AgentLedger::end(Ending ending) {
  pending_.ending = std::max<Ending>(pending_.ending, ending);
}

void AgentLedger::fail(Failure failure) {
  if (!failure_) failure_ = std::move(failure);
}

void AgentLedger::followTotal(double total) {
  addReward(static_cast<float>(total - total_.value_or(total)));
  total_ = total;
}

Status AgentLedger::writeObservations(ObservationWriter& out) {
  lastForbidden_.swap(forbidden_);
  forbidden_.clear();
  for (Observation& observation : observations_) {
    if (!std::exchange(observation.isSet, false))
      fail({"Observe did not set its observation '" + observation.name + "'."});
    if (!failure_) out.write(observation.values);
  }
  if (failure_) return *std::exchange(failure_, std::nullopt);
  return Done{};
}

void AgentLedger::writeMask(std::span<std::uint8_t> allowed) const {
  for (std::size_t entry = 0; entry < lastForbidden_.size(); ++entry) {
    if (lastForbidden_[entry] != 0) allowed[entry] = 0;
  }
}

}  // namespace tfue
