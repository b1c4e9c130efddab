#pragma once

#include <map>
#include <memory>

#include "Core/Scripts/Script.h"
#include "CoreMinimal.h"
#include "TensorFlowComponent.h"
#include "UObject/WeakObjectPtrTemplates.h"

/// One run of a component's script. It hands each event to the call's callback, or else to the component's delegates.
class FTensorFlowSession final : public tfue::ScriptListener {
 public:
  explicit FTensorFlowSession(UTensorFlowComponent& InComponent);
  ~FTensorFlowSession() override;

  /// Whether any component has yet to end its script.
  static bool IsAnyLive() { return LiveCount > 0; }

  /// Makes one call. `Done` may be empty. `InLoan`, such as a texture's lock, is let go before any handler runs.
  void Call(FTensorFlowCallback Done, TFunctionRef<tfue::CallId(tfue::Script&)> Send,
            std::shared_ptr<const void> InLoan = nullptr);

  /// Ends the script, and fails the calls that have a callback.
  void End();

  bool HasEnded() const { return bHasEnded; }
  tfue::Script& GetScript() const { return *Script; }

 private:
  void onScriptEvent(const tfue::ScriptEvent& Event) override;
  tfue::Result<std::string> getProperty(const std::string& Name) override;
  tfue::Status setProperty(const std::string& Name, const std::string& Json) override;

  tfue::Result<const FProperty*> FindVariable(const std::string& Name) const;
  FTensorFlowCallback TakeCallback(tfue::CallId Id);

  static inline int32 LiveCount = 0;

  TWeakObjectPtr<UTensorFlowComponent> Component;
  std::shared_ptr<tfue::Script> Script;
  std::map<tfue::CallId, FTensorFlowCallback> Callbacks;
  FTensorFlowCallback* CallbackOfCurrentCall = nullptr;  ///< A call that waits is answered before its id is known.
  std::shared_ptr<const void> Loan;
  FDelegateHandle InstallHandle;
  bool bHasEnded = false;
};
