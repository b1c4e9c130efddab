#pragma once

#include <map>
#include <memory>

#include "Core/Scripts/Script.h"
#include "CoreMinimal.h"
#include "TensorFlowComponent.h"
#include "UObject/WeakObjectPtrTemplates.h"

struct FTensorFlowProgress;

/// One run of a component's script. It hands each event to the call's callback, or else to the component's delegates.
class FTensorFlowSession final : public tfue::ScriptListener {
 public:
  FTensorFlowSession(UTensorFlowComponent& InComponent, bool bIsRestart);
  ~FTensorFlowSession() override;

  /// Whether any component has yet to end its script.
  static bool IsAnyLive() { return !Live.empty(); }

  /// That of the TensorFlow component on the same actor, if there is one and it has started.
  static TSharedPtr<FTensorFlowSession> Beside(const UActorComponent& Neighbour);

  /// To each component that has yet to end its script.
  static void BroadcastInstallProgress(const FTensorFlowProgress& Progress);

  /// Makes one call, and gives its handle. Either callback may be empty. `InInputLock`, such as a texture's, is
  /// released before any handler runs.
  int64 Call(FTensorFlowCallback Done, FTensorFlowCallback Partial, TFunctionRef<tfue::CallId(tfue::Script&)> Send,
             std::shared_ptr<const void> InInputLock = nullptr);

  /// False for a handle of another session, or of a call whose outcome has come.
  bool Cancel(int64 Handle);
  bool IsPending(int64 Handle) const;

  /// Ends the script, and fails each call that has a handle.
  void End();

  bool HasEnded() const { return bHasEnded; }
  tfue::Script& GetScript() const { return *Script; }

 private:
  struct FCallbacks {
    FTensorFlowCallback Done;
    std::shared_ptr<FTensorFlowCallback> Partial;  ///< Shared, since it may end its own call while it runs.
  };

  void onScriptEvent(const tfue::ScriptEvent& Event) override;
  std::shared_ptr<tfue::Scene> scene() override;

  void DeliverPartialResult(tfue::CallId Id, const FTensorFlowResult& Result);
  void FailAsEnded(const FCallbacks& Callbacks, int64 Handle) const;
  int64 HandleOf(tfue::CallId Id) const;
  tfue::CallId IdOf(int64 Handle) const;

  static inline std::map<uint64, FTensorFlowSession*> Live;  ///< By number.
  static inline uint64 LastNumber = 0;

  const uint64 Number = ++LastNumber;
  TWeakObjectPtr<UTensorFlowComponent> Component;
  std::shared_ptr<tfue::Script> Script;
  tfue::CallMap<FCallbacks> Calls;      ///< Those that have a handle and have yet to end.
  FCallbacks* CallBeingMade = nullptr;  ///< A call that waits is answered before its id is known.
  std::shared_ptr<const void> InputLock;
  bool bHasEnded = false;
};
