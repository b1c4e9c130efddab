#include "scene/Level.h"

#include <algorithm>

#include "Core/Scene/SceneNames.h"
#include "scene/Triples.h"

namespace tfue::player {
namespace {

void setFields(Json& object, const Json& fields) {
  for (std::size_t index = 0; index < fields.keys.size(); ++index) {
    const Json* old = findField(object, fields.keys[index]);
    if (old) {
      const_cast<Json&>(*old) = fields.items[index];
    } else {
      object.add(fields.keys[index], fields.items[index]);
    }
  }
}

/// What a class and an actor can both say.
void applySettings(LevelObject& object, const Json& description) {
  Body& body = object.body;
  const std::pair<const char*, Triple*> triples[] = {{"location", &body.state.location},
                                                     {"rotation", &body.state.rotation},
                                                     {"scale", &body.state.scale},
                                                     {"velocity", &body.state.velocity}};
  for (const auto& [key, target] : triples) {
    if (const Json* value = findField(description, key)) *target = tripleOf(*value);
  }
  body.state.rotation = normalizedAngles(body.state.rotation);
  body.radius = fieldOf(description, "radius").toNumber().value_or(body.radius);
  body.mass = fieldOf(description, "mass").toNumber().value_or(body.mass);
  body.speed = fieldOf(description, "speed").toNumber().value_or(body.speed);
  setFields(object.properties, fieldOf(description, "properties"));
}

/// It logs its call, fires an event with its inputs if it has one, and gives fixed outputs.
LevelFunction declaredFunction(const std::string& name, const Json& description) {
  const auto run = [name, description](Level& level, LevelObject& self, std::span<const Json> inputs) {
    std::string arguments;
    for (const Json& input : inputs) {
      const LevelObject* object = level.find(input);
      arguments += (arguments.empty() ? "" : ", ") + (object ? object->name : writeJson(input));
    }
    level.log(self.name + "." + name + "(" + arguments + ")");
    level.fire(self, fieldOf(description, "fires").text, {inputs.begin(), inputs.end()});
    return fieldOf(description, "outputs").items;
  };
  return {.name = name,
          .parameters = fieldOf(description, "parameters"),
          .run = run,
          .hasReturnValue = fieldOf(description, "returns").text == "true"};
}

void advanceBody(Body& body, double seconds, const std::optional<Triple>& bounds) {
  ActorState& state = body.state;
  const double input = length(body.input);
  if (input > 0 || body.wasSteered) state.velocity = scaled(body.input, body.speed / std::max(input, 1.0));
  body.wasSteered = input > 0;
  state.velocity = plus(state.velocity, body.acceleration, seconds);
  body.input = {};
  body.acceleration = {};
  state.location = plus(state.location, state.velocity, seconds);
  for (std::size_t axis = 0; bounds && axis < 3; ++axis) {
    const bool isLeaving = state.location[axis] * state.velocity[axis] > 0;
    if (!isLeaving || std::fabs(state.location[axis]) <= (*bounds)[axis]) continue;
    state.location[axis] = std::copysign((*bounds)[axis], state.location[axis]);
    state.velocity[axis] = -state.velocity[axis];
  }
}

}  // namespace

double Body::scaledRadius() const {
  return radius * std::min({std::fabs(state.scale[0]), std::fabs(state.scale[1]), std::fabs(state.scale[2])});
}

Level::Level(const Json& description, std::function<void(const std::string&)> inLog) : log(std::move(inLog)) {
  addEngineClasses(*this);
  for (const Json& each : fieldOf(description, "classes").items) addSceneClass(each);
  for (LevelObject* each : classes_) each->type = findClass("Class");
  world_ = add(ObjectInfo::Kind::Other, "World", findClass("World")).id;
  if (const Json* bounds = findField(description, "bounds")) bounds_ = tripleOf(*bounds);

  for (const Json& each : fieldOf(description, "actors").items) addActor(each);
  if (firstActor_ == 0) firstActor_ = spawn(*findClass("Pawn"), "Owner").id;
  std::map<std::string, ObjectId> byName;
  for (const LevelObject* actor : actors()) byName[actor->name] = actor->id;
  for (auto& [id, object] : objects_) linkActors(object.properties, byName);
}

void Level::addSceneClass(const Json& description) {
  LevelObject& type = addClass(fieldOf(description, "name").text, fieldOf(description, "parent").text);
  applySettings(type, description);
  const Json& functions = fieldOf(description, "functions");
  for (std::size_t index = 0; index < functions.keys.size(); ++index) {
    type.functions.push_back(declaredFunction(functions.keys[index], functions.items[index]));
  }
  for (const Json& event : fieldOf(description, "events").items) type.events.push_back(event.text);
}

void Level::addActor(const Json& description) {
  LevelObject* type = findClass(fieldOf(description, "class").text);
  if (!type) return;
  LevelObject& actor = spawn(*type, fieldOf(description, "name").text);
  if (firstActor_ == 0) firstActor_ = actor.id;
  applySettings(actor, description);
  for (const Json& each : fieldOf(description, "components").items) {
    applySettings(addComponent(actor, fieldOf(each, "class").text, fieldOf(each, "name").text), each);
  }
}

void Level::linkActors(Json& value, const std::map<std::string, ObjectId>& actors) {
  if (value.keys.size() == 1 && value.keys[0] == "$actor") {
    const auto found = actors.find(value.items[0].text);
    value = referenceTo(found == actors.end() ? 0 : found->second);
    return;
  }
  for (Json& item : value.items) linkActors(item, actors);
}

LevelObject& Level::add(ObjectInfo::Kind kind, std::string name, LevelObject* type) {
  static ObjectId lastId = 0;  // Of all levels, so that no handle from an earlier play finds an object.
  LevelObject& object = objects_[++lastId];
  object.id = lastId;
  object.kind = kind;
  object.name = std::move(name);
  object.type = type;
  if (type) {
    object.properties = type->properties;
    object.body = type->body;
  }
  return object;
}

LevelObject& Level::addClass(const std::string& name, const std::string& parent) {
  LevelObject* base = findClass(parent);
  LevelObject& type = add(ObjectInfo::Kind::Class, name, base);
  type.parent = base;
  classes_.push_back(&type);
  return type;
}

LevelObject& Level::spawn(LevelObject& type, std::string name) {
  if (name.empty()) name = type.name + "_" + std::to_string(spawned_++);
  LevelObject& actor = add(ObjectInfo::Kind::Actor, std::move(name), &type);
  actors_.push_back(&actor);
  addComponent(actor, "SphereComponent", "Root");
  return actor;
}

LevelObject& Level::addComponent(LevelObject& actor, const std::string& type, std::string name) {
  LevelObject* found = findClass(type);
  LevelObject& component =
      add(ObjectInfo::Kind::Component, std::move(name), found ? found : findClass("ActorComponent"));
  component.owner = actor.id;
  actor.components.push_back(component.id);
  return component;
}

ObjectId Level::addScriptComponent() {
  LevelObject* actor = find(firstActor_);
  return actor ? addComponent(*actor, "TensorFlowComponent", "TensorFlow").id : 0;
}

void Level::destroy(ObjectId id) {
  LevelObject* object = find(id);
  if (!object) return;
  fire(*object, "OnDestroyed", {referenceTo(id)});
  for (const ObjectId component : object->components) {
    fire(*find(component), kOwnerDestroyed, {});
    objects_.erase(component);
  }
  if (LevelObject* owner = find(object->owner)) std::erase(owner->components, id);
  if (object->kind == ObjectInfo::Kind::Actor) std::erase(actors_, object);
  objects_.erase(id);
}

void Level::fire(LevelObject& source, const std::string& event, std::vector<Json> arguments) {
  std::erase_if(source.listeners, [](const auto& listener) { return listener.second.expired(); });
  const Json array{Json::Kind::Array, {}, std::move(arguments)};
  for (const auto& [name, handler] : source.listeners) {
    const std::shared_ptr<EventHandler> live = handler.lock();
    if (live && isSameIgnoringCase(name, event)) (*live)(array);
  }
}

LevelObject* Level::find(ObjectId id) {
  const auto found = objects_.find(id);
  return found == objects_.end() ? nullptr : &found->second;
}

LevelObject* Level::findClass(const std::string& name) {
  for (LevelObject* each : classes_) {
    if (isSameIgnoringCase(each->name, name)) return each;
  }
  return nullptr;
}

void Level::step(double seconds) {
  time_ += seconds;
  frameTime_ = seconds;
  for (LevelObject* actor : actors_) advanceBody(actor->body, seconds, bounds_);
  const auto isOverlap = [](const auto& listener) {
    constexpr std::string_view kEnding = "Overlap";
    const std::string_view event = listener.first;
    return event.size() > kEnding.size() && isSameIgnoringCase(event.substr(event.size() - kEnding.size()), kEnding);
  };
  for (LevelObject* actor : actors_) {
    if (std::any_of(actor->listeners.begin(), actor->listeners.end(), isOverlap)) fireOverlaps(*actor);
  }
}

void Level::fireOverlaps(LevelObject& actor) {
  std::erase_if(actor.overlaps, [this](ObjectId other) { return find(other) == nullptr; });
  for (const LevelObject* other : actors_) {
    const double reach = actor.body.scaledRadius() + other->body.scaledRadius();
    const bool overlaps = other != &actor && distance(actor.body.state.location, other->body.state.location) < reach;
    if (overlaps == actor.overlaps.contains(other->id)) continue;
    if (overlaps) {
      actor.overlaps.insert(other->id);
    } else {
      actor.overlaps.erase(other->id);
    }
    fire(actor, overlaps ? "OnActorBeginOverlap" : "OnActorEndOverlap",
         {referenceTo(actor.id), referenceTo(other->id)});
  }
}

}  // namespace tfue::player
