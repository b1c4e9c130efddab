#include "Core/Rl/AgentLedger.h"

#include <algorithm>

#include "Core/Values/Letters.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

// Blueprint names ignore case.
bool areSameName(std::string_view first, std::string_view second) {
  return first == second || ranges::equal(first, second, {}, smallLetter, smallLetter);
}

}  // namespace

void AgentLedger::declare(std::vector<Field> observations, std::vector<Field> actions) {
  const bool hasRequest = hasRequest_;  // An agent that joins in mid-episode may have asked as it began play.
  *this = AgentLedger();
  hasRequest_ = hasRequest;
  observationFields_ = std::move(observations);
  actionFields_ = std::move(actions);
  observations_.resize(observationFields_.size());
  isDeclared_ = true;
}

void AgentLedger::startEpisode() {
  action_.clear();
  chosen_.clear();
  total_.reset();
  pending_ = {};
  metrics_.clear();
}

std::optional<std::size_t> AgentLedger::find(const std::vector<Field>& fields, const char* role,
                                             std::string_view name) {
  const auto found = ranges::find_if(fields, [&](const Field& field) { return areSameName(field.name, name); });
  if (found != fields.end()) return static_cast<std::size_t>(found - fields.begin());
  if (isDeclared_) fail({std::string("it declares no ") + role + " named '" + std::string(name) + "'."});
  return std::nullopt;
}

void AgentLedger::setObservation(std::string_view name, std::span<const float> values) {
  if (const auto field = find(observationFields_, "observation", name)) {
    observations_[*field].values.assign(values.begin(), values.end());
    observations_[*field].isSet = true;
  }
}

void AgentLedger::forbidChoice(std::string_view action, std::int32_t choice, std::int32_t index) {
  const auto field = find(actionFields_, "action", action);
  if (!field) return;
  std::size_t entry = 0;
  for (std::size_t before = 0; before <= *field; ++before) {
    for (std::int32_t value = 0; const std::int32_t count : actionFields_[before].choices) {
      if (before == *field && value++ == index && choice >= 0 && choice < count) {
        forbidden_.insert(entry + static_cast<std::size_t>(choice));
        return;
      }
      entry += static_cast<std::size_t>(count);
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
  const auto field = find(actionFields_, "action", name);
  if (!field) return {};
  std::size_t start = 0;
  for (std::size_t before = 0; before < *field; ++before) start += actionFields_[before].size();
  const std::size_t size = actionFields_[*field].size();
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
  lastForbidden_ = std::exchange(forbidden_, {});
  for (std::size_t field = 0; field < observations_.size(); ++field) {
    if (!std::exchange(observations_[field].isSet, false))
      fail({"Observe did not set its observation '" + observationFields_[field].name + "'."});
    if (!failure_) out.write(observations_[field].values);
  }
  if (failure_) return *std::exchange(failure_, std::nullopt);
  return Done{};
}

void AgentLedger::writeMask(std::span<std::uint8_t> allowed) const {
  for (const std::size_t entry : lastForbidden_) allowed[entry] = 0;
}

}  // namespace tfue
