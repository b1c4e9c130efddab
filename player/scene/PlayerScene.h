#pragma once

#include <memory>

#include "scene/Level.h"

namespace tfue::player {

/// A level, as a new TensorFlow component on its first actor sees it.
class PlayerScene final : public Scene {
 public:
  /// `onDestroyed` is called if the actor is destroyed.
  PlayerScene(std::shared_ptr<Level> level, std::function<void()> onDestroyed);
  PlayerScene(const PlayerScene&) = delete;
  ~PlayerScene() override { level_->destroy(component_); }

  /// Gives the component a variable, as a Blueprint subclass would.
  void addVariable(const std::string& name, Json value);

  ObjectId component() override { return component_; }
  ObjectId world() override { return level_->world(); }
  double time() override { return level_->time(); }
  bool isValid(ObjectId object) override { return level_->find(object) != nullptr; }
  ObjectId findClass(const std::string& name) override;
  ObjectId load(const std::string& path) override;
  bool readActor(ObjectId actor, ActorState& state) override;
  bool moveActor(ObjectId actor, const ActorMove& move) override;
  bool isClass(ObjectId object) override { return level_->find(object)->kind == ObjectInfo::Kind::Class; }
  ObjectInfo describe(ObjectId object) override;
  std::optional<SceneMember> findMember(ObjectId object, const std::string& name) override;
  std::vector<std::string> memberNames(ObjectId object) override;
  Json getProperty(ObjectId object, const std::string& name, bool withObjects) override;
  Status setProperty(ObjectId object, const std::string& name, const Json& value, bool withObjects) override;
  Result<Json> call(ObjectId object, const std::string& name, std::span<const Json> inputs) override;
  std::shared_ptr<void> listen(ObjectId object, const std::string& name, EventHandler onEvent) override;

 private:
  const LevelObject* classOf(ObjectId object);
  const LevelFunction* findFunction(ObjectId object, const std::string& name);
  Json* findProperty(ObjectId object, const std::string& name);

  const std::shared_ptr<Level> level_;
  const ObjectId component_;
  std::shared_ptr<void> subscription_;
};

}  // namespace tfue::player
