#pragma once

#include "CoreMinimal.h"
#include "TensorFlowDevice.generated.h"

/** Where a model runs. The GPU needs onnxruntime-ep-webgpu among the project's packages. */
UENUM(BlueprintType)
enum class ETensorFlowDevice : uint8 {
  /** Times both in the background and takes the faster. The log says which. With no GPU it is the CPU. */
  Auto,
  CPU,
  /** Fails where there is none. */
  GPU
};
