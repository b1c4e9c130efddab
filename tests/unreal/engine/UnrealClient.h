#pragma once

#include "TextureResource.h"  // Evidence: Epic's pages on FRenderTarget.
