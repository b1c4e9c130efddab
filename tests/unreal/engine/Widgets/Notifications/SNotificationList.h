#pragma once

// Evidence: UEGitPlugin, FlowGraph, and Epic's page on SNotificationItem.

#include "CoreMinimal.h"

struct FNotificationInfo {
  explicit FNotificationInfo(const FText&) {}
  bool bFireAndForget = true;
  float ExpireDuration = 1;
};

class SNotificationItem {
 public:
  enum ECompletionState { CS_None, CS_Pending, CS_Success, CS_Fail };
  void SetText(const FText& Text) { StandInText = Text.ToString(); }
  void SetCompletionState(ECompletionState State) { StandInState = State; }
  void ExpireAndFadeout() { bStandInFading = true; }

  FString StandInText;
  ECompletionState StandInState = CS_None;
  bool bStandInFading = false;
};
