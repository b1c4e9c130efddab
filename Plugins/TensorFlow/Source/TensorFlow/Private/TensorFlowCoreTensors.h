#pragma once

#include "Core/Images/ImageTensor.h"
#include "TensorFlowTensor.h"

// Between the Blueprint structs and the core's tensors.
namespace TensorFlow {

/// Points into the tensor. Not validated.
tfue::TensorView ToView(const FTensorFlowTensor& Tensor);

/// Elements of any type become floats.
FTensorFlowTensor FromCore(const tfue::TensorRecipe& Source);

tfue::ImageTensorOptions ToCoreOptions(const FTensorFlowImageOptions& Options);

}  // namespace TensorFlow
