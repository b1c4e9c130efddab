#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "Core/Scene/HeldInput.h"
#include "Core/Scene/SceneAccess.h"
#include "Core/Values/Tensor.h"

namespace tfue {

/// What the scene says to a script: a reply or a tick.
struct SceneMessage {
  /// The numbers are a reply's flags.
  enum class Outcome : std::uint8_t { Done, Failed, Destroyed };

  Outcome outcome = Outcome::Done;
  std::string text;  ///< JSON, or the failure.
  std::vector<Tensor> tensors;

  std::vector<TensorRecipe> recipes() const;
};

/// Serves one script's requests, and holds what it watches and listens to. docs/internals/protocol.md lists the
/// requests, and tfue/api/scene is the other side. Game thread only.
class SceneSession {
 public:
  /// `sendEvent` gets the JSON of each event that the script has bound.
  SceneSession(std::shared_ptr<Scene> scene, bool isRestricted, std::function<void(const std::string&)> sendEvent)
      : access_(std::move(scene), isRestricted), sendEvent_(std::move(sendEvent)) {}
  SceneSession(const SceneSession&) = delete;

  /// The component and its world, as JSON, for the script to begin with.
  std::string greeting();

  /// May run any of the game's code.
  SceneMessage serve(std::string_view request, std::span<const SharedTensor> tensors);

  bool wantsTicks() const { return lastTick_.has_value(); }

  /// The time since the last tick, with all that is watched. Nothing if no time has passed.
  std::optional<SceneMessage> takeTick();

  /// Call at the end of each frame.
  void repeatHeldInput() { heldInput_.repeat(access_); }

 private:
  struct Request;

  struct Binding {
    ObjectId object = 0;
    std::shared_ptr<void> subscription;
  };

  struct WatchedProperty {
    std::string name;
    std::vector<ObjectId> objects;
  };

  Result<Json> serveOne(Request& request, std::vector<Tensor>& results);
  Result<Json> serveOnObject(Request& request, ObjectId object);
  Result<Json> spawn(Request& request, ObjectId actorClass);
  Result<Json> bind(Request& request, ObjectId object);
  Result<Json> watch(Request& request);
  Result<Json> moveActors(Request& request);
  Result<Json> place(Request& request, ObjectId actor);
  Result<Json> serveEach(Request& request);
  Tensor readActors(std::span<const ObjectId> actors);
  std::string readWatched(const WatchedProperty& property);
  Json kindsOfMembers(ObjectId object);
  Json tagsOfActorsIn(const Json& arguments);
  void dropDeadBindings();

  SceneAccess access_;
  const std::function<void(const std::string&)> sendEvent_;
  std::map<std::int64_t, Binding> bindings_;  // By the script's number for each.
  std::size_t bindingsAfterSweep_ = 0;
  std::vector<ObjectId> watchedActors_;
  std::vector<WatchedProperty> watchedProperties_;
  std::optional<double> lastTick_;
  HeldInput heldInput_;
};

}  // namespace tfue
