#include "Core/Policy/PolicyFile.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "Core/Policy/PolicyMetadata.h"
#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr char kFirstFormat[] = "1";
constexpr char kLatestFormat[] = "2";

template <typename Items, typename Describe>
std::string listInWords(const Items& items, Describe describeItem) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + describeItem(item);
  return text;
}

std::string describeField(const Field& field) {
  const Shape sizes = field.choices.empty() ? field.shape : Shape(field.choices.begin(), field.choices.end());
  return field.name + " (" + std::string(kFieldKindNames[static_cast<int>(field.kind)]) + " " + describeShape(sizes) +
         (field.type == ElementType::UInt8 ? " of bytes)"
          : field.isEntityList             ? " of entities)"
                                           : ")");
}

bool areAlike(const Field& one, const Field& other) {
  return one.name == other.name && one.kind == other.kind && one.shape == other.shape && one.type == other.type &&
         one.choices == other.choices && one.isEntityList == other.isEntityList;
}

Failure mismatch(const std::string& what, const std::string& trained, const std::string& present) {
  return {what + " " + trained + " for the policy, and " + present + " for the agent."};
}

Status compareActions(const Field& trained, const Field& present) {
  if (!trained.inputs.empty() && !present.inputs.empty() && trained.inputs != present.inputs) {
    const auto names = [](const Field& field) { return listInWords(field.inputs, std::identity()); };
    return mismatch("action '" + trained.name + "' drives", names(trained), names(present));
  }
  for (std::size_t index = 0; trained.kind == FieldKind::Box && index < trained.size(); ++index) {
    const auto bounds = [index](const Field& field) {
      const std::size_t place = field.low.size() > 1 ? index : 0;
      return numberText(field.low[place] + 0.0F) + " to " + numberText(field.high[place] + 0.0F);
    };
    if (bounds(trained) != bounds(present)) {
      return mismatch("the bounds of action '" + trained.name + "' are", bounds(trained), bounds(present));
    }
  }
  return Done{};
}

Status compareLayouts(const PolicyLayout& trained, const AgentDescription& agent) {
  const auto names = [](const std::vector<Field>& fields) { return listInWords(fields, describeField); };
  if (!ranges::equal(trained.observations, agent.observations, areAlike)) {
    return mismatch("the observations are", names(trained.observations), names(agent.observations));
  }
  if (!ranges::equal(trained.actions, agent.actions, areAlike)) {
    return mismatch("the actions are", names(trained.actions), names(agent.actions));
  }
  for (std::size_t index = 0; index < agent.actions.size(); ++index) {
    if (const Status same = compareActions(trained.actions[index], agent.actions[index]); !same) return same;
  }
  const bool hasMask = AgentGroup(agent).maskSize > 0;
  if (trained.hasMask == hasMask) return Done{};
  return mismatch("action masks are", hasMask ? "off" : "on", hasMask ? "on" : "off");
}

std::string describePeriod(StepTiming timing) {
  return std::to_string(timing.ticks) + " x " + numberText(static_cast<float>(timing.delta)) + " s";
}

/// Nothing if the model leaves it open.
std::optional<std::size_t> rowSizeOf(const OnnxPort& port) {
  if (port.shape.empty()) return std::nullopt;
  const Result<std::size_t> size = byteSize(ElementType::UInt8, Shape(port.shape.begin() + 1, port.shape.end()));
  return size ? std::optional(*size) : std::nullopt;
}

}  // namespace

std::size_t totalSize(const std::vector<Field>& fields) {
  std::size_t size = 0;
  for (const Field& field : fields) size += field.size();
  return size;
}

Result<PolicyFile> PolicyFile::read(std::shared_ptr<const OnnxModel> model) {
  PolicyFile file;
  file.model_ = model;
  const std::optional<std::string> format = model->metadata("tfue.format");
  if (!format) {
    const std::vector<OnnxPort>& inputs = model->inputs();
    if (inputs.size() == 1 && inputs[0].name == "obs" && inputs[0].type == ElementType::Float32 &&
        ranges::count(model->outputs(), "actions", &OnnxPort::name) > 0) {
      return file;
    }
    return Failure{model->path() + " is no policy. It is not from `tfue export`, so it needs one input of floats, " +
                   "obs, and an output, actions. It takes " + describePorts(inputs) + " and gives " +
                   describePorts(model->outputs()) + "."};
  }
  if (*format != kFirstFormat && *format != kLatestFormat) {
    return Failure{model->path() + " has format " + *format + ", and this plugin reads up to " + kLatestFormat +
                   ". Upgrade the plugin."};
  }
  Result<PolicyMetadata> metadata = readPolicyMetadata(model->metadata("tfue.layout").value_or(""));
  if (!metadata) return Failure{model->path() + " has a damaged layout: " + metadata.failure().message};
  file.layouts_ = std::move(metadata->layouts);
  file.timing_ = metadata->timing;
  return file;
}

Result<PolicyLayout> PolicyFile::layoutFor(const AgentDescription& agent, StepTiming timing) const {
  Result<PolicyLayout> layout = layouts_.empty() ? plainLayout(agent) : describedLayout(agent, timing);
  if (layout) return layout;
  return Failure{model_->path() + " does not fit agent " + agent.name + ": " + layout.failure().message};
}

Result<PolicyLayout> PolicyFile::describedLayout(const AgentDescription& agent, StepTiming timing) const {
  const auto layout = ranges::find_if(layouts_, [&](const PolicyLayout& each) {
    return layouts_.size() == 1 ||
           (ranges::count(each.groups, agent.policy) > 0 && (each.agent.empty() || each.agent == agent.name));
  });
  if (layout == layouts_.end()) {
    const auto name = [](const PolicyLayout& each) { return each.name; };
    return Failure{"it has the policies " + listInWords(layouts_, name) + ", and the agent's is " + agent.policy + "."};
  }
  if (const Status same = compareLayouts(*layout, agent); !same) return same.failure();
  // Loose enough for a delta that has passed through a float.
  const bool isSamePeriod =
      timing_.ticks == timing.ticks && std::abs(timing_.delta - timing.delta) < 1e-5 * timing.delta;
  if (timing_.ticks > 0 && !isSamePeriod) {
    return mismatch("the decision period is", describePeriod(timing_), describePeriod(timing));
  }
  return *layout;
}

Result<PolicyLayout> PolicyFile::plainLayout(const AgentDescription& agent) const {
  const OnnxPort& input = model_->inputs()[0];
  const std::size_t observed = totalSize(agent.observations);
  const std::string takes = "it takes " + describePorts({&input, 1});
  if (input.shape.size() == 1 && observed > 1) return Failure{takes + ", which has no batch dimension."};
  if (rowSizeOf(input).value_or(observed) != observed) {
    return Failure{takes + ", and the agent observes " + std::to_string(observed) + " values."};
  }
  if (agent.observations.size() == 1 && rowSizeOf(input)) {
    const Shape& own = agent.observations[0].shape;
    if (!haveSameOrder(own, Shape(input.shape.begin() + 1, input.shape.end()))) {
      return Failure{takes + ", and the agent observes " + describeShape(own) + ", which is in another order."};
    }
  }
  if (AgentGroup(agent).maskSize > 0) return Failure{"the agent has action masks, which this model would not obey."};
  return PolicyLayout{.observations = agent.observations, .actions = agent.actions, .isPlain = true};
}

}  // namespace tfue
