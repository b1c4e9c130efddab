#pragma once

#include "Core/Onnx/ModelRun.h"
#include "Policy/TensorFlowDevice.h"
#include "Predictions/TensorFlowPredictions.h"
#include "TensorFlowTensor.h"

// Between the ONNX nodes' structs and the core's.
namespace TensorFlow {

/// Fails if two of a tensor's arrays hold different things.
tfue::Result<tfue::ModelValue> ToModelValue(const FTensorFlowTensor& Tensor);
tfue::Result<std::vector<tfue::ModelValue>> ToModelValues(const TArray<FTensorFlowTensor>& Tensors);

/// Loses no value, whatever the type.
FTensorFlowTensor FromModelValue(const tfue::ModelValue& Value);

TArray<FString> FromUtf8Texts(const std::vector<std::string>& Texts);
tfue::ModelOptions ToModelOptions(ETensorFlowDevice Device, int32 Threads);

/// A side that no picture can have becomes 0.
tfue::ImageSize ToCoreSize(const FVector2D& Size);
tfue::ImagePlacement ToCorePlacement(const FTensorFlowImagePlacement& Placement);
FTensorFlowImagePlacement FromCorePlacement(const tfue::ImagePlacement& Placement);

struct FModelPins {
  explicit FModelPins(const tfue::ModelResults& Results);

  TArray<FTensorFlowTensor> Outputs;
  TArray<FString> Names;
  FString Error;
};

}  // namespace TensorFlow
