#include "scene/PlayerScene.h"

#include "Core/Scene/SceneNames.h"
#include "scene/Triples.h"

namespace tfue::player {
namespace {

/// The value as the type of `example`. The fields that an object lacks keep the example's values, as a struct's do.
Result<Json> conform(const Json& value, const Json& example, const std::string& path) {
  const auto refuse = [&](const char* wanted) {
    const char* hint = value.kind == Json::Kind::Null ? " A script's NaN, infinity and None arrive as null." : "";
    return Failure{(path.empty() ? "The value" : "\"" + path + "\"") + " must be " + wanted + ", not " +
                   (referencedObject(value) != 0 ? "an engine object" : describe(value)) + "." + hint};
  };
  const auto within = [&](const std::string& step) { return path.empty() ? step : path + "." + step; };
  if (example.kind == Json::Kind::Null || referencedObject(example) != 0) {
    if (value.kind == Json::Kind::Null || referencedObject(value) != 0) return value;
    return refuse("an engine object or None");
  }
  if (example.kind == Json::Kind::Number) return value.toNumber() ? Result<Json>(value) : refuse("a number");
  if (example.kind == Json::Kind::Bool) {
    return value.toBool() ? Result<Json>(Json::boolean(*value.toBool())) : refuse("true or false");
  }
  if (example.kind == Json::Kind::String) {
    const bool isText =
        value.kind != Json::Kind::Null && value.kind != Json::Kind::Array && value.kind != Json::Kind::Object;
    return isText ? Result<Json>(Json::string(value.text)) : refuse("a string");
  }
  if (example.kind == Json::Kind::Array) {
    if (value.kind != Json::Kind::Array) return refuse("an array");
    Json result = value;
    for (std::size_t index = 0; index < value.items.size() && !example.items.empty(); ++index) {
      Result<Json> item = conform(value.items[index], example.items[0], within(std::to_string(index)));
      if (!item) return item;
      result.items[index] = std::move(*item);
    }
    return result;
  }
  const bool isVector = value.kind == Json::Kind::Array && value.items.size() == 3 &&
                        example.keys == std::vector<std::string>{"x", "y", "z"};
  if (!isVector && (value.kind != Json::Kind::Object || referencedObject(value) != 0)) return refuse("an object");
  if (example.keys.empty()) return value;  // A map.
  Json result = example;
  for (std::size_t index = 0; index < value.items.size(); ++index) {
    const std::string& key = (isVector ? example : value).keys[index];
    const Json* old = findField(result, key);
    if (!old) return Failure{"The struct has no field named " + shortened(within(key)) + "."};
    Result<Json> field = conform(value.items[index], *old, within(key));
    if (!field) return field;
    const_cast<Json&>(*old) = std::move(*field);
  }
  return result;
}

}  // namespace

PlayerScene::PlayerScene(std::shared_ptr<Level> level, std::function<void()> onDestroyed)
    : level_(std::move(level)), component_(level_->addScriptComponent()) {
  if (component_ == 0) return;
  subscription_ = listen(component_, kOwnerDestroyed, [onDestroyed](const Json&) { onDestroyed(); });
}

void PlayerScene::addVariable(const std::string& name, Json value) {
  if (!isValid(component_)) return;
  if (Json* old = findProperty(component_, name)) {
    *old = std::move(value);
  } else {
    level_->find(component_)->properties.add(name, std::move(value));
  }
}

ObjectId PlayerScene::findClass(const std::string& name) {
  const LevelObject* type = level_->findClass(name);
  return type ? type->id : 0;
}

// There are no assets, so /Game/Enemies/BP_Orc.BP_Orc_C is the scene's class BP_Orc_C, or its BP_Orc.
ObjectId PlayerScene::load(const std::string& path) {
  const std::string name = path.substr(path.find_last_of("./") + 1);
  const ObjectId found = findClass(name);
  return found == 0 && name.ends_with("_C") ? findClass(name.substr(0, name.size() - 2)) : found;
}

bool PlayerScene::readActor(ObjectId actor, ActorState& state) {
  const LevelObject* found = level_->find(actor);
  if (!found || found->kind != ObjectInfo::Kind::Actor) return false;
  state = found->body.state;
  return true;
}

bool PlayerScene::moveActor(ObjectId actor, const ActorMove& move) {
  LevelObject* found = level_->find(actor);
  if (!found || found->kind != ObjectInfo::Kind::Actor) return false;
  ActorState& state = found->body.state;
  state.location = move.location.value_or(state.location);
  state.rotation = move.rotation ? normalizedAngles(*move.rotation) : state.rotation;
  state.scale = move.scale.value_or(state.scale);
  return true;
}

ObjectInfo PlayerScene::describe(ObjectId object) {
  const LevelObject& found = *level_->find(object);
  return {found.kind, found.name, found.type->id, found.type->name, found.owner};
}

const LevelObject* PlayerScene::classOf(ObjectId object) {
  const LevelObject* found = level_->find(object);
  return found->kind == ObjectInfo::Kind::Class ? found : found->type;
}

const LevelFunction* PlayerScene::findFunction(ObjectId object, const std::string& name) {
  for (const LevelObject* type = classOf(object); type; type = type->parent) {
    for (const LevelFunction& function : type->functions) {
      if (isSameIgnoringCase(function.name, name)) return &function;
    }
  }
  return nullptr;
}

Json* PlayerScene::findProperty(ObjectId object, const std::string& name) {
  Json& properties = level_->find(object)->properties;
  for (std::size_t index = 0; index < properties.keys.size(); ++index) {
    if (isSameIgnoringCase(properties.keys[index], name)) return &properties.items[index];
  }
  return nullptr;
}

std::optional<SceneMember> PlayerScene::findMember(ObjectId object, const std::string& name) {
  if (findProperty(object, name)) return SceneMember{};
  if (const LevelFunction* function = findFunction(object, name)) {
    return SceneMember{.kind = SceneMember::Kind::Function,
                       .isStatic = function->isStatic,
                       .isLatent = function->isLatent,
                       .inputs = function->parameters.keys,
                       .hasReturnValue = function->hasReturnValue};
  }
  for (const LevelObject* type = classOf(object); type; type = type->parent) {
    for (const std::string& event : type->events) {
      if (isSameIgnoringCase(event, name)) return SceneMember{SceneMember::Kind::Event};
    }
  }
  return std::nullopt;
}

std::vector<std::string> PlayerScene::memberNames(ObjectId object) {
  std::vector<std::string> names = level_->find(object)->properties.keys;
  for (const LevelObject* type = classOf(object); type; type = type->parent) {
    for (const LevelFunction& function : type->functions) names.push_back(function.name);
    names.insert(names.end(), type->events.begin(), type->events.end());
  }
  return names;
}

// Only a script can put an object into a component's variable, and the core lets no restricted one do that.
Json PlayerScene::getProperty(ObjectId object, const std::string& name, bool) {
  return *findProperty(object, name);
}

// The component's variables come from the player's driver, and have no type.
Status PlayerScene::setProperty(ObjectId object, const std::string& name, const Json& value, bool) {
  LevelObject& target = *level_->find(object);
  Json& property = *findProperty(object, name);
  // A map must not become a struct, nor an emptied array lose its type, so the first value stays as the example.
  const Json* example = findField(target.examples, name);
  if (!example) example = &target.examples.add(name, property);
  const bool isStruct = !example->keys.empty() && referencedObject(*example) == 0;
  Result<Json> stored = object == component_ ? value : conform(value, isStruct ? property : *example, "");
  if (!stored) return stored.failure();
  property = std::move(*stored);
  return Done{};
}

Result<Json> PlayerScene::call(ObjectId object, const std::string& name, std::span<const Json> inputs) {
  const LevelFunction& function = *findFunction(object, name);
  std::vector<Json> typed;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    Result<Json> input = conform(inputs[index], function.parameters.items[index], function.parameters.keys[index]);
    if (!input) return input;
    typed.push_back(std::move(*input));
  }
  return Json{Json::Kind::Array, {}, function.run(*level_, *level_->find(object), typed)};
}

std::shared_ptr<void> PlayerScene::listen(ObjectId object, const std::string& name, EventHandler onEvent) {
  auto& listeners = level_->find(object)->listeners;
  std::erase_if(listeners, [](const auto& listener) { return listener.second.expired(); });
  const auto handler = std::make_shared<EventHandler>(std::move(onEvent));
  listeners.emplace_back(name, handler);
  return handler;
}

}  // namespace tfue::player
