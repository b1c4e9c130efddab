#pragma once

#include "Core/Scene/Scene.h"
#include "CoreMinimal.h"

class UActorComponent;

/// The engine's reflection, as far as a Blueprint could use it.
class FTensorFlowScene final : public tfue::Scene {
 public:
  explicit FTensorFlowScene(UActorComponent& Component);

  tfue::ObjectId component() override { return ComponentId; }
  tfue::ObjectId world() override;
  double time() override;
  bool isValid(tfue::ObjectId Id) override;
  tfue::ObjectId findClass(const std::string& Name) override;
  tfue::ObjectId load(const std::string& Path) override;
  bool readActor(tfue::ObjectId Id, tfue::ActorState& State) override;
  bool moveActor(tfue::ObjectId Id, const tfue::ActorMove& Move) override;
  bool isClass(tfue::ObjectId Id) override;
  tfue::ObjectInfo describe(tfue::ObjectId Id) override;
  std::optional<tfue::SceneMember> findMember(tfue::ObjectId Id, const std::string& Name) override;
  std::vector<std::string> memberNames(tfue::ObjectId Id) override;
  tfue::Json getProperty(tfue::ObjectId Id, const std::string& Name, bool bWithObjects) override;
  tfue::Status setProperty(tfue::ObjectId Id, const std::string& Name, const tfue::Json& Value,
                           bool bWithObjects) override;
  tfue::Result<tfue::Json> call(tfue::ObjectId Id, const std::string& Name,
                                std::span<const tfue::Json> Inputs) override;
  std::shared_ptr<void> listen(tfue::ObjectId Id, const std::string& Name,
                               std::function<void(tfue::Json)> OnEvent) override;

 private:
  const tfue::ObjectId ComponentId;
};
