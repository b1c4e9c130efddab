#pragma once

// Evidence: every open plugin.

#include "CoreMinimal.h"

class IModuleInterface {
 public:
  virtual ~IModuleInterface() = default;
  virtual void StartupModule() {}
  virtual void ShutdownModule() {}
};
class FDefaultGameModuleImpl : public IModuleInterface {};

struct FModuleManager {
  template <typename T>
  static T& LoadModuleChecked(FName Name) {
    return static_cast<T&>(**StandInModules().Find(Name));
  }

  template <typename T>
  static T* GetModulePtr(FName Name) {
    return &LoadModuleChecked<T>(Name);
  }

  static TMap<FName, IModuleInterface*>& StandInModules() {
    static TMap<FName, IModuleInterface*> Modules;
    return Modules;
  }
};

#define IMPLEMENT_MODULE(Class, Name) \
  IModuleInterface* StandInModule##Name = FModuleManager::StandInModules().Add(#Name, new Class);
#define IMPLEMENT_PRIMARY_GAME_MODULE(Class, Name, Title) IMPLEMENT_MODULE(Class, Name)
