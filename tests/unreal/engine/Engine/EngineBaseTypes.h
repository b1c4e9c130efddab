#pragma once

// Evidence: UnrealCV, Tempo.

#include "Engine/EngineTypes.h"

enum EInputEvent { IE_Pressed, IE_Released, IE_Axis };
