#pragma once

#include "Engine/Texture2D.h"
#include "ImageCore.h"

struct FImageUtils {
  // Evidence: Epic's page on it.
  static bool GetTexture2DSourceImage(UTexture2D* Texture, FImage& Out) {
    Out = {
        Texture->GetSizeX(), Texture->GetSizeY(), {Texture->StandInImported.GetData(), Texture->StandInImported.Num()}};
    return true;
  }
};
