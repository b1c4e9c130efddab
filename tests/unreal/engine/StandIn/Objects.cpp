// Reflection and the garbage collector.

#include <cstddef>
#include <set>

#include "StandIn/Describe.h"
#include "StandIn/Engine.h"

namespace StandIn {
namespace {

std::vector<UObject*> Objects;

std::vector<UClass*>& AllClasses() {
  static std::vector<UClass*> Classes;
  return Classes;
}

template <typename T>
T* NewType(const char* Name, const UStruct* Super) {
  auto* Type = new T;
  Type->StandInSetName(Name);
  Type->StandInSuper = Super;
  if (Super) Type->StandInProperties = Super->StandInProperties;
  return Type;
}

UScriptStruct* NewStructOfDoubles(const char* Name, std::initializer_list<const char*> Members) {
  UScriptStruct* Type = NewStruct(Name, nullptr);
  for (const char* Member : Members) {
    AddProperty(*Type, Describe<double>(), Member, sizeof(double) * Type->StandInProperties.size(),
                CPF_BlueprintVisible);
  }
  return Type;
}

struct FMarker {
  void Mark(UObject* Object) {
    if (!IsValid(Object) || !Reached.insert(Object).second) return;
    Mark(Object->GetOuter());
    MarkMembers(*Object->GetClass(), Object);
    if (const AActor* Actor = Cast<AActor>(Object)) {
      for (UActorComponent* Component : Actor->StandInComponents) Mark(Component);
    }
  }

  void MarkMembers(const UStruct& Type, void* Data) {
    for (FProperty* Property : Type.StandInProperties)
      MarkValue(Property, Property->ContainerPtrToValuePtr<void>(Data));
  }

  void MarkValue(FProperty* Property, void* Data) {
    if (CastField<FObjectPropertyBase>(Property)) {
      UObject*& Object = *static_cast<UObject**>(Data);
      if (!IsValid(Object)) Object = nullptr;
      Mark(Object);
    } else if (const auto* Struct = CastField<FStructProperty>(Property)) {
      MarkMembers(*Struct->Struct, Data);
    } else if (const auto* Array = CastField<FArrayProperty>(Property)) {
      FScriptArrayHelper Items(Array, Data);
      for (int32 Index = 0; Index < Items.Num(); ++Index) MarkValue(Array->Inner, Items.GetRawPtr(Index));
    }
  }

  std::set<UObject*> Reached;
};

}  // namespace

UClass* NewClass(const char* Name, const UClass* Super, UObject* (*Create)()) {
  UClass* Type = NewType<UClass>(Name, Super);
  Type->StandInCreate = Create;
  AllClasses().push_back(Type);
  return Type;
}

UClass* FindClass(FName Name) {
  const auto Found =
      std::find_if(AllClasses().begin(), AllClasses().end(), [&](UClass* Each) { return Each->StandInName == Name; });
  return Found == AllClasses().end() ? nullptr : *Found;
}

UScriptStruct* NewStruct(const char* Name, const UScriptStruct* Super) {
  return NewType<UScriptStruct>(Name, Super);
}

void AddProperty(UStruct& Owner, FProperty* Property, const char* Name, std::size_t Offset, uint64 Flags) {
  Property->StandInName = Property->StandInAuthoredName = Widen(Name).c_str();
  Property->StandInOffset = Offset;
  Property->StandInFlags = Flags;
  Owner.StandInProperties.push_back(Property);
}

UScriptStruct* StructOf(FVector*) {
  return NewStructOfDoubles("Vector", {"X", "Y", "Z"});
}
UScriptStruct* StructOf(FVector2D*) {
  return NewStructOfDoubles("Vector2D", {"X", "Y"});
}
UScriptStruct* StructOf(FRotator*) {
  return NewStructOfDoubles("Rotator", {"Pitch", "Yaw", "Roll"});
}

UObject* Adopt(UObject* Object, UObject* Outer, FName Name) {
  static int32 Count = 0;
  Object->StandInOuter = Outer;
  Object->StandInName =
      Name.IsNone() ? FName(*FString::Printf(TEXT("%s_%d"), *Object->GetClass()->GetName(), Count++)) : Name;
  if (UActorComponent* Component = Cast<UActorComponent>(Object); Component && Cast<AActor>(Outer)) {
    Component->StandInOwner = Cast<AActor>(Outer);
    Component->GetOwner()->StandInComponents.Add(Component);
  }
  Objects.push_back(Object);
  return Object;
}

std::size_t CollectGarbage() {
  FMarker Marker;
  for (UObject* Object : Objects) {
    if (Object->bStandInRooted) Marker.Mark(Object);
  }
  const auto Kept =
      std::partition(Objects.begin(), Objects.end(), [&](UObject* Each) { return Marker.Reached.contains(Each); });
  const std::vector<UObject*> Garbage(Kept, Objects.end());
  Objects.erase(Kept, Objects.end());
  for (UObject* Object : Garbage) *Object->StandInLife = nullptr;
  for (UObject* Object : Garbage) Object->BeginDestroy();
  FlushRenderingCommands();
  for (UObject* Object : Garbage) delete Object;
  return Objects.size();
}

}  // namespace StandIn

UClass* UObject::StaticClass() {
  static UClass* Type = StandIn::NewClass("Object", nullptr, nullptr);
  return Type;
}

void UObject::ProcessEvent(UFunction* Function, void* Parameters) {
  Function->StandInRun(this, Parameters);
}

UFunction* UClass::FindFunctionByName(FName Name) const {
  for (TFieldIterator<UFunction> Each(this); Each; ++Each) {
    if (Each->StandInName == Name) return *Each;
  }
  return nullptr;
}

UObject* UClass::GetDefaultObject() {
  if (!StandInDefault) (StandInDefault = StandIn::Adopt(StandInCreate(), nullptr, NAME_None))->AddToRoot();
  return StandInDefault;
}

FProperty* UStruct::FindPropertyByName(FName Name) const {
  for (FProperty* Property : StandInProperties) {
    if (Property->GetName() == Name.ToString()) return Property;
  }
  return nullptr;
}
