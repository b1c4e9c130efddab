#include "Core/Scene/SceneAccess.h"

#include "Core/Scene/SceneNames.h"

namespace tfue {
namespace {

constexpr const char* kMemberNouns[] = {"property", "function", "event"};
constexpr const char* kObjectKinds[] = {"object", "class", "actor", "component"};

std::string nounOf(SceneMember::Kind kind) {
  return kMemberNouns[static_cast<std::size_t>(kind)];
}

bool isReference(const Json& value) {
  return !value.keys.empty() && (value.keys[0] == "$object" || value.keys[0] == "$class" || value.keys[0] == "$path");
}

// The engine says which parameter this is only in the editor's metadata, but its names are a convention.
bool isWorldContext(const std::string& parameter) {
  return parameter == "WorldContextObject" || parameter == "WorldContext" || parameter == "__WorldContext";
}

Result<std::vector<Json>> bindArguments(const std::vector<std::string>& inputs, Json arguments, Json keywords,
                                        ObjectId context) {
  const std::size_t given = arguments.items.size() + keywords.items.size();
  const auto refuse = [&](const std::string& problem) {
    std::string names;
    for (const std::string& input : inputs) names += (names.empty() ? "" : ", ") + input;
    return Failure{"(" + names + ") " + problem + "."};
  };
  if (given > inputs.size()) {
    return refuse("takes " + std::to_string(inputs.size()) + (inputs.size() == 1 ? " argument" : " arguments") +
                  ", not " + std::to_string(given));
  }
  std::vector<std::optional<Json>> slots(inputs.size());
  for (std::size_t index = 0; index < keywords.keys.size(); ++index) {
    std::size_t slot = 0;
    while (slot < inputs.size() && !isSameIgnoringCase(inputs[slot], keywords.keys[index])) ++slot;
    if (slot == inputs.size()) return refuse("has no parameter named " + keywords.keys[index]);
    if (slots[slot]) return refuse("is given " + inputs[slot] + " twice");
    slots[slot] = std::move(keywords.items[index]);
  }
  // A world context may be left out. It counts as given if no argument is lacking or, where several are, if an object
  // stands in its place.
  const std::size_t lacking = inputs.size() - given;
  std::vector<Json> values;
  std::size_t next = 0;
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    const bool hasNext = next < arguments.items.size();
    const bool isContext = isWorldContext(inputs[slot]);
    const bool isNextAContext = hasNext && (lacking == 0 || (lacking > 1 && isReference(arguments.items[next])));
    if (slots[slot]) {
      if (hasNext && !isContext) return refuse("is given " + inputs[slot] + " twice");
      values.push_back(std::move(*slots[slot]));
    } else if (isContext && !isNextAContext) {
      values.push_back(referenceTo(context));
    } else if (hasNext) {
      values.push_back(std::move(arguments.items[next++]));
    } else {
      return refuse("lacks its argument " + inputs[slot] +
                    ". A script must give every one, even where a node has a default");
    }
  }
  return values;
}

}  // namespace

Json referenceTo(ObjectId object) {
  if (object == 0) return {};
  Json reference{Json::Kind::Object};
  reference.add("$object", Json::integer(static_cast<std::int64_t>(object)));
  return reference;
}

ObjectId referencedObject(const Json& value) {
  if (value.keys.empty() || value.keys[0] != "$object") return 0;
  return static_cast<ObjectId>(value.items[0].toInteger().value_or(0));
}

Status SceneAccess::checkAllowed() const {
  if (!isRestricted_) return Done{};
  return Failure{
      "A remote script reaches only its own component's properties. To let it reach the scene, turn on the "
      "component's Allow Remote Scene Access, or give tfue play --allow-remote-scene."};
}

Failure SceneAccess::destroyed(const std::string& name) {
  wasDestroyed_ = true;
  return {name + " has been destroyed."};
}

Result<ObjectId> SceneAccess::resolve(const Json& reference) {
  if (!isReference(reference)) return Failure{"An object is needed, not " + describe(reference) + "."};
  const ObjectId object = referencedObject(reference);
  if (isRestricted_ && object != scene_->component()) return checkAllowed().failure();
  if (reference.keys[0] == "$object") {
    if (scene_->isValid(object)) return object;
    return destroyed(reference.items.size() > 1 ? reference.items[1].text : "The object");
  }
  const std::string& name = reference.items[0].text;
  const bool isPath = reference.keys[0] == "$path";
  ObjectId found = 0;
  if (isSafeForEngine(name)) {
    found = isPath ? scene_->load(name) : scene_->findClass(name);
    if (found == 0 && !isPath) found = scene_->findClass(name + "_C");  // A Blueprint's.
  }
  if (found != 0) return found;
  if (isPath) {
    return Failure{"There is nothing to load at " + shortened(name) +
                   (name.ends_with("_C") ? "." : ". A Blueprint class's path ends in _C.")};
  }
  return Failure{"There is no loaded class named " + shortened(name) + ". Names have no A or U in front."};
}

Status SceneAccess::resolveWithin(Json& value) {
  if (isReference(value)) {
    const Result<ObjectId> object = isRestricted_ ? checkAllowed().failure() : resolve(value);
    if (!object) return object.failure();
    value = referenceTo(*object);
    return Done{};
  }
  for (Json& item : value.items) {
    if (Status resolved = resolveWithin(item); !resolved) return resolved;
  }
  return Done{};
}

Json SceneAccess::handleOf(ObjectId object) {
  if (!scene_->isValid(object)) return {};
  ObjectInfo info = scene_->describe(object);
  Json handle = referenceTo(object);
  handle.add("name", Json::string(std::move(info.name)));
  handle.add("kind", Json::string(kObjectKinds[static_cast<std::size_t>(info.kind)]));
  handle.add("classId", Json::integer(static_cast<std::int64_t>(info.classId)));
  handle.add("className", Json::string(std::move(info.className)));
  if (info.owner != 0 && !isRestricted_) handle.add("owner", handleOf(info.owner));
  return handle;
}

Json SceneAccess::described(Json value) {
  if (const ObjectId object = referencedObject(value)) return handleOf(object);
  for (Json& item : value.items) {
    if (!item.items.empty()) item = described(std::move(item));
  }
  return value;
}

Failure SceneAccess::missing(ObjectId object, const std::string& name, const std::string& noun) {
  const ObjectInfo info = scene_->describe(object);
  const std::string lack = (object == scene_->component() ? "The component" : info.name) + " has no " + noun +
                           " named " + shortened(name) + ".";
  if (!isRestricted_ && info.owner != 0 && isSafeForEngine(name) &&
      scene_->findMember(info.owner, engineName(info.owner, name))) {
    return {lack + " Its actor has, which get_owner() gives."};
  }
  const std::string nearest = nearestName(name, scene_->memberNames(object));
  return {lack + (nearest.empty() ? "" : " Did you mean " + nearest + "?")};
}

std::string SceneAccess::engineName(ObjectId object, const std::string& name) {
  if (!isSafeForEngine(name) || scene_->findMember(object, name)) return name;
  const std::string prefixed = std::string(kNodePrefix) + name;
  return scene_->findMember(object, prefixed) ? prefixed : name;
}

Result<SceneMember> SceneAccess::findMember(ObjectId object, const std::string& name) {
  std::optional<SceneMember> member =
      isSafeForEngine(name) ? scene_->findMember(object, engineName(object, name)) : std::nullopt;
  if (member) return std::move(*member);
  return missing(object, name, object == scene_->component() ? "property" : "property or function");
}

Result<SceneMember> SceneAccess::findMember(ObjectId object, const std::string& name, SceneMember::Kind kind) {
  std::optional<SceneMember> member = isSafeForEngine(name) ? scene_->findMember(object, name) : std::nullopt;
  if (!member) return missing(object, name, nounOf(kind));
  if (member->kind != kind) {
    return Failure{name + " is no " + nounOf(kind) + ", but one of " + scene_->describe(object).name + "'s " +
                   (member->kind == SceneMember::Kind::Property ? "properties." : nounOf(member->kind) + "s.")};
  }
  if (!member->isStatic && scene_->isClass(object)) {
    return Failure{name + " belongs to each " + scene_->describe(object).name +
                   ", and not to the class, which has only static functions."};
  }
  return std::move(*member);
}

Result<Json> SceneAccess::getProperty(ObjectId object, const std::string& name) {
  if (const auto member = findMember(object, name, SceneMember::Kind::Property); !member) return member.failure();
  return described(scene_->getProperty(object, name, !isRestricted_));
}

Status SceneAccess::setProperty(ObjectId object, const std::string& name, Json value) {
  const Result<SceneMember> member = findMember(object, name, SceneMember::Kind::Property);
  if (!member) return member.failure();
  if (member->isReadOnly) return Failure{name + " is read-only."};
  Status done = resolveWithin(value);
  if (done) done = scene_->setProperty(object, name, value, !isRestricted_);
  return done ? done : Failure{"Cannot set " + name + ". " + done.failure().message};
}

Result<Json> SceneAccess::call(ObjectId object, const std::string& name, Json arguments, Json keywords) {
  if (const Status allowed = checkAllowed(); !allowed) return allowed.failure();
  const std::string exactName = engineName(object, name);
  const Result<SceneMember> function = findMember(object, exactName, SceneMember::Kind::Function);
  if (!function) return function.failure();
  if (function->isLatent) {
    return Failure{name +
                   " is a latent function, which only a Blueprint's event graph can run. Call an event that runs it."};
  }
  auto inputs = bindArguments(function->inputs, std::move(arguments), std::move(keywords), scene_->component());
  if (!inputs) return Failure{name + inputs.failure().message};
  for (Json& input : *inputs) {
    if (const Status resolved = resolveWithin(input); !resolved) return resolved.failure();
  }
  Result<Json> outputs = scene_->call(object, exactName, *inputs);
  if (!outputs) return Failure{"Cannot call " + name + ". " + outputs.failure().message};
  if (outputs->items.empty()) return Json();
  Json values = described(std::move(*outputs));
  if (values.items.size() == 1 && function->hasReturnValue) return values;
  Json all{Json::Kind::Object};
  all.add("all", std::move(values));
  return all;
}

Result<std::shared_ptr<void>> SceneAccess::listen(ObjectId object, const std::string& name,
                                                  std::function<void(Json)> onEvent) {
  if (const Status allowed = checkAllowed(); !allowed) return allowed.failure();
  if (const auto event = findMember(object, name, SceneMember::Kind::Event); !event) return event.failure();
  return scene_->listen(object, name, [this, onEvent](Json arguments) { onEvent(described(std::move(arguments))); });
}

}  // namespace tfue
