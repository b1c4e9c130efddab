// What only a real engine can show. `tfue verify` runs these, as does Tools > Test Automation.

#include "Misc/AutomationTest.h"

#if WITH_DEV_AUTOMATION_TESTS && WITH_EDITOR

#include "Engine/Engine.h"
#include "Engine/Texture2D.h"
#include "Engine/TextureRenderTarget2D.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "HAL/FileManager.h"
#include "Kismet/KismetRenderingLibrary.h"
#include "Misc/App.h"
#include "RHITypes.h"
#include "RenderingThread.h"
#include "Scripts/TensorFlowHost.h"
#include "TFAudioCaptureComponent.h"
#include "TensorFlowBlueprintLibrary.h"
#include "TensorFlowComponent.h"
#include "TensorFlowCoreTensors.h"
#include "TensorFlowCoreTypes.h"
#include "TensorFlowFileComponent.h"
#include "TensorFlowJsonLibrary.h"
#include "Textures/TensorFlowCameraStream.h"
#include "Textures/TensorFlowTextureWriter.h"

namespace {

struct FScratchWorld {
  FScratchWorld() : World(UWorld::CreateWorld(EWorldType::Game, false)) {
    GEngine->CreateNewWorldContext(EWorldType::Game).SetCurrentWorld(World);
  }
  ~FScratchWorld() {
    GEngine->DestroyWorldContext(World);
    World->DestroyWorld(false);
  }

  UWorld* World;
};

FTensorFlowImageOptions RgbaBytes() {
  FTensorFlowImageOptions Options;
  Options.Channels = ETensorFlowChannels::RGBA;
  Options.Range = ETensorFlowRange::Bytes;
  return Options;
}

bool IsSkippedWithoutGpu(FAutomationTestBase& Test) {
  if (FApp::CanEverRender()) return false;
  Test.AddWarning(TEXT("Not tested: the engine does not render. Use tfue verify --gpu."));
  return true;
}

bool StartsWithPixel(const FTensorFlowTensor& Tensor, const TArray<float>& Rgba) {
  return Tensor.Values.Num() >= 4 && TArray<float>(Tensor.Values.GetData(), 4) == Rgba;
}

}  // namespace

#define TENSORFLOW_TEST(Name)                                                                                 \
  IMPLEMENT_SIMPLE_AUTOMATION_TEST(FTensorFlow##Name##Test, "TensorFlow." #Name,                              \
                                   EAutomationTestFlags::EditorContext | EAutomationTestFlags::ProductFilter) \
  bool FTensorFlow##Name##Test::RunTest(const FString& Parameters)

TENSORFLOW_TEST(TransientTexture) {
  const TArray<float> Rgba = {1, 0, 0.2f, 1};
  UTexture2D* Texture = UTensorFlowBlueprintLibrary::Conv_FloatArrayToTexture2D(Rgba);
  FlushRenderingCommands();
  const FTensorFlowTensor Back = UTensorFlowBlueprintLibrary::TextureToTensor(Texture, RgbaBytes());
  return TestTrue(TEXT("The pixel survives the upload"), StartsWithPixel(Back, {255, 0, 51, 255}));
}

TENSORFLOW_TEST(TextureChangedOnTheGpu) {
  if (IsSkippedWithoutGpu(*this)) return true;
  UTexture2D* Texture = UTensorFlowBlueprintLibrary::Conv_FloatArrayToTexture2D({0, 0, 0, 1});
  const FUpdateTextureRegion2D Region(0, 0, 0, 0, 1, 1);
  uint8 Bgra[] = {30, 20, 10, 40};
  Texture->UpdateTextureRegions(0, 1, &Region, 4, 4, Bgra, [](uint8*, const FUpdateTextureRegion2D*) {});
  const FTensorFlowTensor Read = UTensorFlowBlueprintLibrary::TextureToTensor(Texture, RgbaBytes());
  FlushRenderingCommands();  // The update borrows Region and Bgra.
  return TestTrue(TEXT("The new pixel is read"), StartsWithPixel(Read, {10, 20, 30, 40}));
}

TENSORFLOW_TEST(PictureWrittenOnTheGpu) {
  if (IsSkippedWithoutGpu(*this)) return true;
  static constexpr uint8 Rgb[] = {10, 20, 30};
  const tfue::SharedTensor Picture{{tfue::ElementType::UInt8, {1, 1, 3}, std::as_bytes(std::span(Rgb))}, nullptr};
  const FScratchWorld Scratch;
  UTexture* const Textures[] = {UTensorFlowBlueprintLibrary::Conv_FloatArrayToTexture2D({0, 0, 0, 1}),
                                UKismetRenderingLibrary::CreateRenderTarget2D(Scratch.World, 1, 1, RTF_RGBA8),
                                UKismetRenderingLibrary::CreateRenderTarget2D(Scratch.World, 1, 1, RTF_RGBA16f)};
  for (UTexture* Texture : Textures) {
    TestTrue(TEXT("The picture is taken"), static_cast<bool>(TensorFlow::WritePicture(Picture, Texture)));
    const FTensorFlowTensor Read = UTensorFlowBlueprintLibrary::TextureToTensor(Texture, RgbaBytes());
    TestTrue(TEXT("Its pixel is read back"), StartsWithPixel(Read, {10, 20, 30, 255}));
  }
  return true;
}

TENSORFLOW_TEST(TextureAsset) {
  UTexture2D* Texture =
      LoadObject<UTexture2D>(nullptr, TEXT("/Engine/EngineResources/WhiteSquareTexture.WhiteSquareTexture"));
  const TArray<float> Greys = UTensorFlowBlueprintLibrary::Conv_GreyScaleTexture2DToFloatArray(Texture);
  return TestTrue(TEXT("The engine's white square is white"), Greys.Num() > 0 && Greys[0] > 0.99f);
}

TENSORFLOW_TEST(RenderTarget) {
  if (IsSkippedWithoutGpu(*this)) return true;
  const FScratchWorld Scratch;
  for (const ETextureRenderTargetFormat Format : {RTF_RGBA8, RTF_RGBA16f}) {
    UTextureRenderTarget2D* Target = UKismetRenderingLibrary::CreateRenderTarget2D(Scratch.World, 50, 30, Format);
    UKismetRenderingLibrary::ClearRenderTarget2D(Scratch.World, Target, FLinearColor(1, 0, 0, 1));
    const FTensorFlowTensor Read = UTensorFlowBlueprintLibrary::TextureToTensor(Target, RgbaBytes());
    TestTrue(TEXT("A read that waits sees red"), StartsWithPixel(Read, {255, 0, 0, 255}));

    const TSharedPtr<FTensorFlowCameraStream> Stream =
        MakeShared<FTensorFlowCameraStream>(TensorFlow::ToCoreOptions(RgbaBytes()));
    std::optional<tfue::Result<tfue::Tensor>> Picture;
    for (int32 Frame = 0; Frame < 100 && !Picture; ++Frame) {
      Picture = FTensorFlowCameraStream::Advance(Stream, Target);
      UTensorFlowBlueprintLibrary::TextureToTensor(Target, RgbaBytes());  // Drains the GPU, as a frame's end would.
    }
    TestTrue(TEXT("The stream sees the same"),
             Picture && *Picture && TensorFlow::FromCore((*Picture)->view()).Values == Read.Values);
  }
  return true;
}

TENSORFLOW_TEST(Structs) {
  FTensorFlowImageStruct Image;
  const FString Json = TEXT("{\"pixels\":[0.1,1],\"size\":{\"x\":2,\"y\":1}}");
  TestTrue(TEXT("It is filled"),
           UTensorFlowJsonLibrary::ReadStruct(Json, FTensorFlowImageStruct::StaticStruct(), &Image));
  TestEqual(TEXT("It reads back"), UTensorFlowJsonLibrary::WriteStruct(FTensorFlowImageStruct::StaticStruct(), &Image),
            Json);

  FTensorFlowImageOptions Options;
  UTensorFlowJsonLibrary::ReadStruct(TEXT("{\"CHANNELS\":\"grey\",\"bInvert\":true}"),
                                     FTensorFlowImageOptions::StaticStruct(), &Options);
  return TestTrue(TEXT("Enums and booleans are filled"),
                  Options.Channels == ETensorFlowChannels::Grey && Options.bInvert);
}

TENSORFLOW_TEST(WavFile) {
  UTFAudioCaptureComponent* Capture = NewObject<UTFAudioCaptureComponent>();
  UTensorFlowFileComponent* Files = NewObject<UTensorFlowFileComponent>();
  const TArray<uint8> Samples = {1, 2, 3, 4};
  const FString Path = Files->ProjectSavedDirectory() / TEXT("Automation/TensorFlow \u00e9.wav");
  TArray<uint8> Wav, Loaded, Raw;
  FTensorFlowAudioOptions Format;
  Capture->ConvertRawToWav(Samples, Wav);
  TestTrue(TEXT("It is saved and read"), Files->SaveBytesToPath(Wav, Path) && Files->ReadBytesFromPath(Path, Loaded));
  Capture->ConvertWavToRaw(Loaded, Raw, Format);
  IFileManager::Get().Delete(*Path);
  return TestTrue(TEXT("The samples come back"), Raw == Samples);
}

TENSORFLOW_TEST(Script) {
  const std::string_view Source =
      "from TFPluginAPI import TFPluginAPI\n"
      "class Api(TFPluginAPI):\n"
      "    def onJsonInput(self, numbers):\n"
      "        return sum(numbers) + int(self.tf_component.uobject.TimeoutSeconds)\n"
      "def getApi():\n"
      "    return Api()\n";
  UTensorFlowFileComponent* Files = NewObject<UTensorFlowFileComponent>();
  const FString Path = Files->ProjectContentsDirectory() / TEXT("Scripts/tfue_automation_test.py");
  Files->SaveBytesToPath(
      TArray<uint8>(reinterpret_cast<const uint8*>(Source.data()), static_cast<int32>(Source.size())), Path);

  const FScratchWorld Scratch;
  AActor* Actor = Scratch.World->SpawnActor<AActor>();
  UTensorFlowComponent* Component = NewObject<UTensorFlowComponent>(Actor);
  Component->TensorFlowModule = TEXT("tfue_automation_test");
  Component->RegisterComponent();
  Actor->DispatchBeginPlay();

  const auto Answer = std::make_shared<std::optional<FString>>();
  Component->SendJsonInput(TEXT("[30, 2]"), [Answer](const FTensorFlowResult& Result) { *Answer = Result.Text; });
  // The first run installs packages.
  tfue::ScriptHost& Host = FTensorFlowModule::Get().GetHost().Configured();
  while (!*Answer && Host.waitForEvents(tfue::Seconds(600))) Host.tick();
  Component->DestroyComponent();
  IFileManager::Get().Delete(*Path);
  return TestEqual(TEXT("Python answers"), Answer->value_or(FString()), FString(TEXT("42")));
}

#undef TENSORFLOW_TEST

#endif
