#pragma once

// Evidence: Tempo, Cog, FlowGraph.

#include "UObject/ObjectMacros.h"

class FProperty;
class UWorld;

// UStruct, UClass and UEnum are not objects here.
class UStruct {
 public:
  FString GetName() const { return StandInName; }
  FProperty* FindPropertyByName(FName Name) const;
  bool IsChildOf(const UStruct* Base) const { return this == Base || (StandInSuper && StandInSuper->IsChildOf(Base)); }

  FString StandInName;
  const UStruct* StandInSuper = nullptr;
  std::vector<FProperty*> StandInProperties;  ///< Inherited ones too.
};
class UScriptStruct : public UStruct {};
class UClass : public UStruct {
 public:
  UObject* (*StandInCreate)() = nullptr;
};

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

  template <typename T>
  T* CreateDefaultSubobject(FName Name) {
    return static_cast<T*>(StandIn::Adopt(new T, this, Name));
  }

  FName StandInName;
  UObject* StandInOuter = nullptr;
  bool bStandInRooted = false;
  std::shared_ptr<UObject*> StandInLife = std::make_shared<UObject*>(this);  ///< Holds null once it is garbage.
};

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
