// The ONNX nodes with every kind of value, the nodes around them, and the vision component. test_models.py makes the
// models.

#include <cstdlib>
#include <fstream>
#include <iterator>

#include "Case.h"
#include "CaseTextures.h"
#include "Components/TextRenderComponent.h"
#include "HAL/PlatformProperties.h"
#include "Policy/TensorFlowModelRun.h"
#include "Predictions/TensorFlowPredictionLibrary.h"
#include "Predictions/TensorFlowVisionComponent.h"
#include "TensorFlowBlueprintLibrary.h"
#include "TensorFlowVisionSample.h"

namespace {

using UModels = UTensorFlowModelLibrary;
using UPredictions = UTensorFlowPredictionLibrary;

UWorld* NewPackagedWorld() {
  GIsEditor = false;
  FPlatformProperties::bStandInCooked = true;
  UWorld* World = Case::NewWorld();
  World->StandInBeginPlay();
  return World;
}

struct FModelRig {
  bool Run(const TCHAR* File, const TArray<FTensorFlowTensor>& Inputs,
           ETensorFlowDevice Device = ETensorFlowDevice::CPU) {
    bool bHasEnded = false;
    UTensorFlowModelRun* Node = UTensorFlowModelRun::RunOnnxModel(World, File, Inputs, Device);
    const auto Keep = [&](const auto& InOutputs, const auto& InNames, const FString& InError) {
      Outputs = InOutputs;
      Names = InNames;
      Error = InError;
      bHasEnded = true;
    };
    Node->OnSuccess.StandInListen(Keep);
    Node->OnFailure.StandInListen(Keep);
    Node->Activate();
    EXPECT(StandIn::TickUntil([&] { return bHasEnded; }));
    return Error.IsEmpty();
  }

  UWorld* World = NewPackagedWorld();
  TArray<FTensorFlowTensor> Outputs;
  TArray<FString> Names;
  FString Error;
};

/// planes.onnx gives its input back, which is [1, 3, 2, 2].
struct FVisionRig {
  FVisionRig() {
    Vision->Model.FilePath = TEXT("Content/planes.onnx");
    Vision->ImageOptions.Range = ETensorFlowRange::ZeroTo255;
    Vision->OnOutputs.StandInListen(
        [this](const auto& Outputs, const auto&, const FTensorFlowImagePlacement& InPlacement) {
          Seen.Add(Outputs[0]);
          Placement = InPlacement;
        });
    Vision->OnError.StandInListen([this](const FString& Message) { Errors.Add(Message); });
    Vision->GetOwner()->DispatchBeginPlay();
  }

  float LastRed() const { return Seen.IsEmpty() ? -1 : Seen[Seen.Num() - 1].Values[0]; }

  UTensorFlowVisionComponent* Vision = Case::NewComponent<UTensorFlowVisionComponent>(NewPackagedWorld());
  TArray<FTensorFlowTensor> Seen;
  FTensorFlowImagePlacement Placement;
  TArray<FString> Errors;
};

}  // namespace

DRIVEN_CASE(ModelNodesLoseNoValue) {
  FModelRig Rig;
  const TArray<FTensorFlowTensor> Inputs = {
      {.Texts = {TEXT("é"), TEXT("")}, .InputName = TEXT("words")},
      {.Integers = {9007199254740993}},
      {.Doubles = {0.1}},
      {.Texts = {TEXT("18446744073709551615")}},
      {.Shape = {0, 3}},
  };
  EXPECT(Rig.Run(TEXT("Content/echo.onnx"), Inputs));
  for (int32 Round = 0; Round < 2; ++Round) {
    EXPECT_EQUAL(Rig.Names, "whole_out, real_out, words_out, huge_out, nothing_out, ");
    EXPECT(Rig.Outputs[0].Integers[0] == 9007199254740993 && Rig.Outputs[1].Doubles[0] == 0.1);
    EXPECT_EQUAL(Rig.Outputs[2].Texts, "é, , ");
    EXPECT_EQUAL(Rig.Outputs[3].Texts, "18446744073709551615, ");
    EXPECT_EQUAL(Rig.Outputs[4].Shape, "0, 3, ");
    EXPECT(Rig.Run(TEXT("Content/echo.onnx"), TArray<FTensorFlowTensor>(Rig.Outputs)));  // They go back in as they are.
  }
  FTensorFlowTensor Found;
  EXPECT(UModels::FindOutput(Rig.Outputs, Rig.Names, TEXT("real_out"), Found) && Found.Doubles[0] == 0.1);
  EXPECT(!UModels::FindOutput(Rig.Outputs, Rig.Names, TEXT("Real_Out"), Found) && Found.Doubles.IsEmpty());

  EXPECT(!Rig.Run(TEXT("Content/echo.onnx"), {{.Values = {1}, .Integers = {2}}}));
  EXPECT_CONTAINS(Rig.Error, "Tensor 0 is wrong. The tensor's Values and Integers differ");
  EXPECT(!Rig.Run(TEXT("Content/echo.onnx"), {{.Values = {1}, .Texts = {TEXT("a")}}}));
  EXPECT_CONTAINS(Rig.Error, "Texts or numbers, not both");
  EXPECT(!Rig.Run(TEXT("Content/planes.onnx"), {FTensorFlowTensor()}));
  EXPECT_CONTAINS(Rig.Error, "has no values");
}

DRIVEN_CASE(ModelNodesTakeSequencesAndGiveClassMaps) {
  FModelRig Rig;
  FTensorFlowTensor Sequence;
  TArray<FTensorFlowTensor> Items;
  EXPECT(UModels::MakeSequence({{{1, 2}}, {{3}}}, Sequence) && Rig.Run(TEXT("Content/sequence.onnx"), {Sequence}));
  EXPECT(UModels::SplitSequence(Rig.Outputs[0], Items) && Items.Num() == 2);
  EXPECT_EQUAL(Items[0].Values, TArray<float>{1, 2});
  EXPECT_EQUAL(Items[1].Values, TArray<float>{3});

  EXPECT(Rig.Run(TEXT("Content/classes.onnx"), {{{0.25f, 0.75f, 0.5f, 0.125f}}}));
  TArray<FTensorFlowClassScore> Best;
  EXPECT(!UPredictions::TopClasses(Rig.Outputs[0], {}, Best));  // It has two rows.
  EXPECT(UModels::SplitSequence(Rig.Outputs[0], Items) && UPredictions::TopClasses(Items[0], {}, Best));
  EXPECT(Best.Num() == 2 && Best[0].Label == TEXT("cat") && Best[0].Score == 0.75f && Best[1].Label == TEXT("dog"));
}

DRIVEN_CASE(ModelNodesSayWhichDeviceRuns) {
  FModelRig Rig;
  const TArray<FTensorFlowTensor> Inputs = {{{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}}};
  const auto Device = [&] { return UModels::GetOnnxModelDevice(Rig.World, TEXT("Content/planes.onnx")); };
  EXPECT(Device().IsEmpty() && Rig.Run(TEXT("Content/planes.onnx"), Inputs, ETensorFlowDevice::Auto));
  EXPECT(StandIn::TickUntil([&] { return !Device().IsEmpty(); }));
  std::puts(Case::Show(Device()).c_str());
  const bool bRan = Rig.Run(TEXT("Content/planes.onnx"), Inputs, ETensorFlowDevice::GPU);
  std::puts(Case::Show(bRan ? Device() : Rig.Error).c_str());
  if (bRan) EXPECT_EQUAL(Rig.Outputs[0].Values, Inputs[0].Values);
}

CASE(PredictionNodesGiveLabelsBoxesAndMasks) {
  std::ofstream("Project/pets.labels") << "cat\r\ndog\r\n";
  TArray<FString> Labels;
  EXPECT(!UPredictions::LoadLabels(TEXT("none.labels"), Labels) &&
         UPredictions::LoadLabels(TEXT("pets.labels"), Labels));
  FTensorFlowTensor Shares;
  EXPECT(UPredictions::Softmax({{1000, 1000, 0, 1.0986123f}, {2, 2}}, Shares));
  EXPECT_EQUAL(Shares.Values, TArray<float>{0.5f, 0.5f, 0.25f, 0.75f});

  // A picture of 8 x 4 lies in rows 1 and 2 of a tensor of 4 x 4.
  FTensorFlowImagePlacement Placement;
  const FTensorFlowImageOptions Options{.Width = 4, .Height = 4, .Fit = ETensorFlowFit::Letterbox};
  EXPECT(!UPredictions::GetImagePlacement(-8, 4, Options, Placement));
  TArray<FTensorFlowDetection> Boxes;
  const TArray<FTensorFlowTensor> Rows = {{{1, 1.5f, 3, 3, 0.5f, 1, 1, 1.5f, 3, 3, 0.375f, 1}, {1, 2, 6}}};
  EXPECT(!UPredictions::DecodeBoxes(Rows, Placement, {ETensorFlowBoxLayout::Rows}, Labels, Boxes));
  EXPECT(UPredictions::GetImagePlacement(8, 4, Options, Placement));
  EXPECT(UPredictions::DecodeBoxes(Rows, Placement, {ETensorFlowBoxLayout::Rows}, Labels, Boxes) && Boxes.Num() == 1);
  EXPECT_EQUAL(Boxes[0].Label, "dog");
  EXPECT_EQUAL((TArray<double>{Boxes[0].Position.X, Boxes[0].Position.Y, Boxes[0].Size.X, Boxes[0].Size.Y}),
               TArray<double>{2, 1, 4, 3});

  EXPECT(UPredictions::GetImagePlacement(2, 1, {}, Placement));
  const FTensorFlowTensor Mask{{0, 1}, {1, 2}};
  EXPECT_EQUAL(Case::BytesOf(UPredictions::MaskToTexture(Mask, Placement, ETensorFlowMaskLayout::ClassIndices)),
               TArray<uint8>{0, 0, 0, 0, 0, 0, 128, 255});
  EXPECT(UPredictions::MaskToTexture(Mask, Placement, ETensorFlowMaskLayout::ClassesFirst) == nullptr);
  UTextureRenderTarget2D* Target = Case::NewTarget(2, 1, PF_B8G8R8A8, {9, 9, 9, 9, 9, 9, 9, 9});
  EXPECT(UPredictions::WriteMask(Target, Mask, Placement, ETensorFlowMaskLayout::Probabilities));
  EXPECT(StandIn::TickUntil([&] { return Case::BytesOf(Target)[7] == 255; }));
  EXPECT_EQUAL(Case::BytesOf(Target), TArray<uint8>{0, 0, 0, 0, 255, 255, 255, 255});
}

CASE(TextureToTensorTakesARegionAndAnyMeanAndDeviation) {
  UTexture2D* Texture = Case::NewTexture(2, 1, PF_B8G8R8A8, {0, 0, 0, 255, 0, 51, 255, 255});
  const FTensorFlowImageOptions Options{.Range = ETensorFlowRange::Custom,
                                        .RegionPosition = {1, 0},
                                        .RegionSize = {1, 1},
                                        .Mean = {0.5, 0.1, 1},
                                        .Deviation = {0.25, 0.1, 2}};
  EXPECT_EQUAL(UTensorFlowBlueprintLibrary::TextureToTensor(Texture, Options).Values, TArray<float>{2, 1, -0.5f});
}

DRIVEN_CASE(TheVisionComponentRunsOnATexture) {
  FVisionRig Rig;
  Rig.Vision->ImageOptions.Fit = ETensorFlowFit::Letterbox;
  Rig.Vision->RunOnTexture(Case::NewTexture(2, 1, PF_B8G8R8A8, {3, 2, 1, 255, 6, 5, 4, 255}));
  Rig.Vision->RunOnTexture(nullptr);
  EXPECT(StandIn::TickUntil([&] { return !Rig.Seen.IsEmpty(); }) && Rig.Errors.Num() == 1);
  EXPECT_EQUAL(Rig.Seen[0].Values, TArray<float>{1, 4, 114, 114, 2, 5, 114, 114, 3, 6, 114, 114});
  EXPECT(Rig.Placement.PictureSize.Y == 1 && Rig.Placement.TensorSize.Y == 2 && Rig.Placement.TargetSize.Y == 1);
}

DRIVEN_CASE(ACameraFeedsAModelUntilItIsStoppedOrFails) {
  FVisionRig Rig;
  UTextureRenderTarget2D* Target = Case::NewTarget(1, 1, PF_B8G8R8A8, {0, 0, 10, 255});
  Rig.Vision->StartCameraStream(Target);
  EXPECT(StandIn::TickUntil([&] { return Rig.LastRed() == 10; }));
  Case::BytesOf(Target)[2] = 20;
  StandIn::CollectGarbage();
  EXPECT(StandIn::TickUntil([&] { return Rig.LastRed() == 20; }));

  // Runs end in order, so one that the stream had left would come before the texture's.
  Rig.Vision->StopCameraStream();
  const int32 Count = Rig.Seen.Num();
  Rig.Vision->RunOnTexture(Case::NewTexture(1, 1, PF_B8G8R8A8, {0, 0, 30, 255}));
  EXPECT(StandIn::TickUntil([&] { return Rig.LastRed() == 30; }) && Rig.Seen.Num() == Count + 1);

  Rig.Vision->Model.FilePath = TEXT("Content/missing.onnx");
  Rig.Vision->StartCameraStream(Target);
  EXPECT(StandIn::TickUntil([&] { return !Rig.Errors.IsEmpty(); }));
  Rig.Vision->Model.FilePath = TEXT("Content/planes.onnx");
  for (int32 Frame = 0; Frame < 20; ++Frame) StandIn::Tick();
  EXPECT(Rig.Errors.Num() == 1 && Rig.Seen.Num() == Count + 1);
  EXPECT_CONTAINS(Rig.Errors[0], "Cannot read the model");
  Rig.Vision->StartCameraStream(Target);
  EXPECT(StandIn::TickUntil([&] { return Rig.LastRed() == 20; }));
}

/// Shows the camera picture.bgra, which has 400 x 300 pixels.
DRIVEN_CASE(TheVisionSampleNamesWhatItsCameraSees) {
  std::ifstream File("picture.bgra", std::ios::binary);
  const std::string Bytes(std::istreambuf_iterator<char>(File), {});
  UWorld* World = NewPackagedWorld();
  World->bStandInPlaying = false;
  ATensorFlowVisionSample* Sample = World->SpawnActor<ATensorFlowVisionSample>();
  Sample->Camera = Case::NewTarget(400, 300, PF_B8G8R8A8,
                                   TArray<uint8>(reinterpret_cast<const uint8*>(Bytes.data()), 400 * 300 * 4));
  Sample->DispatchBeginPlay();
  EXPECT(StandIn::TickUntil([&] { return !Sample->Caption->Text.ToString().IsEmpty(); }));
  std::puts(Case::Show(Sample->Caption->Text.ToString()).c_str());
}
