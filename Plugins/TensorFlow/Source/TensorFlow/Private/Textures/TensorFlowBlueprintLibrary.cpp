#include "TensorFlowBlueprintLibrary.h"

#include "Core/Images/FloatPixels.h"
#include "Engine/Texture2D.h"
#include "Engine/TextureRenderTarget2D.h"
#include "TensorFlowCoreTensors.h"
#include "TensorFlowCoreTypes.h"
#include "Textures/TensorFlowTextureReader.h"
#include "Textures/TensorFlowTextureWriter.h"

namespace TensorFlow {
namespace {

template <typename Converter>
TArray<float> NewFloats(std::size_t Count, Converter Convert) {
  TArray<float> Values;
  Values.SetNumUninitialized(static_cast<int32>(Count));
  Convert(ToWritableSpan(Values));
  return Values;
}

template <typename Converter>
TArray<float> FloatsOfTexture(UTexture* Texture, std::size_t ValuesAPixel, const TCHAR* Node, Converter Convert) {
  const tfue::Result<FTexturePixels> Pixels = ReadTexture(Texture);
  if (!Succeeded(Pixels, Node)) return {};
  const tfue::ImageView& View = Pixels->View;
  return NewFloats(View.width * View.height * ValuesAPixel, [&](std::span<float> Out) { Convert(View, Out); });
}

UTexture2D* TextureOfImage(const tfue::ImageView& View, bool bOpaque) {
  return NewTexture(View.width, View.height,
                    [&](std::span<uint8> Out) { tfue::toBytes(View, tfue::PixelFormat::Bgra8, bOpaque, Out); });
}

template <typename Converter>
UTexture2D* TextureOfFloats(std::span<const float> Values, std::size_t ValuesAPixel, FVector2D Asked,
                            Converter Convert) {
  const tfue::Result<tfue::ImageSize> Size = tfue::imageSizeOf(Values.size(), ValuesAPixel, Asked.X, Asked.Y);
  if (!Succeeded(Size, TEXT("ToTexture2D"))) return nullptr;
  return NewTexture(Size->width, Size->height, [&](std::span<uint8> Out) { Convert(Values, Out); });
}

}  // namespace
}  // namespace TensorFlow

TArray<float> UTensorFlowBlueprintLibrary::Conv_GreyScaleTexture2DToFloatArray(UTexture2D* InTexture) {
  const auto Convert = [](const tfue::ImageView& View, std::span<float> Out) { tfue::toGreyFloats(View, false, Out); };
  return TensorFlow::FloatsOfTexture(InTexture, 1, TEXT("ToGrayScaleFloatArray"), Convert);
}

TArray<float> UTensorFlowBlueprintLibrary::Conv_Texture2DToFloatArray(UTexture2D* InTexture) {
  return TensorFlow::FloatsOfTexture(InTexture, 4, TEXT("ToFloatArray"), &tfue::toRgbaFloats);
}

TArray<float> UTensorFlowBlueprintLibrary::InvertFloatArray(const TArray<float>& InFloatArray) {
  const std::span<const float> Values = TensorFlow::ToSpan(InFloatArray);
  return TensorFlow::NewFloats(Values.size(), [&](std::span<float> Out) { tfue::invertFloats(Values, Out); });
}

UTexture2D* UTensorFlowBlueprintLibrary::Conv_GrayScaleFloatArrayToTexture2D(const TArray<float>& InFloatArray,
                                                                             FVector2D Size) {
  return TensorFlow::TextureOfFloats(TensorFlow::ToSpan(InFloatArray), 1, Size, &tfue::fromGreyFloats);
}

UTexture2D* UTensorFlowBlueprintLibrary::Conv_FloatArrayToTexture2D(const TArray<float>& InFloatArray, FVector2D Size) {
  return TensorFlow::TextureOfFloats(TensorFlow::ToSpan(InFloatArray), 4, Size, &tfue::fromRgbaFloats);
}

UTexture2D* UTensorFlowBlueprintLibrary::Conv_RenderTargetTextureToTexture2D(UTextureRenderTarget2D* InTexture,
                                                                             bool bOpaque) {
  using namespace TensorFlow;
  const tfue::Result<FTexturePixels> Pixels = ReadTexture(InTexture);
  return Succeeded(Pixels, TEXT("ToTexture2D")) ? TextureOfImage(Pixels->View, bOpaque) : nullptr;
}

TArray<float> UTensorFlowBlueprintLibrary::Conv_ByteToFloatArray(const TArray<uint8>& InByteArray, float Scale) {
  const std::span<const uint8> Bytes = TensorFlow::ToSpan(InByteArray);
  return TensorFlow::NewFloats(Bytes.size(), [&](std::span<float> Out) { tfue::scaleBytes(Bytes, Scale, Out); });
}

FTensorFlowTensor UTensorFlowBlueprintLibrary::TextureToTensor(UTexture* Texture, FTensorFlowImageOptions Options) {
  using namespace TensorFlow;
  const tfue::Result<FTexturePixels> Pixels = ReadTexture(Texture);
  const tfue::Result<tfue::TensorRecipe> Tensor = AsTensor(Pixels, ToCoreOptions(Options));
  return Succeeded(Tensor, TEXT("Texture To Tensor")) ? FromCore(*Tensor) : FTensorFlowTensor();
}

UTexture2D* UTensorFlowBlueprintLibrary::TensorToTexture(const FTensorFlowTensor& Tensor,
                                                         FTensorFlowImageOptions Options) {
  using namespace TensorFlow;
  const tfue::Result<tfue::Image> Image =
      tfue::toImage(ToSpan(Tensor.Values), ToView(Tensor).shape, ToCoreOptions(Options));
  return Succeeded(Image, TEXT("Tensor To Texture")) ? TextureOfImage(Image->view(), false) : nullptr;
}
