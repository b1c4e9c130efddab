#include "Rl/TensorFlowPropertyPath.h"

#include <cmath>

#include "Components/SceneComponent.h"
#include "GameFramework/Actor.h"
#include "TensorFlowCoreTypes.h"
#include "UObject/Class.h"
#include "UObject/EnumProperty.h"
#include "UObject/UnrealType.h"

namespace TensorFlow {
namespace {

/// A value and its type.
struct FPlace {
  const FProperty* Property = nullptr;
  void* Value = nullptr;
};

struct FFoundNumbers {
  UObject* Object = nullptr;
  std::vector<FPlace> Places;  ///< Each is a boolean or a number.
};

void CollectNumbers(const FPlace& Place, std::vector<FPlace>& Numbers) {
  if (const auto* Enum = CastField<FEnumProperty>(Place.Property)) {
    Numbers.push_back({Enum->GetUnderlyingProperty(), Place.Value});
  } else if (CastField<FNumericProperty>(Place.Property) || CastField<FBoolProperty>(Place.Property)) {
    Numbers.push_back(Place);
  } else if (const auto* Struct = CastField<FStructProperty>(Place.Property)) {
    for (TFieldIterator<FProperty> Member(Struct->Struct); Member; ++Member) {
      CollectNumbers({*Member, Member->ContainerPtrToValuePtr<void>(Place.Value)}, Numbers);
    }
  } else if (const auto* Array = CastField<FArrayProperty>(Place.Property)) {
    FScriptArrayHelper Items(Array, Place.Value);
    for (int32 Index = 0; Index < Items.Num(); ++Index) CollectNumbers({Array->Inner, Items.GetRawPtr(Index)}, Numbers);
  }
}

/// The members of a Blueprint struct have other names inside than the user gave them.
const FProperty* FindMember(const UStruct& Type, const FString& Name) {
  if (const FProperty* Found = Name.Len() < NAME_SIZE ? Type.FindPropertyByName(FName(*Name)) : nullptr) return Found;
  for (TFieldIterator<FProperty> Member(&Type); Member; ++Member) {
    if (Member->GetAuthoredName() == Name) return *Member;
  }
  return nullptr;
}

UObject* FindComponent(UObject* Owner, const FString& Name) {
  TArray<UActorComponent*> Components;
  if (const AActor* Actor = Cast<AActor>(Owner)) Actor->GetComponents(Components);
  for (UActorComponent* Component : Components) {
    if (Component->GetName() == Name) return Component;
  }
  return nullptr;
}

tfue::Result<FFoundNumbers> FindNumbers(AActor& Actor, const FString& Path, std::size_t Count) {
  const auto Fail = [&](const std::string& Cause) {
    return tfue::Failure{"the property '" + ToUtf8(Path) + "' " + Cause};
  };
  TArray<FString> Names;
  Path.ParseIntoArray(Names, TEXT(":"));
  FFoundNumbers Found{&Actor, {}};
  FPlace Place;  // Empty while the path has led to an object.
  for (const FString& Name : Names) {
    const auto* Struct = CastField<FStructProperty>(Place.Property);
    if (Place.Property && !Struct) return Fail("has nothing inside it named " + ToUtf8(Name) + ".");
    const UStruct* Type = Found.Object->GetClass();
    if (Struct) Type = Struct->Struct;
    const FProperty* Member = FindMember(*Type, Name);
    if (UObject* Component = Member || Struct ? nullptr : FindComponent(Found.Object, Name)) {
      Found.Object = Component;
      continue;
    }
    if (!Member) return Fail("does not exist: " + ToUtf8(Type->GetName()) + " has no " + ToUtf8(Name) + ".");
    Place = {Member, Member->ContainerPtrToValuePtr<void>(Struct ? Place.Value : static_cast<void*>(Found.Object))};
    if (const auto* Reference = CastField<FObjectPropertyBase>(Member)) {
      Found.Object = Reference->GetObjectPropertyValue(Place.Value);
      if (!IsValid(Found.Object)) return Fail("cannot be reached: " + ToUtf8(Name) + " is None.");
      Place = {};
    }
  }
  CollectNumbers(Place, Found.Places);
  if (Found.Places.empty()) return Fail("holds no numbers, booleans or enums.");
  if (Count != 0 && Found.Places.size() != Count) {
    return Fail("has " + std::to_string(Found.Places.size()) + " numbers, not " + std::to_string(Count) + ".");
  }
  return Found;
}

}  // namespace

tfue::Result<std::vector<double>> ReadNumbers(AActor& Actor, const FString& Path, std::size_t Count) {
  const tfue::Result<FFoundNumbers> Found = FindNumbers(Actor, Path, Count);
  if (!Found) return Found.failure();
  std::vector<double> Values;
  for (const FPlace& Place : Found->Places) {
    const auto* Number = CastField<FNumericProperty>(Place.Property);
    if (!Number) {
      Values.push_back(CastField<FBoolProperty>(Place.Property)->GetPropertyValue(Place.Value) ? 1 : 0);
    } else if (Number->IsFloatingPoint()) {
      Values.push_back(Number->GetFloatingPointPropertyValue(Place.Value));
    } else {
      Values.push_back(static_cast<double>(Number->GetSignedIntPropertyValue(Place.Value)));
    }
  }
  return Values;
}

tfue::Status WriteNumbers(AActor& Actor, const FString& Path, std::span<const double> Values) {
  const tfue::Result<FFoundNumbers> Found = FindNumbers(Actor, Path, Values.size());
  if (!Found) return Found.failure();
  for (std::size_t Index = 0; Index < Values.size(); ++Index) {
    const FPlace& Place = Found->Places[Index];
    const auto* Number = CastField<FNumericProperty>(Place.Property);
    if (!Number) {
      CastField<FBoolProperty>(Place.Property)->SetPropertyValue(Place.Value, Values[Index] != 0);
    } else if (Number->IsFloatingPoint()) {
      Number->SetFloatingPointPropertyValue(Place.Value, Values[Index]);
    } else {
      const int64 Before = Number->GetSignedIntPropertyValue(Place.Value);
      const auto Wanted = static_cast<int64>(std::llround(Values[Index]));
      Number->SetIntPropertyValue(Place.Value, Wanted);
      if (Number->GetSignedIntPropertyValue(Place.Value) == Wanted && std::abs(Values[Index]) < 9e18) continue;
      Number->SetIntPropertyValue(Place.Value, Before);
      return tfue::Failure{"the value does not fit the property '" + ToUtf8(Path) + "'."};
    }
  }
  if (USceneComponent* Component = Cast<USceneComponent>(Found->Object)) {
    Component->UpdateComponentToWorld();
    Component->MarkRenderStateDirty();
  }
  return tfue::Done{};
}

}  // namespace TensorFlow
