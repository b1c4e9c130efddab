#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "Core/Json/Json.h"
#include "Core/Values/Result.h"

namespace tfue {

/// Names an engine object without keeping it alive. A process never uses one twice, and 0 is no object.
using ObjectId = std::uint64_t;

/// In JSON an object is `{"$object": ID}`, and no object is null.
Json referenceTo(ObjectId object);

/// 0 unless the value is a reference.
ObjectId referencedObject(const Json& value);

struct ObjectInfo {
  enum class Kind : std::uint8_t { Other, Class, Actor, Component };

  Kind kind = Kind::Other;
  std::string name;
  ObjectId classId = 0;
  std::string className;
  ObjectId owner = 0;  ///< A component's actor.
};

/// A property, function or event that a Blueprint could use.
struct SceneMember {
  enum class Kind : std::uint8_t { Property, Function, Event };

  Kind kind = Kind::Property;
  bool isReadOnly = false;
  bool isStatic = false;
  bool isLatent = false;
  std::vector<std::string> inputs;  ///< The names of a function's input parameters.
  bool hasReturnValue = false;
};

using Triple = std::array<double, 3>;

/// In world space, in centimetres, degrees and seconds.
struct ActorState {
  Triple location;
  Triple rotation;  ///< Roll, pitch, yaw.
  Triple scale;
  Triple velocity;
};

/// The parts of an actor's transform that are to change.
struct ActorMove {
  std::optional<Triple> location, rotation, scale;
};

/// The game as one component sees it: plain reflection, which the Unreal module and the player each implement.
/// `SceneSession` makes every check that these declarations do not mention. Game thread only. Names ignore case.
class Scene {
 public:
  virtual ~Scene() = default;

  virtual ObjectId component() = 0;
  virtual ObjectId world() = 0;

  /// The world's seconds, which stand still in a pause.
  virtual double time() = 0;

  virtual bool isValid(ObjectId object) = 0;

  /// A loaded class, by its name without the prefix; and a class or an asset, by its path. 0 if there is none.
  virtual ObjectId findClass(const std::string& name) = 0;
  virtual ObjectId load(const std::string& path) = 0;

  /// False unless the object is a live actor. A move sweeps nothing, and physics keeps its velocity.
  virtual bool readActor(ObjectId actor, ActorState& state) = 0;
  virtual bool moveActor(ObjectId actor, const ActorMove& move) = 0;

  // The object is valid. A class has the members of its instances.

  virtual bool isClass(ObjectId object) = 0;
  virtual ObjectInfo describe(ObjectId object) = 0;
  virtual std::optional<SceneMember> findMember(ObjectId object, const std::string& name) = 0;
  virtual std::vector<std::string> memberNames(ObjectId object) = 0;

  // The object has such a member, and the references in a value are valid. A value of the wrong type is a failure that
  // changes nothing. Without `withObjects`, object references are neither read nor written.

  virtual Json getProperty(ObjectId object, const std::string& name, bool withObjects) = 0;
  virtual Status setProperty(ObjectId object, const std::string& name, const Json& value, bool withObjects) = 0;

  /// Takes a value for each input. Gives an array: the return value, if there is one, and then the out parameters.
  virtual Result<Json> call(ObjectId object, const std::string& name, std::span<const Json> inputs) = 0;

  /// `onEvent` gets an array of the event's arguments, for as long as the result is held.
  virtual std::shared_ptr<void> listen(ObjectId object, const std::string& name, std::function<void(Json)> onEvent) = 0;
};

}  // namespace tfue
