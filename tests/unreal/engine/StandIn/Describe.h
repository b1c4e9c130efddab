#pragma once

// Makes the reflection of a C++ type. The header tool's output uses it.

#include "StandIn/Functions.h"
#include "UObject/EnumProperty.h"
#include "UObject/TextProperty.h"

template <typename T>
class TEnumAsByte;

namespace StandIn {

UScriptStruct* NewStruct(const char* Name, const UScriptStruct* Super);

// Engine structs that are reflected without GENERATED_BODY.
UScriptStruct* StructOf(FVector*);
UScriptStruct* StructOf(FVector2D*);
UScriptStruct* StructOf(FRotator*);
template <typename T>
auto StructOf(T*) -> decltype(T::StaticStruct()) {
  return T::StaticStruct();
}

template <typename Field, typename Container, auto Items>
Field* NewContainer() {
  static constexpr auto Array = [](const void* Data) -> auto& {
    return Items(*static_cast<Container*>(const_cast<void*>(Data)));
  };
  auto* Property = new Field;
  Property->StandInNum = [](const void* Data) { return Array(Data).Num(); };
  Property->StandInResize = [](const void* Data, int32 Count) { Array(Data).SetNum(Count); };
  Property->StandInAt = [](const void* Data, int32 Index, [[maybe_unused]] bool bValue) {
    if constexpr (std::is_same_v<Field, FMapProperty>) {
      if (bValue) return reinterpret_cast<uint8*>(&Array(Data)[Index].Value);
    }
    return reinterpret_cast<uint8*>(&Array(Data)[Index]);
  };
  return Property;
}

template <typename T>
TArray<T>& ItemsOfArray(TArray<T>& Array) {
  return Array;
}
template <typename T>
TArray<T>& ItemsOfSet(TSet<T>& Set) {
  return Set.StandInItems;
}
template <typename K, typename V>
TArray<TPair<K, V>>& ItemsOfMap(TMap<K, V>& Map) {
  return Map.StandInPairs;
}

template <typename T>
FProperty* NewProperty(TArray<T>*) {
  auto* Property = NewContainer<FArrayProperty, TArray<T>, ItemsOfArray<T>>();
  Property->Inner = Describe<T>();
  return Property;
}

template <typename T>
FProperty* NewProperty(TSet<T>*) {
  auto* Property = NewContainer<FSetProperty, TSet<T>, ItemsOfSet<T>>();
  Property->ElementProp = Describe<T>();
  Property->StandInAdd = [](const void* Data, const void* Item, const void*) {
    static_cast<TSet<T>*>(const_cast<void*>(Data))->Add(*static_cast<const T*>(Item));
  };
  return Property;
}

template <typename K, typename V>
FProperty* NewProperty(TMap<K, V>*) {
  auto* Property = NewContainer<FMapProperty, TMap<K, V>, ItemsOfMap<K, V>>();
  Property->KeyProp = Describe<K>();
  Property->ValueProp = Describe<V>();
  Property->StandInAdd = [](const void* Data, const void* Key, const void* Value) {
    static_cast<TMap<K, V>*>(const_cast<void*>(Data))->Add(*static_cast<const K*>(Key), *static_cast<const V*>(Value));
  };
  return Property;
}

template <typename T>
FProperty* NewProperty(T**) {
  FObjectPropertyBase* Property = std::is_same_v<T, UClass> ? new FClassProperty : new FObjectPropertyBase;
  Property->PropertyClass = UObject::StaticClass();
  if constexpr (requires { T::StaticClass(); }) Property->PropertyClass = T::StaticClass();
  return Property;
}

template <typename T>
FProperty* NewProperty(TObjectPtr<T>*) {
  return NewProperty(static_cast<T**>(nullptr));
}

template <typename T>
FProperty* NewProperty(TEnumAsByte<T>*) {
  return new FByteProperty;
}

/// A type that is not known here gets a bare FProperty.
template <typename T>
FProperty* NewProperty([[maybe_unused]] T* Tag) {
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, FString> || std::is_same_v<T, FName> ||
                std::is_same_v<T, FText>) {
    return new TValueProperty<T>;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return new TNumberProperty<T>;
  } else if constexpr (std::is_enum_v<T>) {
    auto* Property = new FEnumProperty;
    Property->StandInEnum = StaticEnum<T>();
    return Property;
  } else if constexpr (requires { StructOf(Tag); }) {
    auto* Property = new FStructProperty;
    Property->Struct = StructOf(Tag);
    return Property;
  } else if constexpr (requires { NewEventProperty(Tag); }) {
    return NewEventProperty(Tag);
  } else {
    return new FProperty;
  }
}

template <typename T>
FProperty* Describe() {
  using Element = std::remove_extent_t<T>;
  FProperty* Property = NewProperty(static_cast<Element*>(nullptr));
  Property->ArrayDim = static_cast<int32>(std::max<std::size_t>(std::extent_v<T>, 1));
  Property->StandInSize = sizeof(Element);
  Property->StandInNew = []() -> void* { return new Element(); };
  Property->StandInDelete = [](void* Value) { delete static_cast<Element*>(Value); };
  Property->StandInConstruct = [](void* Value) { new (Value) Element(); };
  Property->StandInDestruct = [](void* Value) { static_cast<Element*>(Value)->~Element(); };
  return Property;
}

}  // namespace StandIn

#define STAND_IN_PROPERTY(Owner, Class, Member, Flags) \
  StandIn::AddProperty(Owner, StandIn::Describe<decltype(Class::Member)>(), #Member, offsetof(Class, Member), Flags)
