#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "Core/Scene/Scene.h"

namespace tfue::player {

class Level;
struct LevelObject;

using EventHandler = std::function<void(Json)>;

/// An event of each component, which no script can bind.
inline constexpr const char* kOwnerDestroyed = "OwnerDestroyed";

struct LevelFunction {
  std::string name;
  Json parameters;  ///< An object with an example of each input, which gives its type.
  bool isStatic = false;
  bool isLatent = false;

  /// Gives the outputs. The inputs have their types.
  std::function<std::vector<Json>(Level&, LevelObject& self, std::span<const Json> inputs)> run;
  bool hasReturnValue = true;  ///< If it has outputs, the first is that.
};

/// A ball that moves in a straight line, with no gravity, and passes through others.
struct Body {
  ActorState state{{}, {}, {1, 1, 1}, {}};
  double radius = 50;
  double mass = 1;
  double speed = 600;  ///< At full movement input.
  Triple input{};
  Triple acceleration{};
  bool wasSteered = false;

  double scaledRadius() const;
};

struct LevelObject {
  ObjectId id = 0;
  ObjectInfo::Kind kind = ObjectInfo::Kind::Other;
  std::string name;
  LevelObject* type = nullptr;
  Json properties{Json::Kind::Object};  ///< A class's are its instances' defaults, as is its body.
  Json examples{Json::Kind::Object};    ///< The first value of each property that has been set.
  Body body;

  ObjectId owner = 0;
  std::vector<ObjectId> components;  ///< An actor's. The first is its root.
  std::set<ObjectId> overlaps;
  std::vector<std::pair<std::string, std::weak_ptr<EventHandler>>> listeners;

  // Of a class.
  LevelObject* parent = nullptr;
  std::vector<LevelFunction> functions;
  std::vector<std::string> events;

  bool isChildOf(const LevelObject* base) const { return this == base || (parent && parent->isChildOf(base)); }
};

/// The player's stand-in for a level: the actors of a scene file, with a few of the engine's classes.
class Level {
 public:
  /// `description` is what tfue/runtime/scene_file.py has checked and completed.
  Level(const Json& description, std::function<void(const std::string&)> log);
  Level(const Level&) = delete;

  /// Moves the actors, and fires their overlap events.
  void step(double seconds);

  LevelObject* find(ObjectId id);
  LevelObject* find(const Json& reference) { return find(referencedObject(reference)); }
  LevelObject* findClass(const std::string& name);
  const std::vector<LevelObject*>& actors() const { return actors_; }

  /// A TensorFlow component on the scene's first actor. 0 if that has been destroyed.
  ObjectId addScriptComponent();

  LevelObject& addClass(const std::string& name, const std::string& parent);
  LevelObject& spawn(LevelObject& type, std::string name = "");
  void destroy(ObjectId id);
  void fire(LevelObject& source, const std::string& event, std::vector<Json> arguments);

  ObjectId world() const { return world_; }
  double time() const { return time_; }
  double frameTime() const { return frameTime_; }

  const std::function<void(const std::string&)> log;

 private:
  LevelObject& add(ObjectInfo::Kind kind, std::string name, LevelObject* type);
  LevelObject& addComponent(LevelObject& actor, const std::string& type, std::string name);
  void addSceneClass(const Json& description);
  void addActor(const Json& description);
  void linkActors(Json& value, const std::map<std::string, ObjectId>& actors);
  void fireOverlaps(LevelObject& actor);

  std::unordered_map<ObjectId, LevelObject> objects_;
  std::vector<LevelObject*> classes_;
  std::vector<LevelObject*> actors_;
  ObjectId world_ = 0;
  ObjectId firstActor_ = 0;
  std::optional<Triple> bounds_;
  double time_ = 0;
  double frameTime_ = 0;
  std::size_t spawned_ = 0;
};

/// Adds those of the engine's classes and functions that the player imitates.
void addEngineClasses(Level& level);

}  // namespace tfue::player
