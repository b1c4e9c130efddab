#pragma once

#include "CoreMinimal.h"

class SNotificationItem;
struct FTensorFlowProgress;

/// One notification in the editor's corner, which follows a piece of work and fades when it has ended.
class FTensorFlowNotification {
 public:
  void Show(const FTensorFlowProgress& Progress);

 private:
  TWeakPtr<SNotificationItem> Current;
};
