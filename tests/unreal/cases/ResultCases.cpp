// Typed calls, and the binary values of results.

#include "CaseScripts.h"
#include "CaseTextures.h"
#include "Core/Scripts/Attachments.h"
#include "StandIn/Describe.h"
#include "TensorFlowBlueprintLibrary.h"
#include "TensorFlowCaseTypes.h"
#include "UObject/Stack.h"

namespace {

using UResults = UTensorFlowResultLibrary;
using FNamedTensors = TMap<FString, FTensorFlowTensor>;

constexpr int64 NoFloatHoldsThis = (int64{1} << 62) + 1;

constexpr const char* ValuesScript = R"(
    def make(self, code):
        import tfue
        return eval(code, {"np": np, "self": self, "Picture": tfue.Picture, "Tensor": tfue.Tensor,
                           "Sound": tfue.Sound})
    def onJsonInput(self, code):
        value = self.make(code)
        self.callEvent("All", value)
        yield value
        return value
    def onTensorInput(self, tensor):
        return tensor
    def kick(self, playerId: int, ballPosition: dict, team: str, ids=None, weights=None):
        return [playerId * 2, ballPosition["y"], team, ids, [str(each.dtype) for each in (ids, weights)]]
    def double(self, n: int):
        return n * 2
)";

FTensorFlowResult Evaluate(Case::FPlay& Play, const TCHAR* Code, bool bTensorResult = false) {
  std::optional<FTensorFlowResult> Kept;
  Play->SendFunctionCall(u"make", Code, {}, bTensorResult, [&](const FTensorFlowResult& Result) { Kept = Result; });
  EXPECT(StandIn::TickUntil([&] { return Kept.has_value(); }));
  return *Kept;
}

/// Runs the node's thunk, as a Blueprint does.
template <typename T>
int64 CallWithStructNode(Case::FPlay& Play, FString Function, T Value, FNamedTensors Tensors) {
  bool bTensorResult = false;
  FFrame Stack{.StandInPins = {{StandIn::Describe<FString>(), &Function},
                               {StandIn::Describe<T>(), &Value},
                               {nullptr, &Tensors},
                               {nullptr, &bTensorResult}}};
  int64 Handle = 0;
  UTensorFlowComponent::execSendFunctionCallWithStruct(Play.Component, Stack, &Handle);
  EXPECT(Stack.bStandInFinished);
  return Handle;
}

TArray<float> RgbaOf(UTexture* Texture) {
  return UTensorFlowBlueprintLibrary::TextureToTensor(
             Texture, {.Channels = ETensorFlowChannels::RGBA, .Range = ETensorFlowRange::Bytes})
      .Values;
}

}  // namespace

CASE(ATypedCallTakesJsonOrAStructWithNamedTensors) {
  Case::FPlay Play(ValuesScript);
  Play.Begin();
  Play->SendFunctionCall(u"double", u"21", {});
  EXPECT_EQUAL(Play.Next(), "Results 42");
  Play->SendFunctionCall(u"double", uR"({"n": "a"})", {});
  EXPECT_CONTAINS(Play.Next(), "the argument n must be a whole number");

  FNamedTensors Tensors;
  Tensors.Add(u"ids", {.Shape = {1, 2}, .Integers = {NoFloatHoldsThis, -1}});
  Tensors.Add(u"weights", {{0.5f}});
  EXPECT(Play->IsCallPending(CallWithStructNode(Play, u"kick", FTensorFlowCasePlayer(), Tensors)));
  EXPECT_EQUAL(Play.Next(), R"(Results [14,2.5,"Red",[[4611686018427387905,-1]],["int64","float32"]])");
  CallWithStructNode(Play, u"kick", 3, {});
  EXPECT_EQUAL(Play.Next(), "Error Connect a struct to the Any Struct pin.");
  Tensors.Add(u"weights", {{0.5f}, {2}});
  Case::RunNode(UTensorFlowAsyncCall::SendFunctionCallAsync(Play.Component, u"kick", u"{}", Tensors), Play);
  EXPECT_EQUAL(Play.Next(), "Failure The argument weights: The shape [2] needs 2 values, but there are 1.");
}

CASE(TensorsKeepTheirTypeInBothDirections) {
  Case::FPlay Play(ValuesScript);
  FTensorFlowTensor Back;
  Play->OnTensorResults.StandInListen([&](const FTensorFlowTensor& Tensor) { Back = Tensor; });
  Play.Begin();
  const auto Echo = [&](FTensorFlowTensor Tensor) {
    Play->SendTensorInput(Tensor, true);
    return Play.Next();
  };
  Echo({.Integers = {NoFloatHoldsThis, 3}});
  EXPECT_CONTAINS(Echo(Back), "Tensor 2, ");  // A result goes back in as it is.
  EXPECT(Back.Integers == TArray<int64>{NoFloatHoldsThis, 3} && Back.Values[1] == 3 && Back.Doubles.IsEmpty());
  Back.Values[1] = 4;
  EXPECT_EQUAL(Echo(Back), "Error The tensor's Values and Integers differ. Clear the one that is not meant.");
  EXPECT_EQUAL(Echo({.Integers = {1}, .Doubles = {1}}), "Error A tensor has Integers or Doubles, not both.");
  Echo({.Doubles = {0.1, NAN}});
  EXPECT_CONTAINS(Echo(Back), "Tensor 2, ");
  EXPECT(Back.Doubles[0] == 0.1 && Back.Integers.IsEmpty());

  EXPECT(Evaluate(Play, u"np.array([2**24 + 1], 'int32')", true).Tensor.Integers == TArray<int64>{(1 << 24) + 1});
  TArray<int64> Integers;
  TArray<int32> Shape;
  EXPECT(UResults::GetResultIntegers(Evaluate(Play, u"np.eye(2, dtype=bool)", true), u"", Integers, Shape));
  EXPECT_EQUAL(Case::Show(Integers) + Case::Show(Shape), "1, 0, 0, 1, 2, 2, ");
  EXPECT(!UResults::GetResultIntegers(Evaluate(Play, u"Tensor([1, 2.5])"), u"", Integers, Shape) && Integers.IsEmpty());
  EXPECT_CONTAINS(StandIn::Logged, "Get Result Integers: Element 1 is 2.5");
  EXPECT(Evaluate(Play, u"np.array([2**63], 'uint64')", true).Tensor.Integers.IsEmpty());
  EXPECT_CONTAINS(StandIn::Logged, "Element 0 is 9223372036854775808");
}

CASE(ResultsPartialResultsAndEventsGiveTheirBinaryValuesByPath) {
  Case::FPlay Play(ValuesScript);
  std::vector<FTensorFlowResult> Kept;
  const auto Keep = [&](const FTensorFlowResult& Result) { Kept.push_back(Result); };
  Play->OnBinaryEvent.StandInListen([&](const FString&, const FTensorFlowResult& Result) { Keep(Result); });
  Play->OnPartialResult.StandInListen(Keep);
  Play->OnCallEnded.StandInListen(Keep);
  Play.Begin();
  Play->SendJsonInput(
      u"\"{'ids': [Tensor(np.array([2**62 + 1]))], 'mask': Picture(np.eye(300, dtype=bool)), 'plain': [1],"
      u" 'voice': Sound(np.full((50000, 2), 0.5), 22050), 'a.b': bytes([0, 255])}\"");
  for (const char* Event : {"Event All {", "Partial {", "Results {"}) EXPECT_CONTAINS(Play.Next(), Event);
  Play->GetOwner()->Destroy();  // The values outlive their script.
  StandIn::CollectGarbage();
  EXPECT_EQUAL(Kept.size(), 3);
  FTensorFlowTensor Tensor;
  TArray<float> Samples;
  TArray<uint8> Bytes;
  int32 Rate = 0, Channels = 0;
  for (const FTensorFlowResult& Result : Kept) {
    TArray<FString> Paths;
    TArray<ETensorFlowBinaryKind> Kinds;
    UResults::GetResultPaths(Result, Paths, Kinds);
    EXPECT_EQUAL(Paths, "ids.0, mask, voice, a.b, ");
    EXPECT(Kinds[1] == ETensorFlowBinaryKind::Picture && Kinds[2] == ETensorFlowBinaryKind::Sound);
    EXPECT(UResults::GetResultTensor(Result, u"IDS.0", Tensor) && Tensor.Integers == TArray<int64>{NoFloatHoldsThis});
    EXPECT(UResults::GetResultSound(Result, u"voice", Samples, Rate, Channels));
    EXPECT(Samples.Num() == 100000 && Samples.Last() == 0.5f && Rate == 22050 && Channels == 2);
    EXPECT(UResults::GetResultBytes(Result, u"a.b", Bytes) && Bytes == TArray<uint8>{0, 255});
    const TArray<float> Mask = RgbaOf(UResults::GetResultPicture(Result, u"mask"));
    EXPECT(Mask.Num() == 4 * 300 * 300 && Mask[0] == 255 && Mask[4] == 0 && Mask[7] == 255);
  }

  const FTensorFlowResult Copy = Kept[2];
  EXPECT(Copy.BinaryValues.Get() == Kept[2].BinaryValues.Get());
  EXPECT(!UResults::GetResultSound(Copy, u"mask", Samples, Rate, Channels) && Samples.IsEmpty() && Rate == 0);
  EXPECT(!UResults::GetResultBytes(Copy, u"plain", Bytes) && Bytes.IsEmpty());
  EXPECT(!UResults::GetResultTensor(Copy, u"ids.1", Tensor) && Tensor.Integers.IsEmpty());
  EXPECT(!UResults::GetResultPicture({}, u"") && !UResults::GetResultPicture({true, u"words"}, u""));
  for (const char* Message : {"\"mask\" is a picture, not a sound.", "\"plain\" is an array, and no binary value.",
                              "which has no \"1\"", "The result is empty", "The result is plain text"}) {
    EXPECT_CONTAINS(StandIn::Logged, Message);
  }
}

CASE(APictureIsWrittenIntoEachFormatOfTextureAndTarget) {
  Case::FPlay Play(ValuesScript);
  Play.Begin();
  const FTensorFlowResult Result =
      Evaluate(Play, u"[Picture(np.arange(512 * n).reshape(2, 256, n) // n % 256 ^ np.arange(n)) for n in (1, 3, 4)]");
  for (const int32 Index : {0, 1, 2}) {
    TArray<float> Expected;
    for (int32 Pixel = 0; Pixel < 512; ++Pixel) {
      const int32 Level = Pixel % 256, Step = Index == 0 ? 0 : 1;
      for (const int32 Value : {Level, Level ^ Step, Level ^ 2 * Step, Index == 2 ? Level ^ 3 : 255}) {
        Expected.Add(static_cast<float>(Value));
      }
    }
    const FString Path = FString::FromInt(Index);
    EXPECT(RgbaOf(UResults::GetResultPicture(Result, Path)) == Expected);
    for (const EPixelFormat Format : {PF_B8G8R8A8, PF_R8G8B8A8, PF_G8}) {
      UTexture2D* Texture = UTexture2D::CreateTransient(256, 2, Format);
      if (Index != 2) Texture->UpdateResource();  // The other is only in memory.
      const bool bFits = Format != PF_G8 || Index == 0;
      EXPECT(UResults::WriteResultPicture(Result, Path, Texture) == bFits);
      EXPECT(!bFits || RgbaOf(Texture) == Expected);
    }
    for (const EPixelFormat Format : {PF_B8G8R8A8, PF_FloatRGBA}) {
      auto* Target = NewObject<UTextureRenderTarget2D>();
      Target->InitCustomFormat(256, 2, Format, true);
      EXPECT(UResults::WriteResultPicture(Result, Path, Target));
      EXPECT(RgbaOf(Target) == Expected);
    }
  }
  EXPECT_CONTAINS(StandIn::Logged, "the picture has colour, but the texture has one channel.");
}

CASE(APictureThatCannotBeWrittenSaysWhy) {
  Case::FPlay Play(ValuesScript);
  Play.Begin();
  const FTensorFlowResult Result = Evaluate(Play, u"Picture([[255, 0]])");
  UTexture2D* WithMips = UTexture2D::CreateTransient(2, 1, PF_G8);
  WithMips->GetPlatformData()->Mips.Add({1, 1});
  const auto ExpectRefusal = [&](UTexture* Texture, const char* Message) {
    EXPECT(!UResults::WriteResultPicture(Result, u"", Texture));
    EXPECT_CONTAINS(std::exchange(StandIn::Logged, ""), Message);
  };
  ExpectRefusal(nullptr, "The texture is None.");
  ExpectRefusal(UTexture2D::CreateTransient(1, 2, PF_G8), "the picture is 2x1, but the texture is 1x2.");
  ExpectRefusal(UTexture2D::CreateTransient(2, 1, PF_DXT1), "its format must be uncompressed");
  ExpectRefusal(WithMips, "its smaller mips");
  ExpectRefusal(NewObject<UTexture>(), "neither a 2D texture nor");
  EXPECT(!UResults::GetResultPicture(Evaluate(Play, u"Picture(np.ones((1, 20000)))"), u""));
  EXPECT_CONTAINS(StandIn::Logged, "No texture can be 20000x1");
  const TCHAR* Forged = u"[Tensor(np.zeros((0, 0, 3), 'uint8')), {'$picture': 0}]";
  EXPECT(!UResults::GetResultPicture(Evaluate(Play, Forged), u"1"));
  FApp::bStandInCanRender = false;
  ExpectRefusal(Case::NewTarget(2, 1, PF_G8, {0, 0}), "the game does not render");
}

CASE(ACameraStreamShowsAMaskWithNoNewTexture) {
  Case::FPlay Play(R"(
    def onTensorInput(self, picture):
        import tfue
        return {"mask": tfue.Picture(picture[..., 0] > 0.5)})");
  UTextureRenderTarget2D* Camera = Case::NewTarget(2, 1, PF_B8G8R8A8, {0, 0, 200, 0, 0, 0, 100, 0});
  UTextureRenderTarget2D* Mask = Case::NewTarget(2, 1, PF_G8, {9, 9});
  Mask->AddToRoot();
  int32 Frames = 0;
  Play->OnCallEnded.StandInListen([&](const FTensorFlowResult& Result) {
    const TArray<uint8> Before = Case::BytesOf(Mask);
    EXPECT(UResults::WriteResultPicture(Result, u"mask", Mask));
    EXPECT(Case::BytesOf(Mask) == Before);  // The render thread has yet to do it.
    ++Frames;
  });
  Play->GetOwner()->DispatchBeginPlay();
  Play->StartCameraStream(Camera, {});
  const std::size_t Objects = StandIn::CollectGarbage();
  EXPECT(StandIn::TickUntil([&] { return Frames >= 10; }));
  EXPECT_EQUAL(Case::BytesOf(Mask), "255, 0, ");
  EXPECT(Mask->StandInResource.StandInStalls == 0 && StandIn::CollectGarbage() == Objects);
}

DRIVEN_CASE(TheGuidesStreamAndMask) {
  Case::FPlay Play("    pass");
  Play->TensorFlowModule = u"guide";
  Play.Begin();
  const TCHAR* Arguments = uR"({"name": "Ada", "times": 2})";
  Case::RunNode(UTensorFlowAsyncCall::SendFunctionCallAsync(Play.Component, u"greet", Arguments, {}), Play);
  for (const char* Event : {"PartialPin Hello, Ada!", "PartialPin Hello, Ada!", "Success"}) {
    EXPECT_CONTAINS(Play.Next(), Event);
  }

  UTextureRenderTarget2D* Mask = Case::NewTarget(2, 1, PF_G8, {9, 9});
  Play->OnCallEnded.StandInListen(
      [&](const FTensorFlowResult& Result) { UResults::WriteResultPicture(Result, u"mask", Mask); });
  Play->StartCameraStream(Case::NewTarget(2, 1, PF_B8G8R8A8, {200, 200, 200, 0, 0, 0, 200, 0}), {});
  EXPECT(StandIn::TickUntil([&] { return Case::BytesOf(Mask) == TArray<uint8>{255, 0}; }));
}
