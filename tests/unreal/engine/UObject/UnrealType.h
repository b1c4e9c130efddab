#pragma once

// Evidence: SocketIOClient-Unreal, ue-mcp, Unreal_mcp, LuaMachine and Tempo; GetAuthoredName is on Epic's page.
// For objects, classes and delegates: UnrealEnginePython5, and Epic's page on FObjectPropertyBase.

#include "UObject/Class.h"

// What CastField needs, without RTTI.
#define STAND_IN_FIELD(Base)                           \
 public:                                               \
  static inline char StandInTag;                       \
  bool StandInIs(const char* Tag) const override {     \
    return Tag == &StandInTag || Base::StandInIs(Tag); \
  }

class FProperty {
 public:
  virtual ~FProperty() = default;
  FString GetName() const { return StandInName; }
  FString GetAuthoredName() const { return StandInAuthoredName; }
  bool HasAnyPropertyFlags(uint64 Flags) const { return (StandInFlags & Flags) != 0; }
  template <typename T>
  T* ContainerPtrToValuePtr(void* Container, int32 Index = 0) const {
    return static_cast<T*>(static_cast<void*>(static_cast<char*>(Container) + StandInOffset + Index * StandInSize));
  }
  template <typename T>
  const T* ContainerPtrToValuePtr(const void* Container, int32 Index = 0) const {
    return ContainerPtrToValuePtr<T>(const_cast<void*>(Container), Index);
  }
  void* AllocateAndInitializeValue() const { return StandInNew(); }
  void DestroyAndFreeValue(void* Value) const { StandInDelete(Value); }
  int32 ArrayDim = 1;

  static inline char StandInTag;
  virtual bool StandInIs(const char* Tag) const { return Tag == &StandInTag; }
  FString StandInName, StandInAuthoredName;
  uint64 StandInFlags = 0;
  std::size_t StandInOffset = 0, StandInSize = 0;
  void* (*StandInNew)() = nullptr;
  void (*StandInDelete)(void*) = nullptr;
  void (*StandInConstruct)(void*) = nullptr;
  void (*StandInDestruct)(void*) = nullptr;
};

template <typename T>
const T* CastField(const FProperty* Property) {
  return Property && Property->StandInIs(&T::StandInTag) ? static_cast<const T*>(Property) : nullptr;
}
template <typename T>
T* CastField(FProperty* Property) {
  return const_cast<T*>(CastField<T>(static_cast<const FProperty*>(Property)));
}

template <typename T>
class TFieldIterator {
 public:
  explicit TFieldIterator(const UStruct* InStruct) : Struct(InStruct) {}
  explicit operator bool() const { return Index < Struct->StandInProperties.size(); }
  void operator++() { ++Index; }
  T* operator*() const { return Struct->StandInProperties[Index]; }
  T* operator->() const { return **this; }

 private:
  const UStruct* Struct;
  std::size_t Index = 0;
};

template <>
class TFieldIterator<UFunction> {
 public:
  explicit TFieldIterator(const UStruct* Struct) {
    for (; Struct; Struct = Struct->StandInSuper)
      Left.insert(Left.end(), Struct->StandInFunctions.begin(), Struct->StandInFunctions.end());
  }
  explicit operator bool() const { return !Left.empty(); }
  void operator++() { Left.pop_back(); }
  UFunction* operator*() const { return Left.back(); }
  UFunction* operator->() const { return Left.back(); }

 private:
  std::vector<UFunction*> Left;
};

class FNumericProperty : public FProperty {
  STAND_IN_FIELD(FProperty)
  virtual bool IsFloatingPoint() const = 0;
  bool IsInteger() const { return !IsFloatingPoint(); }
  UEnum* GetIntPropertyEnum() const { return StandInEnum; }
  virtual double GetFloatingPointPropertyValue(const void* Data) const = 0;
  virtual int64 GetSignedIntPropertyValue(const void* Data) const = 0;
  virtual void SetFloatingPointPropertyValue(void* Data, double Value) const = 0;
  virtual void SetIntPropertyValue(void* Data, int64 Value) const = 0;
  void SetIntPropertyValue(void* Data, uint64 Value) const { SetIntPropertyValue(Data, static_cast<int64>(Value)); }

  UEnum* StandInEnum = nullptr;
};

namespace StandIn {

/// Like the engine's, it aborts when an integer is read as a float or the reverse.
template <typename T>
class TNumberProperty : public FNumericProperty {
  STAND_IN_FIELD(FNumericProperty)
  bool IsFloatingPoint() const override { return std::is_floating_point_v<T>; }
  double GetFloatingPointPropertyValue(const void* Data) const override {
    return check(!IsInteger()), Get<double>(Data);
  }
  int64 GetSignedIntPropertyValue(const void* Data) const override { return check(IsInteger()), Get<int64>(Data); }
  void SetFloatingPointPropertyValue(void* Data, double Value) const override { check(!IsInteger()), Set(Data, Value); }
  void SetIntPropertyValue(void* Data, int64 Value) const override { check(IsInteger()), Set(Data, Value); }

 private:
  template <typename Wide>
  static Wide Get(const void* Data) {
    return static_cast<Wide>(*static_cast<const T*>(Data));
  }
  static void Set(void* Data, auto Value) { *static_cast<T*>(Data) = static_cast<T>(Value); }
};

template <typename T>
class TValueProperty : public FProperty {
  STAND_IN_FIELD(FProperty)
  const T& GetPropertyValue(const void* Data) const { return *static_cast<const T*>(Data); }
  void SetPropertyValue(void* Data, const T& Value) const { *static_cast<T*>(Data) = Value; }
};

/// An array, a set or a map, whose type is forgotten.
class FContainerProperty : public FProperty {
 public:
  int32 (*StandInNum)(const void* Container) = nullptr;
  uint8* (*StandInAt)(const void* Container, int32 Index, bool bValue) = nullptr;
  void (*StandInResize)(const void* Container, int32 Count) = nullptr;
  void (*StandInAdd)(const void* Container, const void* Key, const void* Value) = nullptr;
};

struct FContainerHelper {
  int32 Num() const { return Property->StandInNum(Data); }
  bool IsValidIndex(int32 Index) const { return Index >= 0 && Index < Num(); }

  const FContainerProperty* Property;
  const void* Data;
};

}  // namespace StandIn

using FFloatProperty = StandIn::TNumberProperty<float>;
using FByteProperty = StandIn::TNumberProperty<uint8>;
using FBoolProperty = StandIn::TValueProperty<bool>;
using FStrProperty = StandIn::TValueProperty<FString>;
using FNameProperty = StandIn::TValueProperty<FName>;

class FStructProperty : public FProperty {
  STAND_IN_FIELD(FProperty)
  TObjectPtr<UScriptStruct> Struct;
};

class FObjectPropertyBase : public FProperty {
  STAND_IN_FIELD(FProperty)
  UObject* GetObjectPropertyValue(const void* Data) const { return *static_cast<UObject* const*>(Data); }
  void SetObjectPropertyValue(void* Data, UObject* Object) const { *static_cast<UObject**>(Data) = Object; }
  TObjectPtr<UClass> PropertyClass;
};

class FClassProperty : public FObjectPropertyBase {
  STAND_IN_FIELD(FObjectPropertyBase)
  TObjectPtr<UClass> MetaClass = UObject::StaticClass();
};

struct FScriptDelegate {
  void BindUFunction(UObject* Object, FName) { StandInObject = Object; }

  TWeakObjectPtr<UObject> StandInObject;
  std::shared_ptr<FDelegateHandle> StandInHandle = std::make_shared<FDelegateHandle>();
};

class FMulticastDelegateProperty : public FProperty {
  STAND_IN_FIELD(FProperty)
  void AddDelegate(FScriptDelegate Delegate, UObject* Parent) const {
    *Delegate.StandInHandle = StandInAdd(ContainerPtrToValuePtr<void>(Parent), Delegate.StandInObject);
  }
  void RemoveDelegate(const FScriptDelegate& Delegate, UObject* Parent) const {
    StandInRemove(ContainerPtrToValuePtr<void>(Parent), *Delegate.StandInHandle);
  }
  TObjectPtr<UFunction> SignatureFunction;

  std::function<FDelegateHandle(void* Event, TWeakObjectPtr<UObject> Listener)> StandInAdd;
  void (*StandInRemove)(void* Event, FDelegateHandle) = nullptr;
};

class FArrayProperty : public StandIn::FContainerProperty {
  STAND_IN_FIELD(FProperty)
  FProperty* Inner = nullptr;
};

class FSetProperty : public StandIn::FContainerProperty {
  STAND_IN_FIELD(FProperty)
  FProperty* ElementProp = nullptr;
};

class FMapProperty : public StandIn::FContainerProperty {
  STAND_IN_FIELD(FProperty)
  FProperty* KeyProp = nullptr;
  FProperty* ValueProp = nullptr;
};

struct FScriptArrayHelper : StandIn::FContainerHelper {
  FScriptArrayHelper(const FArrayProperty* InProperty, const void* InData) : FContainerHelper{InProperty, InData} {}
  uint8* GetRawPtr(int32 Index) { return Property->StandInAt(Data, Index, false); }
  void Resize(int32 Count) { Property->StandInResize(Data, Count); }
};

struct FScriptSetHelper : StandIn::FContainerHelper {
  FScriptSetHelper(const FSetProperty* InProperty, const void* InData) : FContainerHelper{InProperty, InData} {}
  uint8* GetElementPtr(int32 Index) { return Property->StandInAt(Data, Index, false); }
  void EmptyElements() { Property->StandInResize(Data, 0); }
  void AddElement(const void* Element) { Property->StandInAdd(Data, Element, nullptr); }
};

struct FScriptMapHelper : StandIn::FContainerHelper {
  FScriptMapHelper(const FMapProperty* InProperty, const void* InData) : FContainerHelper{InProperty, InData} {}
  uint8* GetKeyPtr(int32 Index) { return Property->StandInAt(Data, Index, false); }
  uint8* GetValuePtr(int32 Index) { return Property->StandInAt(Data, Index, true); }
  void EmptyValues() { Property->StandInResize(Data, 0); }
  void AddPair(const void* Key, const void* Value) { Property->StandInAdd(Data, Key, Value); }
};
