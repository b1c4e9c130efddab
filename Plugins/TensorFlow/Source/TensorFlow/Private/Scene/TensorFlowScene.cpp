#include "Scene/TensorFlowScene.h"

#include <map>

#include "Components/ActorComponent.h"
#include "Engine/EngineTypes.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "Json/TensorFlowPropertyJson.h"
#include "Scene/TensorFlowEventListener.h"
#include "Scene/TensorFlowObjectIds.h"
#include "TensorFlowCoreTypes.h"
#include "UObject/Class.h"
#include "UObject/StructOnScope.h"
#include "UObject/UnrealType.h"

namespace TensorFlow {
namespace {

UClass* ClassWithMembers(tfue::ObjectId Id) {
  UObject* Object = ObjectOfId(Id);
  UClass* Class = Cast<UClass>(Object);
  return Class ? Class : Object->GetClass();
}

FProperty* FindSceneProperty(tfue::ObjectId Id, const std::string& Name) {
  return ClassWithMembers(Id)->FindPropertyByName(FName(*FromUtf8(Name)));
}

UFunction* FindSceneFunction(tfue::ObjectId Id, const std::string& Name) {
  return ClassWithMembers(Id)->FindFunctionByName(FName(*FromUtf8(Name)));
}

// A const reference is flagged as an out parameter too.
bool IsInputParameter(const FProperty* Property) {
  if (!Property->HasAnyPropertyFlags(CPF_Parm) || Property->HasAnyPropertyFlags(CPF_ReturnParm)) return false;
  return !Property->HasAnyPropertyFlags(CPF_OutParm) || Property->HasAnyPropertyFlags(CPF_ReferenceParm);
}

bool IsOutParameter(const FProperty* Property) {
  return Property->HasAnyPropertyFlags(CPF_OutParm) && !Property->HasAnyPropertyFlags(CPF_ConstParm | CPF_ReturnParm);
}

template <typename Predicate>
void AppendParameters(tfue::Json& Values, const UFunction* Function, void* Parameters, Predicate IsWanted) {
  for (TFieldIterator<FProperty> Each(Function); Each; ++Each) {
    if (!IsWanted(*Each)) continue;
    Values.items.push_back(PropertyToJson(*Each, Each->ContainerPtrToValuePtr<void>(Parameters), true));
  }
}

std::optional<tfue::SceneMember> MemberOf(const FProperty* Property) {
  if (!Property) return std::nullopt;
  if (CastField<FMulticastDelegateProperty>(Property)) {
    if (!Property->HasAnyPropertyFlags(CPF_BlueprintAssignable)) return std::nullopt;
    return tfue::SceneMember{tfue::SceneMember::Kind::Event};
  }
  if (!Property->HasAnyPropertyFlags(CPF_BlueprintVisible)) return std::nullopt;
  return tfue::SceneMember{tfue::SceneMember::Kind::Property, Property->HasAnyPropertyFlags(CPF_BlueprintReadOnly)};
}

std::optional<tfue::SceneMember> MemberOf(const UFunction* Function) {
  if (!Function || !Function->HasAnyFunctionFlags(FUNC_BlueprintCallable | FUNC_BlueprintPure) ||
      Function->HasAnyFunctionFlags(FUNC_EditorOnly)) {
    return std::nullopt;
  }
  tfue::SceneMember Member{tfue::SceneMember::Kind::Function, false, Function->HasAnyFunctionFlags(FUNC_Static)};
  for (TFieldIterator<FProperty> Each(Function); Each; ++Each) {
    if (Each->HasAnyPropertyFlags(CPF_ReturnParm)) Member.hasReturnValue = true;
    if (!IsInputParameter(*Each)) continue;
    Member.inputs.push_back(ToUtf8(Each->GetName()));
    const FStructProperty* Struct = CastField<FStructProperty>(*Each);
    if (Struct && Struct->Struct->GetName() == TEXT("LatentActionInfo")) Member.isLatent = true;
  }
  return Member;
}

tfue::ObjectInfo::Kind KindOfObject(UObject* Object) {
  using EKind = tfue::ObjectInfo::Kind;
  if (Cast<UActorComponent>(Object)) return EKind::Component;
  if (Cast<AActor>(Object)) return EKind::Actor;
  return Cast<UClass>(Object) ? EKind::Class : EKind::Other;
}

tfue::Triple ToTriple(const FVector& Vector) {
  return {Vector.X, Vector.Y, Vector.Z};
}

FVector FromTriple(const tfue::Triple& Values) {
  return FVector(Values[0], Values[1], Values[2]);
}

FRotator RotatorOf(const tfue::Triple& Angles) {
  const auto [Roll, Pitch, Yaw] = Angles;
  return FRotator(Pitch, Yaw, Roll);
}

}  // namespace
}  // namespace TensorFlow

FTensorFlowScene::FTensorFlowScene(UActorComponent& Component) : ComponentId(TensorFlow::IdOfObject(&Component)) {}

tfue::ObjectId FTensorFlowScene::world() {
  const UObject* Component = TensorFlow::ObjectOfId(ComponentId);
  return Component ? TensorFlow::IdOfObject(Component->GetWorld()) : 0;
}

double FTensorFlowScene::time() {
  const UObject* Component = TensorFlow::ObjectOfId(ComponentId);
  const UWorld* World = Component ? Component->GetWorld() : nullptr;
  return World ? World->GetTimeSeconds() : 0;
}

bool FTensorFlowScene::isValid(tfue::ObjectId Id) {
  return TensorFlow::ObjectOfId(Id) != nullptr;
}

tfue::ObjectId FTensorFlowScene::findClass(const std::string& Name) {
  static std::map<std::string, tfue::ObjectId> Known;  // Epic's page calls the search slow.
  if (const auto Found = Known.find(Name); Found != Known.end() && isValid(Found->second)) return Found->second;
  UClass* Class = FindFirstObject<UClass>(*TensorFlow::FromUtf8(Name), EFindFirstObjectOptions::NativeFirst);
  const tfue::ObjectId Id = TensorFlow::IdOfObject(Class);
  if (Id != 0) Known[Name] = Id;
  return Id;
}

tfue::ObjectId FTensorFlowScene::load(const std::string& Path) {
  return TensorFlow::IdOfObject(LoadObject<UObject>(nullptr, *TensorFlow::FromUtf8(Path)));
}

bool FTensorFlowScene::readActor(tfue::ObjectId Id, tfue::ActorState& State) {
  using TensorFlow::ToTriple;
  const AActor* Actor = Cast<AActor>(TensorFlow::ObjectOfId(Id));
  if (!Actor) return false;
  const FRotator Rotation = Actor->GetActorRotation();
  State = {ToTriple(Actor->GetActorLocation()),
           {Rotation.Roll, Rotation.Pitch, Rotation.Yaw},
           ToTriple(Actor->GetActorScale3D()),
           ToTriple(Actor->GetVelocity())};
  return true;
}

bool FTensorFlowScene::moveActor(tfue::ObjectId Id, const tfue::ActorMove& Move) {
  AActor* Actor = Cast<AActor>(TensorFlow::ObjectOfId(Id));
  if (!Actor) return false;
  if (Move.scale) Actor->SetActorScale3D(TensorFlow::FromTriple(*Move.scale));
  if (!Move.location && !Move.rotation) return true;
  const FVector Location = Move.location ? TensorFlow::FromTriple(*Move.location) : Actor->GetActorLocation();
  const FRotator Rotation = Move.rotation ? TensorFlow::RotatorOf(*Move.rotation) : Actor->GetActorRotation();
  Actor->SetActorLocationAndRotation(Location, Rotation, false, nullptr, ETeleportType::TeleportPhysics);
  return true;
}

bool FTensorFlowScene::isClass(tfue::ObjectId Id) {
  return Cast<UClass>(TensorFlow::ObjectOfId(Id)) != nullptr;
}

tfue::ObjectInfo FTensorFlowScene::describe(tfue::ObjectId Id) {
  UObject* Object = TensorFlow::ObjectOfId(Id);
  const UActorComponent* Component = Cast<UActorComponent>(Object);
  return {TensorFlow::KindOfObject(Object), TensorFlow::ToUtf8(Object->GetName()),
          TensorFlow::IdOfObject(Object->GetClass()), TensorFlow::ToUtf8(Object->GetClass()->GetName()),
          TensorFlow::IdOfObject(Component ? Component->GetOwner() : nullptr)};
}

std::optional<tfue::SceneMember> FTensorFlowScene::findMember(tfue::ObjectId Id, const std::string& Name) {
  const std::optional<tfue::SceneMember> Property = TensorFlow::MemberOf(TensorFlow::FindSceneProperty(Id, Name));
  return Property ? Property : TensorFlow::MemberOf(TensorFlow::FindSceneFunction(Id, Name));
}

std::vector<std::string> FTensorFlowScene::memberNames(tfue::ObjectId Id) {
  std::vector<std::string> Names;
  const UClass* Class = TensorFlow::ClassWithMembers(Id);
  for (TFieldIterator<FProperty> Each(Class); Each; ++Each) {
    if (TensorFlow::MemberOf(*Each)) Names.push_back(TensorFlow::ToUtf8(Each->GetName()));
  }
  for (TFieldIterator<UFunction> Each(Class); Each; ++Each) {
    if (TensorFlow::MemberOf(*Each)) Names.push_back(TensorFlow::ToUtf8(Each->GetName()));
  }
  return Names;
}

tfue::Json FTensorFlowScene::getProperty(tfue::ObjectId Id, const std::string& Name, bool bWithObjects) {
  const FProperty* Property = TensorFlow::FindSceneProperty(Id, Name);
  return TensorFlow::PropertyToJson(Property, Property->ContainerPtrToValuePtr<void>(TensorFlow::ObjectOfId(Id)),
                                    bWithObjects);
}

tfue::Status FTensorFlowScene::setProperty(tfue::ObjectId Id, const std::string& Name, const tfue::Json& Value,
                                           bool bWithObjects) {
  const FProperty* Property = TensorFlow::FindSceneProperty(Id, Name);
  return TensorFlow::JsonToProperty(Value, Property, Property->ContainerPtrToValuePtr<void>(TensorFlow::ObjectOfId(Id)),
                                    bWithObjects);
}

tfue::Result<tfue::Json> FTensorFlowScene::call(tfue::ObjectId Id, const std::string& Name,
                                                std::span<const tfue::Json> Inputs) {
  UFunction* Function = TensorFlow::FindSceneFunction(Id, Name);
  FStructOnScope Scope(Function);
  void* Parameters = Scope.GetStructMemory();
  std::size_t Next = 0;
  for (TFieldIterator<FProperty> Each(Function); Each; ++Each) {
    if (!TensorFlow::IsInputParameter(*Each)) continue;
    const tfue::Status Filled =
        TensorFlow::JsonToProperty(Inputs[Next++], *Each, Each->ContainerPtrToValuePtr<void>(Parameters), true);
    if (!Filled) return tfue::Failure{TensorFlow::ToUtf8(Each->GetName()) + ": " + Filled.failure().message};
  }
  UObject* Object = TensorFlow::ObjectOfId(Id);
  UClass* Class = Cast<UClass>(Object);
  UObject* Receiver = Class ? Class->GetDefaultObject() : Object;
  Receiver->ProcessEvent(Function, Parameters);

  tfue::Json Outputs{tfue::Json::Kind::Array};
  TensorFlow::AppendParameters(Outputs, Function, Parameters,
                               [](const FProperty* Each) { return Each->HasAnyPropertyFlags(CPF_ReturnParm); });
  TensorFlow::AppendParameters(Outputs, Function, Parameters, TensorFlow::IsOutParameter);
  return Outputs;
}

std::shared_ptr<void> FTensorFlowScene::listen(tfue::ObjectId Id, const std::string& Name,
                                               std::function<void(tfue::Json)> OnEvent) {
  const FMulticastDelegateProperty* Event =
      CastField<FMulticastDelegateProperty>(TensorFlow::FindSceneProperty(Id, Name));
  UTensorFlowEventListener* Listener = NewObject<UTensorFlowEventListener>();
  Listener->AddToRoot();
  Listener->OnEvent = [Event, OnEvent](void* Parameters) {
    tfue::Json Arguments{tfue::Json::Kind::Array};
    TensorFlow::AppendParameters(Arguments, Event->SignatureFunction, Parameters, TensorFlow::IsInputParameter);
    OnEvent(std::move(Arguments));
  };
  FScriptDelegate Delegate;
  Delegate.BindUFunction(Listener, FName(TEXT("Hear")));
  Event->AddDelegate(Delegate, TensorFlow::ObjectOfId(Id));

  // Weak, as the engine frees even rooted objects when it exits.
  const auto Unbind = [Event, Delegate, Id, Weak = TWeakObjectPtr<UTensorFlowEventListener>(Listener)](void*) {
    if (!Weak.IsValid()) return;
    if (UObject* Source = TensorFlow::ObjectOfId(Id)) Event->RemoveDelegate(Delegate, Source);
    Weak->OnEvent = nullptr;
    Weak->RemoveFromRoot();
  };
  return std::shared_ptr<void>(nullptr, Unbind);
}
