#include <cmath>

#include "Case.h"
#include "CaseTextures.h"
#include "TensorFlowBlueprintLibrary.h"

namespace {

using UConvert = UTensorFlowBlueprintLibrary;

TArray<float> RgbaBytesOf(UTexture2D* Texture) {
  TArray<float> Values = UConvert::Conv_Texture2DToFloatArray(Texture);
  for (float& Value : Values) Value = std::round(Value * 255);
  return Values;
}

}  // namespace

CASE(GreyIsTheMeanOfTheColours) {
  UTexture2D* Texture = Case::NewTexture(2, 1, PF_B8G8R8A8, {0, 0, 255, 9, 40, 20, 10, 200});
  EXPECT_EQUAL(UConvert::Conv_GreyScaleTexture2DToFloatArray(Texture), TArray<float>{0.333333f, 0.0915033f});
  EXPECT_EQUAL(UConvert::InvertFloatArray({0.25f, 2}), TArray<float>{0.75f, -1});
  EXPECT_EQUAL(UConvert::Conv_ByteToFloatArray({0, 128, 255}), TArray<float>{0, 128, 255});
  EXPECT_EQUAL(UConvert::Conv_ByteToFloatArray({3}, 0.5f), TArray<float>{1.5f});
}

CASE(ColourIsRgbaWhateverThePixelFormat) {
  EXPECT_EQUAL(RgbaBytesOf(Case::NewTexture(1, 1, PF_B8G8R8A8, {30, 20, 10, 40})), TArray<float>{10, 20, 30, 40});
  EXPECT_EQUAL(RgbaBytesOf(Case::NewTexture(1, 1, PF_R8G8B8A8, {10, 20, 30, 40})), TArray<float>{10, 20, 30, 40});
  EXPECT_EQUAL(RgbaBytesOf(Case::NewTexture(1, 1, PF_G8, {7})), TArray<float>{7, 7, 7, 255});
}

CASE(ACompressedTextureIsReadFromItsSourceOrThroughTheGpu) {
  UTexture2D* Texture = Case::NewTexture(1, 1, PF_DXT1, {1, 2, 3, 4, 5, 6, 7, 8});
  Texture->StandInImported = {30, 20, 10, 40};
  Texture->StandInDrawn = {32, 20, 8, 40};
  Texture->UpdateResource();
  Case::NewWorld();
  EXPECT_EQUAL(RgbaBytesOf(Texture), TArray<float>{8, 20, 32, 40});

  FApp::bStandInCanRender = false;
  EXPECT(RgbaBytesOf(Texture).IsEmpty());
  EXPECT_CONTAINS(StandIn::Logged, "cannot be read: its pixels are not in memory");
#if WITH_EDITORONLY_DATA
  Texture->Source.bStandInValid = true;
  for (const bool bCanRender : {false, true}) {
    FApp::bStandInCanRender = bCanRender;
    EXPECT_EQUAL(RgbaBytesOf(Texture), TArray<float>{10, 20, 30, 40});
  }
#endif
}

CASE(AChangeMadeOnlyOnTheGpuIsRead) {
  UTexture2D* Texture = Case::TextureChangedOnGpu(PF_B8G8R8A8, {1, 1, 1, 1}, {30, 20, 10, 40});
  EXPECT_EQUAL(RgbaBytesOf(Texture), TArray<float>{10, 20, 30, 40});
  Texture = Case::TextureChangedOnGpu(PF_R8G8B8A8, {1, 1, 1, 1}, {10, 20, 30, 40});
  EXPECT_EQUAL(UConvert::TextureToTensor(Texture, {.Range = ETensorFlowRange::Bytes}).Values,
               TArray<float>{10, 20, 30});
  Texture = Case::TextureChangedOnGpu(PF_G8, {1}, {255});
  EXPECT_EQUAL(UConvert::Conv_GreyScaleTexture2DToFloatArray(Texture), TArray<float>{1});
}

CASE(AnOlderCopyNeverStandsInForTheGpus) {
  UTexture2D* Halves = Case::NewTexture(1, 1, PF_FloatRGBA, Case::BrightHalfFloats);
  UTexture2D* Shrunk = Case::NewTexture(1, 1, PF_B8G8R8A8, {1, 1, 1, 1});
  for (UTexture2D* Texture : {Halves, Shrunk}) {
    Texture->UpdateResource();
    Texture->StandInImported = {1, 1, 1, 1};
    Texture->StandInDrawn = {30, 20, 10, 40};
#if WITH_EDITORONLY_DATA
    Texture->Source.bStandInValid = true;
#endif
  }
  Shrunk->GetResource()->StandInTexture.StandInSize = {0, 0};
  EXPECT(RgbaBytesOf(Halves).IsEmpty() && RgbaBytesOf(Shrunk).IsEmpty());  // There is no world to draw in.
  EXPECT_CONTAINS(StandIn::Logged, "cannot be read: the GPU gave no picture");
  Case::NewWorld();
  EXPECT_EQUAL(RgbaBytesOf(Halves), TArray<float>{10, 20, 30, 40});
  EXPECT_EQUAL(RgbaBytesOf(Shrunk), TArray<float>{10, 20, 30, 40});
}

CASE(UnreadableTexturesGiveNothingAndSayWhy) {
  UTexture2D* Short = Case::NewTexture(2, 2, PF_B8G8R8A8, {1, 2, 3, 4});
  for (UTexture2D* Texture : {Short, Short, NewObject<UTexture2D>(), Case::NewTexture(2, 2, PF_G8, {})}) {
    EXPECT(UConvert::Conv_GreyScaleTexture2DToFloatArray(Texture).IsEmpty());
  }
  EXPECT(UConvert::Conv_Texture2DToFloatArray(nullptr).IsEmpty());
  EXPECT_CONTAINS(StandIn::Logged, "ToFloatArray: The texture is None.");
  EXPECT(UConvert::TextureToTensor(NewObject<UTexture>(), {}).Values.IsEmpty());
  EXPECT_CONTAINS(StandIn::Logged, "neither a 2D texture nor a 2D render target");
  EXPECT(!UConvert::Conv_RenderTargetTextureToTexture2D(NewObject<UTextureRenderTarget2D>()));
  EXPECT_CONTAINS(StandIn::Logged, "it has no size");
  EXPECT(UConvert::TextureToTensor(Case::NewTarget(1, 1, PF_R32_FLOAT, {0, 0, 0, 0}), {}).Values.IsEmpty());
  EXPECT_CONTAINS(StandIn::Logged, "its format must be R8, RGBA8");
}

CASE(FloatsAreClampedAndRoundedIntoATexture) {
  UTexture2D* Texture =
      UConvert::Conv_FloatArrayToTexture2D({0.5f, 1.1f, -1, NAN, INFINITY, -INFINITY, -NAN, 1}, {1.9, 2});
  EXPECT(Texture->bStandInUploaded && Texture->GetSizeX() == 1 && Texture->GetSizeY() == 2);
  EXPECT_EQUAL(RgbaBytesOf(Texture), TArray<float>{128, 255, 0, 0, 255, 0, 0, 255});
}

CASE(EveryByteSurvivesInversionAndTheWayBack) {
  TArray<uint8> Bytes;
  for (int32 Byte = 0; Byte < 256; ++Byte) Bytes.Add(static_cast<uint8>(Byte));
  const TArray<float> Greys = UConvert::Conv_GreyScaleTexture2DToFloatArray(Case::NewTexture(16, 16, PF_G8, Bytes));
  const TArray<float> Back =
      RgbaBytesOf(UConvert::Conv_GrayScaleFloatArrayToTexture2D(UConvert::InvertFloatArray(Greys)));
  for (int32 Byte = 0; Byte < 256; ++Byte) {
    EXPECT(Back[4 * Byte + 1] == static_cast<float>(255 - Byte) && Back[4 * Byte + 3] == 255);
  }
}

CASE(ASizeMustMatchTheArray) {
  TArray<float> Sixteen;
  Sixteen.SetNum(16);
  EXPECT(UConvert::Conv_FloatArrayToTexture2D(Sixteen)->GetSizeX() == 2);
  EXPECT(UConvert::Conv_GrayScaleFloatArrayToTexture2D(Sixteen)->GetSizeX() == 4);
  EXPECT(!UConvert::Conv_GrayScaleFloatArrayToTexture2D({0, 0, 0}) && !UConvert::Conv_FloatArrayToTexture2D({}));
  EXPECT_CONTAINS(StandIn::Logged, "There are 3 values, at 1 a pixel, which make no square.");
  for (const FVector2D Size : {FVector2D(3, 2), {1, 1}, {4, 0}, {-2, -2}, {NAN, 0}, {1e300, 1}}) {
    EXPECT(!UConvert::Conv_FloatArrayToTexture2D(Sixteen, Size));
  }
  EXPECT_CONTAINS(StandIn::Logged, "There are 16 values, at 4 a pixel, but 3x2 needs 24.");
}

CASE(ARenderTargetKeepsItsColour) {
  UTextureRenderTarget2D* Target = Case::NewTarget(1, 1, PF_B8G8R8A8, {40, 20, 10, 5});
  EXPECT_EQUAL(RgbaBytesOf(UConvert::Conv_RenderTargetTextureToTexture2D(Target)), TArray<float>{10, 20, 40, 5});
  EXPECT_EQUAL(RgbaBytesOf(UConvert::Conv_RenderTargetTextureToTexture2D(Target, true)),
               TArray<float>{10, 20, 40, 255});
  Target = Case::NewTarget(1, 1, PF_FloatRGBA, Case::BrightHalfFloats);
  EXPECT_EQUAL(RgbaBytesOf(UConvert::Conv_RenderTargetTextureToTexture2D(Target)), TArray<float>{188, 255, 0, 128});
}

CASE(ATextureGoesToATensorAndShowsWhatTheModelSees) {
  UTexture2D* Texture = Case::NewTexture(2, 1, PF_R8G8B8A8, {255, 0, 100, 9, 255, 0, 0, 9});
  const FTensorFlowImageOptions Options{.Width = 1,
                                        .Channels = ETensorFlowChannels::BGR,
                                        .Range = ETensorFlowRange::Bytes,
                                        .bInvert = true,
                                        .bChannelsFirst = true,
                                        .bAddBatch = true};
  FTensorFlowTensor Tensor = UConvert::TextureToTensor(Texture, Options);
  EXPECT_EQUAL(Tensor.Shape, TArray<int32>{1, 3, 1, 1});
  EXPECT_EQUAL(Tensor.Values, TArray<float>{205, 255, 0});
  EXPECT_EQUAL(RgbaBytesOf(UConvert::TensorToTexture(Tensor, Options)), TArray<float>{0, 255, 205, 255});

  Tensor.Shape = {2, 2};
  EXPECT(!UConvert::TensorToTexture(Tensor, Options));
  EXPECT_CONTAINS(StandIn::Logged, "The shape [2, 2] needs 4 values, but there are 3.");
}
