#pragma once

#include <memory>
#include <string>
#include <utility>

#include "Core/Scene/Scene.h"

namespace tfue {

/// A Scene for a script to use: it checks objects, names and arguments, and words each failure.
///
/// A script names an object as `{"$object": ID, "name": NAME}`, `{"$class": NAME}` or `{"$path": PATH}`. Each reference
/// that it gets also has the object's name, class, kind and owner, so that it need not ask for them.
class SceneAccess {
 public:
  /// If `isRestricted`, the script reaches only the plain values of its own component.
  SceneAccess(std::shared_ptr<Scene> scene, bool isRestricted)
      : scene_(std::move(scene)), isRestricted_(isRestricted) {}

  Scene& scene() const { return *scene_; }

  /// Fails if the script is restricted.
  Status checkAllowed() const;

  /// The valid object that a reference names.
  Result<ObjectId> resolve(const Json& reference);
  Result<SceneMember> findMember(ObjectId object, const std::string& name);

  Result<Json> getProperty(ObjectId object, const std::string& name);
  Status setProperty(ObjectId object, const std::string& name, Json value);

  /// `arguments` is an array, and `keywords` an object. A world context that is left out is the script's component.
  /// Gives null for no outputs, `[value]` for a return value alone, and else `{"all": outputs}`.
  Result<Json> call(ObjectId object, const std::string& name, Json arguments, Json keywords = {});
  Result<std::shared_ptr<void>> listen(ObjectId object, const std::string& name, std::function<void(Json)> onEvent);

  /// The value with its references in full.
  Json described(Json value);

  Failure destroyed(const std::string& name);

  /// Whether a failure since the last call of this was about a destroyed object.
  bool takeWasDestroyed() { return std::exchange(wasDestroyed_, false); }

 private:
  Result<SceneMember> findMember(ObjectId object, const std::string& name, SceneMember::Kind kind);
  std::string engineName(ObjectId object, const std::string& name);
  Failure missing(ObjectId object, const std::string& name, const std::string& noun);
  Status resolveWithin(Json& value);
  Json handleOf(ObjectId object);

  std::shared_ptr<Scene> scene_;
  bool isRestricted_;
  bool wasDestroyed_ = false;
};

}  // namespace tfue
