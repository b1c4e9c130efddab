#pragma once

// Evidence: Llama-Unreal, Tempo.
enum EPixelFormat { PF_Unknown, PF_B8G8R8A8, PF_G8, PF_DXT1, PF_FloatRGBA, PF_R32_FLOAT, PF_R8G8B8A8 };
