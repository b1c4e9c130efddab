#pragma once

#include "CoreMinimal.h"
#include "Modules/ModuleManager.h"

TENSORFLOW_API DECLARE_LOG_CATEGORY_EXTERN(LogTensorFlow, Log, All);

class TENSORFLOW_API FTensorFlowModule : public IModuleInterface {};
