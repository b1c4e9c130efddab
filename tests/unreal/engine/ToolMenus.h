#pragma once

// Evidence: Tempo, Unreal_mcp, and Epic's page on AddMenuEntry.

#include "Framework/Commands/UIAction.h"
#include "Textures/SlateIcon.h"

struct FToolMenuOwnerScoped {
  explicit FToolMenuOwnerScoped(void*) {}
};

struct FToolMenuSection {
  void AddMenuEntry(FName, const FText& Label, const FText&, const FSlateIcon&, const FUIAction& Action) {
    StandInItems.Add(Label.ToString(), Action);
  }
  static void StandInClick(const FString& Label) { StandInItems.Find(Label)->ExecuteAction.StandInFunction(); }

  static inline TMap<FString, FUIAction> StandInItems;
};

struct UToolMenu {
  FToolMenuSection& AddSection(FName, const FText&) { return StandInSection; }

  FToolMenuSection StandInSection;
};

struct UToolMenus {
  static UToolMenus* Get() {
    static UToolMenus Menus;
    return &Menus;
  }
  static void RegisterStartupCallback(const FSimpleMulticastDelegate::FDelegate& Callback) {
    Callback.StandInFunction();
  }
  static void UnRegisterStartupCallback(void*) {}
  static void UnregisterOwner(void*) {}
  UToolMenu* ExtendMenu(FName) { return &StandInMenu; }

  UToolMenu StandInMenu;
};
