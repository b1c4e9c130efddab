#include "TensorFlowResult.h"

#include "Core/Scripts/Attachments.h"
#include "TensorFlowCoreTensors.h"
#include "TensorFlowCoreTypes.h"
#include "Textures/TensorFlowTextureWriter.h"

namespace TensorFlow {
namespace {

tfue::Result<tfue::Attachment> FindBinaryValue(const FTensorFlowResult& Result, const FString& Path,
                                               std::optional<tfue::AttachmentKind> Kind = std::nullopt) {
  if (Result.BinaryValues.IsValid()) return Result.BinaryValues->find(ToUtf8(Path), Kind);
  if (!Result.bSuccess) return tfue::Failure{"The result is empty, or its call did not succeed."};
  return tfue::Attachments(ToUtf8(Result.Text), {}).find(ToUtf8(Path), Kind);  // Says what stands there instead.
}

}  // namespace
}  // namespace TensorFlow

void UTensorFlowResultLibrary::GetResultPaths(const FTensorFlowResult& Result, TArray<FString>& Paths,
                                              TArray<ETensorFlowBinaryKind>& Kinds) {
  static_assert(static_cast<tfue::AttachmentKind>(ETensorFlowBinaryKind::Bytes) == tfue::AttachmentKind::Bytes);
  Paths.Reset();
  Kinds.Reset();
  if (!Result.BinaryValues.IsValid()) return;
  for (const tfue::Attachment& Each : Result.BinaryValues->list()) {
    Paths.Add(TensorFlow::FromUtf8(Each.path));
    Kinds.Add(static_cast<ETensorFlowBinaryKind>(Each.kind));
  }
}

bool UTensorFlowResultLibrary::GetResultTensor(const FTensorFlowResult& Result, const FString& Path,
                                               FTensorFlowTensor& Tensor) {
  const tfue::Result<tfue::Attachment> Found = TensorFlow::FindBinaryValue(Result, Path);
  Tensor = Found ? TensorFlow::FromCoreExactly(Found->tensor) : FTensorFlowTensor();
  return TensorFlow::Succeeded(Found, TEXT("Get Result Tensor"));
}

bool UTensorFlowResultLibrary::GetResultIntegers(const FTensorFlowResult& Result, const FString& Path,
                                                 TArray<int64>& Integers, TArray<int32>& Shape) {
  using namespace TensorFlow;
  const tfue::Result<tfue::Attachment> Found = FindBinaryValue(Result, Path);
  tfue::Result<TArray<int64>> Exact = Found ? IntegersOf(Found->tensor) : Found.failure();
  Shape = Exact ? ShapeOf(Found->tensor.shape) : TArray<int32>();
  Integers = Exact ? std::move(*Exact) : TArray<int64>();
  return Succeeded(Exact, TEXT("Get Result Integers"));
}

bool UTensorFlowResultLibrary::GetResultSound(const FTensorFlowResult& Result, const FString& Path,
                                              TArray<float>& Samples, int32& SampleRate, int32& Channels) {
  const tfue::Result<tfue::Attachment> Found = TensorFlow::FindBinaryValue(Result, Path, tfue::AttachmentKind::Sound);
  Samples = Found ? TensorFlow::FromCore(Found->tensor.view()).Values : TArray<float>();
  SampleRate = Found ? static_cast<int32>(Found->sampleRate) : 0;
  Channels = Found ? static_cast<int32>(Found->tensor.shape[1]) : 0;
  return TensorFlow::Succeeded(Found, TEXT("Get Result Sound"));
}

bool UTensorFlowResultLibrary::GetResultBytes(const FTensorFlowResult& Result, const FString& Path,
                                              TArray<uint8>& Bytes) {
  const tfue::Result<tfue::Attachment> Found = TensorFlow::FindBinaryValue(Result, Path, tfue::AttachmentKind::Bytes);
  const std::span<const std::byte> Source = Found ? Found->tensor.bytes : std::span<const std::byte>();
  Bytes = TArray<uint8>(reinterpret_cast<const uint8*>(Source.data()), static_cast<int32>(Source.size()));
  return TensorFlow::Succeeded(Found, TEXT("Get Result Bytes"));
}

UTexture2D* UTensorFlowResultLibrary::GetResultPicture(const FTensorFlowResult& Result, const FString& Path) {
  using namespace TensorFlow;
  const tfue::Result<tfue::Attachment> Found = FindBinaryValue(Result, Path, tfue::AttachmentKind::Picture);
  const tfue::Result<UTexture2D*> Texture = Found ? TextureOfPicture(Found->tensor) : Found.failure();
  return Succeeded(Texture, TEXT("Get Result Picture")) ? *Texture : nullptr;
}

bool UTensorFlowResultLibrary::WriteResultPicture(const FTensorFlowResult& Result, const FString& Path,
                                                  UTexture* Target) {
  using namespace TensorFlow;
  const tfue::Result<tfue::Attachment> Found = FindBinaryValue(Result, Path, tfue::AttachmentKind::Picture);
  const tfue::Status Written = Found ? WritePicture(Found->tensor, Target) : Found.failure();
  return Succeeded(Written, TEXT("Write Result Picture"));
}
