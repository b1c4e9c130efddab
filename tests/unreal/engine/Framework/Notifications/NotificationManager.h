#pragma once

// Evidence: UEGitPlugin, FlowGraph.

#include "Widgets/Notifications/SNotificationList.h"

struct FSlateNotificationManager {
  static FSlateNotificationManager& Get() {
    static FSlateNotificationManager Manager;
    return Manager;
  }
  TSharedPtr<SNotificationItem> AddNotification(const FNotificationInfo&) {
    return StandInItems[StandInItems.Add(MakeShared<SNotificationItem>())];
  }

  TArray<TSharedPtr<SNotificationItem>> StandInItems;
};
