#pragma once

#include "Components/ActorComponent.h"
#include "CoreMinimal.h"
#include "TensorFlowComponent.h"
#include "TFAudioCaptureComponent.generated.h"

DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FTensorFlowAudioEvent, const TArray<uint8>&, Bytes, float, MaxLevel);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FTensorFlowUtteranceEvent, const TArray<float>&, Samples, int32,
                                             SampleRate);

/** Interleaved little-endian samples, as in a WAV file. */
USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowAudioOptions {
  GENERATED_BODY()

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Audio Capture Options")
  int32 SampleRate = 16000;

  /** 8, 16, 24 or 32. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Audio Capture Options")
  int32 BitsPerSample = 16;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Audio Capture Options")
  int32 Channels = 1;
};

/** The microphone. There is one capture at a time: every component hears it, and any can stop it. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent, DisplayName = "TF Audio Capture"))
class TENSORFLOW_API UTFAudioCaptureComponent : public UActorComponent {
  GENERATED_BODY()

 public:
  UTFAudioCaptureComponent();

  /** A name from Get Microphones. If empty, the system's default. Read by Start Capture. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Audio Capture Options")
  FString Microphone;

  /** Read by Start Capture. The microphone's own format is converted to this one. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Audio Capture Options")
  FTensorFlowAudioOptions Options;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Audio Capture Options",
            meta = (ClampMin = "0.01", ClampMax = "60"))
  float ChunkSeconds = 0.5f;

  /** Also sends each chunk to onAudioInput and each utterance to onUtterance, through this actor's TensorFlow
   * component. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Audio Capture Options")
  bool bSendToScript = false;

  /** With Send To Script: when speech starts, stops this actor's speaker and cancels the calls of onUtterance. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Speech")
  bool bInterruptOnSpeech = false;

  /** A pause this long ends an utterance. Read by Start Capture. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Speech", meta = (ClampMin = "0.1", ClampMax = "10"))
  float SpeechHoldSeconds = 0.6f;

  /** Longer speech is split at a quiet moment. Read by Start Capture. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Speech", meta = (ClampMin = "2", ClampMax = "600"))
  float LongestUtteranceSeconds = 30;

  /** After the first syllable. */
  UPROPERTY(BlueprintAssignable, Category = "Speech")
  FTensorFlowPlainEvent OnSpeechStarted;

  /** A stretch of speech, from before its first word: mono, from -1 to 1. */
  UPROPERTY(BlueprintAssignable, Category = "Speech")
  FTensorFlowUtteranceEvent OnUtterance;

  /** After the last utterance of that speech. */
  UPROPERTY(BlueprintAssignable, Category = "Speech")
  FTensorFlowPlainEvent OnSpeechEnded;

  /** Each chunk, with its loudest sample from 0 to 1. */
  UPROPERTY(BlueprintAssignable, Category = "Utilities|Audio Capture")
  FTensorFlowAudioEvent OnAudioData;

  /** Repeats the last, shorter chunk, which may be empty. It is not the whole recording. */
  UPROPERTY(BlueprintAssignable, Category = "Utilities|Audio Capture")
  FTensorFlowAudioEvent OnCaptureFinished;

  /** No microphone, wrong options, or a WAV file that cannot be read. It is logged too. */
  UPROPERTY(BlueprintAssignable, Category = "Utilities|Audio Capture")
  FTensorFlowErrorEvent OnError;

  /** Does nothing while a capture runs. The capture stops when this component ends play. */
  UFUNCTION(BlueprintCallable, Category = "Utilities|Audio Capture")
  void StartCapture();

  /** Delivers all that has been heard, and then On Capture Finished. */
  UFUNCTION(BlueprintCallable, Category = "Utilities|Audio Capture")
  void StopCapture();

  UFUNCTION(BlueprintPure, Category = "Utilities|Audio Capture")
  bool IsCapturing() const;

  /** The names of the devices that are connected now. */
  UFUNCTION(BlueprintCallable, Category = "Utilities|Audio Capture")
  static TArray<FString> GetMicrophones();

  /** The bytes are in the format of Options. */
  UFUNCTION(BlueprintCallable, Category = "Utilities|Audio Capture")
  void ConvertRawToWav(const TArray<uint8>& InBytes, TArray<uint8>& OutBytes);

  /** A floating-point file comes out as 32-bit integers. */
  UFUNCTION(BlueprintCallable, Category = "Utilities|Audio Capture")
  void ConvertWavToRaw(const TArray<uint8>& InBytes, TArray<uint8>& OutBytes, FTensorFlowAudioOptions& OutOptions);

  void BeginPlay() override;
  void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* ThisTickFunction) override;
  void EndPlay(const EEndPlayReason::Type EndPlayReason) override;
};
