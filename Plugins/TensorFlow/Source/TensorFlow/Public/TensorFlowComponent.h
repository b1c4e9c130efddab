#pragma once

#include "Components/ActorComponent.h"
#include "CoreMinimal.h"
#include "TensorFlowResult.h"
#include "TensorFlowTensor.h"
#include "TensorFlowComponent.generated.h"

class FTensorFlowCameraStream;
class FTensorFlowSession;
class UTexture;
class UTexture2D;
class UTextureRenderTarget2D;

DECLARE_DYNAMIC_MULTICAST_DELEGATE(FTensorFlowPlainEvent);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowResultsEvent, const FString&, Results);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowTensorEvent, const FTensorFlowTensor&, Tensor);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowSummaryEvent, const FString&, SummaryJson);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowErrorEvent, const FString&, Message);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FTensorFlowCustomEvent, const FString&, Event, const FString&, Data);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FTensorFlowModelEvent, const FString&, ModelName, const FString&, Results);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FTensorFlowFractionEvent, float, Progress, const FString&, Details);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowCallEvent, const FTensorFlowResult&, Result);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowCancelEvent, int64, Call);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FTensorFlowBinaryEvent, const FString&, Event, const FTensorFlowResult&,
                                             Result);

/** Where the script's Python runs. */
UENUM(BlueprintType)
enum class ETensorFlowPlacement : uint8 {
  Auto UMETA(ToolTip = "Inside the game, but in a child process in the editor, where a crash would cost unsaved work."),
  Embedded UMETA(ToolTip = "On threads of this process."),
  Process UMETA(ToolTip = "In a child process that components share."),
  OwnProcess UMETA(ToolTip = "In a child process for this component alone."),
  Remote UMETA(ToolTip = "In a tfue host, on this machine or another.")
};

/**
 * Runs a Python script on TFPluginAPI from Begin Play to End Play. Calls return at once and are answered in order, by
 * one event each or by On Error. A Send node returns its call's handle, which is 0 after End Play. Game thread only.
 */
UCLASS(Blueprintable, ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent, DisplayName = "TensorFlow"))
class TENSORFLOW_API UTensorFlowComponent : public UActorComponent {
  GENERATED_BODY()

 public:
  UTensorFlowComponent();

  /** The script in Content/Scripts, without .py. Use dots for folders. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow", meta = (ExposeOnSpawn = "true"))
  FString TensorFlowModule;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  bool ShouldTrainOnBeginPlay = true;

  /** Reaches the script as shouldRetrain. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  bool ShouldRetrain = false;

  /** When off, each call stops the game until it is answered, and its event fires inside the call. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  bool ShouldUseMultithreading = true;

  /** Logs the name and the size of each call, and never its arguments. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  bool VerbosePythonLog = true;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  ETensorFlowPlacement Placement = ETensorFlowPlacement::Auto;

  /** HOST:PORT, for the Remote placement. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  FString RemoteAddress = TEXT("127.0.0.1:6030");

  /** Set it at run time, so that no asset holds it. If empty: TFUE_TOKEN, or else this user's own token. */
  UPROPERTY(Transient, BlueprintReadWrite, Category = "TensorFlow")
  FString RemoteToken;

  /** Without it, a Remote script reaches only this component's variables. It is read-only, so that no script sets it.
   */
  UPROPERTY(EditAnywhere, BlueprintReadOnly, AdvancedDisplay, Category = "TensorFlow")
  bool bAllowRemoteSceneAccess = false;

  /** How long a call that stops the game may wait, once setup is over. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow", meta = (ClampMin = "0"))
  float TimeoutSeconds = 10;

  /** Empty detects which TensorFlow the script was written for. Otherwise v1, keras2 or modern. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  FString TensorFlowMode;

  /** Fires again after each reload. */
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowPlainEvent OnSetupComplete;

  /** What an input hook returned, as JSON. */
  UPROPERTY(BlueprintAssignable, BlueprintCallable, Category = "TensorFlow")
  FTensorFlowResultsEvent OnInputResults;

  /** The answer to an input that was sent with Tensor Result. */
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowTensorEvent OnTensorResults;

  /** What a call has yielded. The call goes on. */
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowCallEvent OnPartialResult;

  /** Fires once for each handle, however its call ends, and for any other answer that holds binary values. */
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowCallEvent OnCallEnded;

  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowCancelEvent OnCancelled;

  /** From reportProgress. Progress is 0 to 1, or -1 if the script gave none. Details is all of it, as JSON. */
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowFractionEvent OnTrainingProgress;

  UPROPERTY(BlueprintAssignable, BlueprintCallable, Category = "TensorFlow")
  FTensorFlowSummaryEvent OnTrainingComplete;

  /** From callEvent. */
  UPROPERTY(BlueprintAssignable, BlueprintCallable, Category = "TensorFlow")
  FTensorFlowCustomEvent OnEvent;

  /** From a callEvent whose data holds binary values. On Event follows. */
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowBinaryEvent OnBinaryEvent;

  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowModelEvent OnModelSaved;

  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowModelEvent OnModelLoaded;

  /** While packages install. Progress is 0 to 1, or -1 where it is not known. */
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowFractionEvent OnInstallProgress;

  /** The cause, with the script's traceback. It is logged too. */
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowErrorEvent OnError;

  /** Fires only when a Blueprint calls it, as in TensorFlow-Unreal. */
  UPROPERTY(BlueprintAssignable, BlueprintCallable, Category = "TensorFlow|Legacy")
  FTensorFlowPlainEvent Init;

  /** To onJsonInput. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  int64 SendJsonInput(const FString& InputData);

  /** To onJsonInput, as {"pixels": [grey from 0 to 1, ...], "size": {"x": width, "y": height}}. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  int64 SendJsonInputTexture(UTexture2D* Texture, bool bPrintPixels = false, bool Invert = false);

  /** To onTensorInput, as a numpy array. With Tensor Result, the answer comes through On Tensor Results. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  int64 SendTensorInput(const FTensorFlowTensor& Tensor, bool bTensorResult = false);

  /** A 2D texture or a render target, to onTensorInput. A render target waits for the GPU; a camera stream does not. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  int64 SendTextureInput(UTexture* Texture, FTensorFlowImageOptions Options, bool bTensorResult = false);

  /** To onFloatArrayInput. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  int64 SendFloatArrayInput(const TArray<float>& Values, bool bTensorResult = false);

  /** Interleaved samples from -1 to 1, to onAudioInput. There is no event if it returns None. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void SendAudioInput(const TArray<float>& Samples, int32 SampleRate = 16000, int32 Channels = 1);

  /** Mono samples from -1 to 1, to onUtterance: for speech that the game has cut out itself, as in push to talk. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  int64 SendUtterance(const TArray<float>& Samples, int32 SampleRate = 16000);

  /** Sends the render target to onTensorInput every frame, a few frames late. A busy script gets only the latest. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void StartCameraStream(UTextureRenderTarget2D* RenderTarget, FTensorFlowImageOptions Options);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void StopCameraStream();

  /** Calls a method of the script with one string. Stops the game until it is answered; the async node does not. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void CallCustomFunction(const FString& FunctionName, const FString& JsonArgs, FString& JsonResults, bool& bSuccess);

  /** Calls a method of the script with a JSON object of arguments, and with tensors as further ones. Does not wait. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow", meta = (AutoCreateRefTerm = "Tensors"))
  int64 SendFunctionCall(const FString& FunctionName, const FString& JsonArgs,
                         const TMap<FString, FTensorFlowTensor>& Tensors, bool bTensorResult = false);

  /** The same, with the members of any struct as the arguments. In C++, pass what WriteStruct gives to the above. */
  UFUNCTION(BlueprintCallable, CustomThunk, Category = "TensorFlow",
            meta = (CustomStructureParam = "AnyStruct", AutoCreateRefTerm = "Tensors"))
  int64 SendFunctionCallWithStruct(const FString& FunctionName, const int32& AnyStruct,
                                   const TMap<FString, FTensorFlowTensor>& Tensors, bool bTensorResult = false);
  DECLARE_FUNCTION(execSendFunctionCallWithStruct);

  /** Ends a call as cancelled, whether it waits or runs. False if its outcome has come already. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  bool CancelCall(int64 Call);

  /** Cancels every input, function and load. Setup, training and saves go on. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void CancelAllCalls();

  /** Whether the end of a call has yet to be reported. */
  UFUNCTION(BlueprintPure, Category = "TensorFlow")
  bool IsCallPending(int64 Call) const;

  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void BeginTraining();

  /** Sets the script's shouldStop. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void StopTraining();

  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void SaveModel(const FString& ModelName);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void LoadModel(const FString& ModelName);

  /** Ends the script and starts it again, as it is now on the disk. The properties above are read only then. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void RestartScript();

  UFUNCTION(BlueprintPure, Category = "TensorFlow")
  bool IsSetUp() const;

  UFUNCTION(BlueprintPure, Category = "TensorFlow")
  bool IsTraining() const;

  /** Calls that have not been answered. */
  UFUNCTION(BlueprintPure, Category = "TensorFlow")
  int32 GetPendingCalls() const;

  /** Logs the values, with Rows of them on each line. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Legacy")
  void PrintPixels(const TArray<float>& Pixels, int32 Rows = 28);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Legacy",
            meta = (DeprecatedFunction, DeprecationMessage = "It does nothing."))
  void InitData(const FString& File) {}

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Legacy")
  void OnResultsFunction(const FString& Data) { OnInputResults.Broadcast(Data); }

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Legacy")
  void OnTrainingCompleteFunction(const FString& SummaryJson) { OnTrainingComplete.Broadcast(SummaryJson); }

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Legacy")
  void OnEventFunction(const FString& Event, const FString& Data) { OnEvent.Broadcast(Event, Data); }

  // For C++. `Done` takes the place of the events, and is called exactly once: with an error, if play ends first.
  // `Partial` gets each partial result before that.
  int64 SendJsonInput(const FString& InputData, FTensorFlowCallback Done, FTensorFlowCallback Partial = nullptr);
  int64 SendJsonInputTexture(UTexture2D* Texture, bool bPrintPixels, bool Invert, FTensorFlowCallback Done,
                             FTensorFlowCallback Partial = nullptr);
  int64 SendTensorInput(const FTensorFlowTensor& Tensor, bool bTensorResult, FTensorFlowCallback Done,
                        FTensorFlowCallback Partial = nullptr);
  int64 SendTextureInput(UTexture* Texture, FTensorFlowImageOptions Options, bool bTensorResult,
                         FTensorFlowCallback Done, FTensorFlowCallback Partial = nullptr);
  int64 SendFloatArrayInput(const TArray<float>& Values, bool bTensorResult, FTensorFlowCallback Done,
                            FTensorFlowCallback Partial = nullptr);
  int64 CallCustomFunction(const FString& FunctionName, const FString& JsonArgs, FTensorFlowCallback Done,
                           FTensorFlowCallback Partial = nullptr);
  int64 SendFunctionCall(const FString& FunctionName, const FString& JsonArgs,
                         const TMap<FString, FTensorFlowTensor>& Tensors, bool bTensorResult, FTensorFlowCallback Done,
                         FTensorFlowCallback Partial = nullptr);
  int64 BeginTraining(FTensorFlowCallback Done, FTensorFlowCallback Partial = nullptr);
  int64 SaveModel(const FString& ModelName, FTensorFlowCallback Done, FTensorFlowCallback Partial = nullptr);
  int64 LoadModel(const FString& ModelName, FTensorFlowCallback Done, FTensorFlowCallback Partial = nullptr);

  void BeginPlay() override;
  void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* ThisTickFunction) override;
  void EndPlay(const EEndPlayReason::Type EndPlayReason) override;
  void BeginDestroy() override;

 private:
  friend class FTensorFlowSession;

  /** Starts the script if another actor's Begin Play came before ours. Hold the result: an event may replace it. */
  TSharedPtr<FTensorFlowSession> GetSession();

  TSharedPtr<FTensorFlowSession> Session;
  TSharedPtr<FTensorFlowCameraStream> CameraStream;

  UPROPERTY(Transient)
  TObjectPtr<UTextureRenderTarget2D> CameraTarget;
};
