#pragma once

// Evidence: Tempo, Cog, FlowGraph; for functions and ProcessEvent, UnrealEnginePython5; Epic's pages on finding the
// first object.

#include "UObject/ObjectMacros.h"

class FProperty;
class UStruct;
class UWorld;

namespace StandIn {
UClass* NewClass(const char* Name, const UClass* Super, UObject* (*Create)());
UObject* Adopt(UObject* Object, UObject* Outer, FName Name);

template <typename T>
UClass* NewClass(const char* Name) {
  return NewClass(Name + 1, T::Super::StaticClass(), []() -> UObject* {
    if constexpr (std::is_abstract_v<T>)
      return nullptr;
    else
      return new T;
  });
}
}  // namespace StandIn

#define STAND_IN_CLASS_BODY(Class, Base) \
 public:                                 \
  using Super = Base;                    \
  using ThisClass = Class;               \
  UClass* GetClass() const override {    \
    return StaticClass();                \
  }

/// GENERATED_BODY for a class of the stand-in itself.
#define STAND_IN_CLASS(Class, Base)                         \
  STAND_IN_CLASS_BODY(Class, Base)                          \
  static UClass* StaticClass() {                            \
    static UClass* Type = StandIn::NewClass<Class>(#Class); \
    return Type;                                            \
  }

class FObjectInitializer {
 public:
  static FObjectInitializer& Get() {
    static FObjectInitializer Only;
    return Only;
  }
};

class UObject {
 public:
  UObject() = default;
  UObject(const UObject&) = delete;
  virtual ~UObject() = default;
  static UClass* StaticClass();
  virtual UClass* GetClass() const { return StaticClass(); }
  FString GetName() const { return StandInName.ToString(); }
  FString GetPathName() const { return StandInOuter ? StandInOuter->GetPathName() + TEXT(".") + GetName() : GetName(); }
  uint32 GetUniqueID() const { return static_cast<uint32>(reinterpret_cast<std::uintptr_t>(this)); }
  UObject* GetOuter() const { return StandInOuter; }
  virtual UWorld* GetWorld() const { return StandInOuter ? StandInOuter->GetWorld() : nullptr; }
  void AddToRoot() { bStandInRooted = true; }
  void RemoveFromRoot() { bStandInRooted = false; }
  virtual void BeginDestroy() {}
  virtual void ProcessEvent(UFunction* Function, void* Parameters);

  template <typename T>
  T* CreateDefaultSubobject(FName Name) {
    return static_cast<T*>(StandIn::Adopt(new T, this, Name));
  }

  FName StandInName;
  UObject* StandInOuter = nullptr;
  bool bStandInRooted = false;
  std::shared_ptr<UObject*> StandInLife = std::make_shared<UObject*>(this);  ///< Holds null once it is garbage.
};

// The collector leaves types alone, and UEnum is no object here.
class UStruct : public UObject {
 public:
  FProperty* FindPropertyByName(FName Name) const;
  bool IsChildOf(const UStruct* Base) const { return this == Base || (StandInSuper && StandInSuper->IsChildOf(Base)); }

  void StandInSetName(FName Name) { StandInName = Name; }
  const UStruct* StandInSuper = nullptr;
  std::vector<FProperty*> StandInProperties;  ///< Inherited ones too.
  std::vector<UFunction*> StandInFunctions;   ///< Its own.
};
class UScriptStruct : public UStruct {};

class UFunction : public UStruct {
 public:
  bool HasAnyFunctionFlags(uint32 Flags) const { return (StandInFlags & Flags) != 0; }

  uint32 StandInFlags = 0;
  std::function<void(UObject*, void*)> StandInRun;
};

class UClass : public UStruct {
  STAND_IN_CLASS(UClass, UObject)
  UFunction* FindFunctionByName(FName Name) const;
  UObject* GetDefaultObject();

  UObject* (*StandInCreate)() = nullptr;
  UObject* StandInDefault = nullptr;
};

enum class EFindFirstObjectOptions { NativeFirst };

namespace StandIn {
UClass* FindClass(FName Name);
}

/// Finds only classes whose StaticClass has been called.
template <typename T>
T* FindFirstObject(const TCHAR* Name, EFindFirstObjectOptions) {
  return StandIn::FindClass(Name);
}

inline bool IsValid(const UObject* Object) {
  return Object && *Object->StandInLife;
}

template <typename T>
T* Cast(UObject* Object) {
  return Object && Object->GetClass()->IsChildOf(T::StaticClass()) ? static_cast<T*>(Object) : nullptr;
}

template <typename T>
T* NewObject(UObject* Outer = nullptr, FName Name = NAME_None) {
  return static_cast<T*>(StandIn::Adopt(new T, Outer, Name));
}

/// Finds whatever is asked for.
template <typename T>
T* LoadObject(UObject* Outer, const TCHAR* Path) {
  return NewObject<T>(Outer, Path);
}

template <typename T>
T* GetMutableDefault() {
  static T* Default = NewObject<T>();
  return Default->AddToRoot(), Default;
}

template <typename T>
const T* GetDefault() {
  return GetMutableDefault<T>();
}

template <typename T>
class TObjectPtr {
 public:
  TObjectPtr(T* In = nullptr) : Pointer(In) {}
  T* Get() const { return Pointer; }
  T* operator->() const { return Pointer; }
  operator T*() const { return Pointer; }

 private:
  T* Pointer;
};

template <typename T>
class TWeakObjectPtr {
 public:
  TWeakObjectPtr() = default;
  TWeakObjectPtr(T* Object) : Life(Object ? Object->StandInLife : nullptr) {}
  T* Get() const { return Life ? static_cast<T*>(*Life) : nullptr; }
  T* operator->() const { return Get(); }
  bool IsValid() const { return Life && *Life; }
  void Reset() { Life.reset(); }
  bool operator==(const TWeakObjectPtr& Other) const { return Life == Other.Life; }

 private:
  std::shared_ptr<UObject*> Life;
};
