#include "Core/Scene/SceneSession.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "Core/Values/Floats.h"

namespace tfue {
namespace {

constexpr double kUnknownNumber = std::numeric_limits<double>::quiet_NaN();

template <typename... Items>
Json jsonArray(Items... items) {
  Json array{Json::Kind::Array};
  (array.items.push_back(std::move(items)), ...);
  return array;
}

/// For a long array, which is written sooner as text than as a Json.
void appendItem(std::string& items, std::string_view item) {
  if (!items.empty()) items += ',';
  items += item;
}

Result<Json> nullIfDone(const Status& status) {
  if (!status) return status.failure();
  return Json();
}

template <typename T>
std::vector<T> rowsOf(std::span<const SharedTensor> tensors, std::size_t index) {
  if (index >= tensors.size()) return {};
  std::vector<T> rows(tensors[index].bytes.size() / sizeof(T));
  if (!rows.empty()) std::memcpy(rows.data(), tensors[index].bytes.data(), rows.size() * sizeof(T));
  return rows;
}

std::optional<Triple> ifFinite(const Triple& values) {
  if (!isFinite(values[0]) || !isFinite(values[1]) || !isFinite(values[2])) return std::nullopt;
  return values;
}

std::optional<Triple> tripleIn(const Json& array) {
  if (array.items.size() != 3) return std::nullopt;
  const auto at = [&](std::size_t axis) { return array.items[axis].toNumber().value_or(kUnknownNumber); };
  return ifFinite({at(0), at(1), at(2)});
}

std::string nameOfRow(std::size_t row) {
  return "The actor in row " + std::to_string(row) + " of the group";
}

}  // namespace

/// A JSON array of a verb and its operands. The first tensor, if any, holds object ids.
struct SceneSession::Request {
  std::string verb;
  std::vector<Json> operands;  // Padded with nulls to the most that a verb has.
  std::span<const SharedTensor> tensors;
  std::vector<ObjectId> objects;
};

std::vector<TensorRecipe> SceneMessage::recipes() const {
  std::vector<TensorRecipe> all;
  for (const Tensor& tensor : tensors) all.emplace_back(tensor.view());
  return all;
}

std::string SceneSession::greeting() {
  Scene& scene = access_.scene();
  return writeJson(access_.described(
      jsonArray(referenceTo(scene.component()), referenceTo(access_.checkAllowed() ? scene.world() : 0))));
}

SceneMessage SceneSession::serve(std::string_view text, std::span<const SharedTensor> tensors) {
  Result<Json> parsed = parseJson(text);
  if (!parsed) return {SceneMessage::Outcome::Failed, parsed.failure().message};
  constexpr std::size_t kMostOperands = 4;
  std::vector<Json>& items = parsed->items;
  items.resize(1 + kMostOperands);
  std::string verb = std::move(items.front().text);
  items.erase(items.begin());
  Request request{std::move(verb), std::move(items), tensors, rowsOf<ObjectId>(tensors, 0)};

  SceneMessage reply;
  const Result<Json> value = serveOne(request, reply.tensors);
  const bool wasDestroyed = access_.takeWasDestroyed();
  if (!value) {
    return {wasDestroyed ? SceneMessage::Outcome::Destroyed : SceneMessage::Outcome::Failed, value.failure().message};
  }
  reply.text = writeJson(*value);
  return reply;
}

Result<Json> SceneSession::serveOne(Request& request, std::vector<Tensor>& results) {
  const std::string& verb = request.verb;
  if (verb == "sync") return Json();
  if (verb == "watch") return watch(request);
  if (verb == "unbind") {
    bindings_.erase(request.operands[0].toInteger().value_or(0));
    return Json();
  }
  if (verb == "reset") {
    bindings_.clear();
    lastTick_.reset();
    heldInput_ = {};
    return Json();
  }
  if (verb == "read" || verb == "move" || verb == "get-each" || verb == "set-each") {
    if (const Status allowed = access_.checkAllowed(); !allowed) return allowed.failure();
    if (verb == "move") return moveActors(request);
    if (verb != "read") return serveEach(request);
    results.push_back(readActors(request.objects));
    return Json();
  }
  const Result<ObjectId> object = access_.resolve(request.operands[0]);
  if (!object) return object.failure();
  return serveOnObject(request, *object);
}

Result<Json> SceneSession::serveOnObject(Request& request, ObjectId object) {
  const std::string& verb = request.verb;
  std::vector<Json>& operands = request.operands;
  const std::string& name = operands[1].text;
  if (verb == "find") return access_.described(referenceTo(object));
  if (verb == "get") return access_.getProperty(object, name);
  if (verb == "set") return nullIfDone(access_.setProperty(object, name, std::move(operands[2])));
  if (verb == "call") return access_.call(object, name, std::move(operands[2]), std::move(operands[3]));
  if (verb == "hold") return heldInput_.call(access_, object, name, operands[2]);
  if (verb == "place") return place(request, object);
  if (verb == "spawn") return spawn(request, object);
  if (verb == "bind") return bind(request, object);
  if (verb == "attribute") {
    const Result<SceneMember> member = access_.findMember(object, name);
    if (!member) return member.failure();
    if (member->kind == SceneMember::Kind::Function) return Json::string("function");
    Result<Json> value = access_.getProperty(object, name);
    return value ? jsonArray(std::move(*value)) : value;
  }
  if (verb == "members") return kindsOfMembers(object);
  return Failure{"The scene has no request named " + verb + "."};
}

Json SceneSession::kindsOfMembers(ObjectId object) {
  Json kinds{Json::Kind::Object};
  for (const std::string& each : access_.scene().memberNames(object)) {
    const Result<SceneMember> member = access_.findMember(object, each);
    if (member) kinds.add(each, Json::integer(static_cast<std::int64_t>(member->kind)));
  }
  return kinds;
}

// As the Spawn Actor node does it, so that the properties are set before the actor begins play.
Result<Json> SceneSession::spawn(Request& request, ObjectId actorClass) {
  const Json& transform = request.operands[1];
  Json& properties = request.operands[2];
  const ObjectId statics = access_.scene().findClass("GameplayStatics");
  if (statics == 0) return Failure{"The game has no GameplayStatics to spawn with."};
  const Json scaleMethod = Json::string("MultiplyWithRoot");
  const Result<Json> begun =
      access_.call(statics, "BeginDeferredActorSpawnFromClass",
                   jsonArray(referenceTo(actorClass), transform, Json::string("AlwaysSpawn"), Json(), scaleMethod));
  if (!begun) return begun;
  const ObjectId actor = begun->items.empty() ? 0 : referencedObject(begun->items[0]);
  if (actor == 0) return Failure{"The game would not spawn a " + access_.scene().describe(actorClass).name + "."};

  Status done = Done{};
  for (std::size_t index = 0; done && index < properties.keys.size(); ++index) {
    done = access_.setProperty(actor, properties.keys[index], std::move(properties.items[index]));
  }
  const Result<Json> finished =
      done ? access_.call(statics, "FinishSpawningActor", jsonArray(referenceTo(actor), transform, scaleMethod))
           : done.failure();
  if (finished) return begun->items[0];
  if (access_.scene().isValid(actor)) static_cast<void>(access_.call(actor, "K2_DestroyActor", jsonArray()));
  return finished;
}

Result<Json> SceneSession::bind(Request& request, ObjectId object) {
  const std::int64_t number = request.operands[2].toInteger().value_or(0);
  Result<std::shared_ptr<void>> subscription =
      access_.listen(object, request.operands[1].text, [this, number](Json arguments) {
        Json tags = tagsOfActorsIn(arguments);
        sendEvent_(writeJson(jsonArray(Json::integer(number), std::move(arguments), std::move(tags))));
      });
  if (!subscription) return subscription.failure();
  bindings_[number] = {object, std::move(*subscription)};
  // Only once their count has doubled, so that binding many stays linear.
  if (bindings_.size() > 2 * bindingsAfterSweep_ + 16) dropDeadBindings();
  return Json();
}

// Most callbacks begin by looking at these, and would otherwise take a frame each.
Json SceneSession::tagsOfActorsIn(const Json& arguments) {
  Json pairs = jsonArray();
  for (const Json& argument : arguments.items) {
    const ObjectId object = referencedObject(argument);
    if (object == 0 || access_.scene().describe(object).kind != ObjectInfo::Kind::Actor) continue;
    if (!access_.scene().findMember(object, "Tags")) continue;
    if (Result<Json> tags = access_.getProperty(object, "Tags")) {
      pairs.items.push_back(jsonArray(argument.items[0], std::move(*tags)));
    }
  }
  return pairs;
}

// An event without a number lists the callbacks that the script can let go of.
void SceneSession::dropDeadBindings() {
  Json dropped = jsonArray();
  std::erase_if(bindings_, [&](const auto& entry) {
    const bool isDead = !access_.scene().isValid(entry.second.object);
    if (isDead) dropped.items.push_back(Json::integer(entry.first));
    return isDead;
  });
  bindingsAfterSweep_ = bindings_.size();
  if (!dropped.items.empty()) sendEvent_(writeJson(jsonArray(Json(), std::move(dropped), jsonArray())));
}

Result<Json> SceneSession::watch(Request& request) {
  const bool isAllowed = static_cast<bool>(access_.checkAllowed());
  watchedActors_ = isAllowed ? std::move(request.objects) : std::vector<ObjectId>();
  watchedProperties_.clear();
  const Json& objectsByName = request.operands[0];
  for (std::size_t index = 0; index < objectsByName.keys.size(); ++index) {
    WatchedProperty property{objectsByName.keys[index]};
    for (const Json& id : objectsByName.items[index].items) {
      const auto object = static_cast<ObjectId>(id.toInteger().value_or(0));
      if (isAllowed || object == access_.scene().component()) property.objects.push_back(object);
    }
    if (!property.objects.empty()) watchedProperties_.push_back(std::move(property));
  }
  if (!lastTick_) lastTick_ = access_.scene().time();
  return Json();
}

std::optional<SceneMessage> SceneSession::takeTick() {
  const double now = access_.scene().time();
  if (!lastTick_ || now <= *lastTick_) return std::nullopt;
  std::string properties;
  for (const WatchedProperty& each : watchedProperties_) appendItem(properties, readWatched(each));
  SceneMessage tick{.text = "[" + writeJson(Json::number(now - *lastTick_)) + ",[" + properties + "]]"};
  heldInput_.beginTick();
  lastTick_ = now;
  const std::span<const std::byte> ids = std::as_bytes(std::span(watchedActors_));
  tick.tensors.push_back({ElementType::UInt64, {std::ssize(watchedActors_)}, {ids.begin(), ids.end()}});
  tick.tensors.push_back(readActors(watchedActors_));
  return tick;
}

/// `[name, objects, values]`. What cannot be read is left out, and the script learns why when it asks.
std::string SceneSession::readWatched(const WatchedProperty& property) {
  std::string objects, values;
  for (const ObjectId object : property.objects) {
    if (!access_.scene().isValid(object)) continue;
    const Result<Json> value = access_.getProperty(object, property.name);
    if (!value) continue;
    appendItem(objects, std::to_string(object));
    appendItem(values, writeJson(*value));
  }
  return "[" + writeJson(Json::string(property.name)) + ",[" + objects + "],[" + values + "]]";
}

/// The row of a destroyed actor is NaN.
Tensor SceneSession::readActors(std::span<const ObjectId> actors) {
  constexpr Triple kUnknown = {kUnknownNumber, kUnknownNumber, kUnknownNumber};
  static_assert(sizeof(ActorState) == 12 * sizeof(double));
  Tensor states{ElementType::Float64, {std::ssize(actors), 4, 3}};
  states.bytes.resize(actors.size() * sizeof(ActorState));
  for (std::size_t row = 0; row < actors.size(); ++row) {
    ActorState state{};
    if (!access_.scene().readActor(actors[row], state)) state = {kUnknown, kUnknown, kUnknown, kUnknown};
    std::memcpy(states.bytes.data() + row * sizeof state, &state, sizeof state);
  }
  return states;
}

/// The second tensor has a location, a rotation and a scale for each actor. NaN leaves one as it is.
Result<Json> SceneSession::moveActors(Request& request) {
  const auto rows = rowsOf<std::array<Triple, 3>>(request.tensors, 1);
  if (rows.size() != request.objects.size()) return Failure{"There must be one transform for each actor."};
  std::optional<std::size_t> firstDestroyed;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const ActorMove move{ifFinite(rows[row][0]), ifFinite(rows[row][1]), ifFinite(rows[row][2])};
    if (!access_.scene().moveActor(request.objects[row], move) && !firstDestroyed) firstDestroyed = row;
  }
  if (firstDestroyed) return access_.destroyed(nameOfRow(*firstDestroyed));
  return Json();
}

/// As `moveActors`, for one, in JSON: a script builds that much sooner than two tensors.
Result<Json> SceneSession::place(Request& request, ObjectId actor) {
  if (const Status allowed = access_.checkAllowed(); !allowed) return allowed.failure();
  const std::vector<Json>& parts = request.operands;
  if (access_.scene().moveActor(actor, {tripleIn(parts[1]), tripleIn(parts[2]), tripleIn(parts[3])})) return Json();
  return Failure{"Only an actor can be moved."};
}

/// One property of many objects. A failure spares the other rows.
Result<Json> SceneSession::serveEach(Request& request) {
  const std::string& name = request.operands[0].text;
  const bool isWrite = request.verb == "set-each";
  std::vector<Json>& values = request.operands[1].items;
  values.resize(request.objects.size());
  std::optional<Failure> failure;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const ObjectId object = request.objects[row];
    if (!access_.scene().isValid(object)) {
      if (!failure) failure = access_.destroyed(nameOfRow(row));
      continue;
    }
    Result<Json> value = isWrite ? nullIfDone(access_.setProperty(object, name, std::move(values[row])))
                                 : access_.getProperty(object, name);
    if (!value && !failure) failure = value.failure();
    if (value) values[row] = std::move(*value);
  }
  if (failure) return *failure;
  return isWrite ? Json() : Json{Json::Kind::Array, {}, std::move(values)};
}

}  // namespace tfue
