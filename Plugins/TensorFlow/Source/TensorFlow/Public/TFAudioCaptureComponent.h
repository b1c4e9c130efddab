#pragma once

#include "Components/ActorComponent.h"
#include "CoreMinimal.h"
#include "TensorFlowComponent.h"
#include "TFAudioCaptureComponent.generated.h"

DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FTensorFlowAudioEvent, const TArray<uint8>&, Bytes, float, MaxLevel);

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

/** The default microphone. There is one capture at a time: every component hears it, and any can stop it. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent, DisplayName = "TF Audio Capture"))
class TENSORFLOW_API UTFAudioCaptureComponent : public UActorComponent {
  GENERATED_BODY()

 public:
  UTFAudioCaptureComponent();

  /** Read by Start Capture. The microphone's own format is converted to this one. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Audio Capture Options")
  FTensorFlowAudioOptions Options;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Audio Capture Options",
            meta = (ClampMin = "0.01", ClampMax = "60"))
  float ChunkSeconds = 0.5f;

  /** Also sends each chunk to onAudioInput, through this actor's TensorFlow component. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Audio Capture Options")
  bool bSendToScript = false;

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
