#include "TensorFlowNotification.h"

#include "Framework/Application/SlateApplication.h"
#include "Framework/Notifications/NotificationManager.h"
#include "TensorFlowModule.h"
#include "Widgets/Notifications/SNotificationList.h"

void FTensorFlowNotification::Show(const FTensorFlowProgress& Progress) {
  if (!FSlateApplication::IsInitialized()) return;
  using EState = FTensorFlowProgress::EState;
  const FString Percent = Progress.State == EState::Running && Progress.Fraction >= 0
                              ? FString::Printf(TEXT(" (%d%%)"), static_cast<int32>(100 * Progress.Fraction))
                              : FString();
  const FText Text = FText::FromString(FString::Printf(TEXT("TensorFlow: %s%s"), *Progress.Text, *Percent));

  TSharedPtr<SNotificationItem> Item = Current.Pin();
  if (!Item.IsValid()) {
    FNotificationInfo Info(Text);
    Info.bFireAndForget = false;
    Info.ExpireDuration = 8.0f;
    Item = FSlateNotificationManager::Get().AddNotification(Info);
    if (!Item.IsValid()) return;
    Item->SetCompletionState(SNotificationItem::CS_Pending);
    Current = Item;
  }
  Item->SetText(Text);
  if (Progress.State == EState::Running) return;
  Item->SetCompletionState(Progress.State == EState::Succeeded ? SNotificationItem::CS_Success
                                                               : SNotificationItem::CS_Fail);
  Item->ExpireAndFadeout();
  Current.Reset();
}
