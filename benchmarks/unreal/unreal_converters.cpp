// Times the converter nodes: unreal_converters WIDTH HEIGHT. Prints a line for each: its name in converter_times.cpp,
// its median in microseconds, and that of getting new memory for its output, with tabs between.

#include "BenchmarkGame.h"
#include "TensorFlowBlueprintLibrary.h"

namespace {

template <typename Node>
void PrintTime(const char* Name, std::size_t BytesOut, Node Run) {
  const auto GetMemory = [BytesOut] {
    const std::unique_ptr<volatile char[]> Memory(new char[BytesOut]);
    for (std::size_t Page = 0; Page < BytesOut; Page += 4096) Memory[Page] = 1;
  };
  std::vector<double> Ours, NewMemory;
  for (int32 Round = 0; Round < 21; ++Round) {
    Ours.push_back(tfue::microseconds(Run));
    StandIn::CollectGarbage();
    NewMemory.push_back(tfue::microseconds(GetMemory));
  }
  std::printf("%s\t%f\t%f\n", Name, tfue::percentile(Ours, 0.5), tfue::percentile(NewMemory, 0.5));
}

}  // namespace

int main(int, char** Arguments) {
  using UNodes = UTensorFlowBlueprintLibrary;
  const int32 Width = std::atoi(Arguments[1]), Height = std::atoi(Arguments[2]);
  const std::size_t Pixels = Width * Height;
  const FVector2D Size(Width, Height);
  const TArray<uint8> Bytes = NoisePixels(Width, Height);
  UTexture2D* Texture = NoiseTexture(Width, Height);
  UTextureRenderTarget2D* Target = Case::NewTarget(Width, Height, PF_B8G8R8A8, Bytes);
  Texture->AddToRoot(), Target->AddToRoot();
  const TArray<float> Greys = UNodes::Conv_GreyScaleTexture2DToFloatArray(Texture);
  const TArray<float> Colours = UNodes::Conv_Texture2DToFloatArray(Texture);

  PrintTime("Texture to grey floats", 4 * Pixels, [&] { UNodes::Conv_GreyScaleTexture2DToFloatArray(Texture); });
  PrintTime("Texture to RGBA floats", 16 * Pixels, [&] { UNodes::Conv_Texture2DToFloatArray(Texture); });
  PrintTime("Grey floats to texture", 4 * Pixels, [&] { UNodes::Conv_GrayScaleFloatArrayToTexture2D(Greys, Size); });
  PrintTime("RGBA floats to texture", 4 * Pixels, [&] { UNodes::Conv_FloatArrayToTexture2D(Colours, Size); });
  PrintTime("Render target's pixels to texture", 4 * Pixels,
            [&] { UNodes::Conv_RenderTargetTextureToTexture2D(Target); });
  PrintTime("Invert floats", 4 * Pixels, [&] { UNodes::InvertFloatArray(Greys); });
  PrintTime("Bytes to floats", 16 * Pixels, [&] { UNodes::Conv_ByteToFloatArray(Bytes, 0.5f); });
  PrintTime("Texture to an RGB float tensor", 12 * Pixels, [&] { UNodes::TextureToTensor(Texture, {}); });
}
