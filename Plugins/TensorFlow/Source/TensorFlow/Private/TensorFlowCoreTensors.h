#pragma once

#include "Core/Images/ImageTensor.h"
#include "TensorFlowTensor.h"

// Between the Blueprint structs and the core's tensors.
namespace TensorFlow {

/// Points into the tensor's Values. Not validated.
tfue::TensorView ToView(const FTensorFlowTensor& Tensor);

/// Points into its Integers or its Doubles, if it has them. Fails if two of its arrays hold different numbers.
tfue::Result<tfue::TensorView> ToNumbersView(const FTensorFlowTensor& Tensor);

/// For a script, which takes only numbers: it also fails on Texts.
tfue::Result<tfue::TensorView> ToExactView(const FTensorFlowTensor& Tensor);

/// Elements of any type become floats.
FTensorFlowTensor FromCore(const tfue::TensorRecipe& Source);

/// Also fills Integers or Doubles, for a type that a float cannot always hold.
FTensorFlowTensor FromCoreExactly(const tfue::TensorView& Source);

/// Fails, naming the first element that is not an int64.
tfue::Result<TArray<int64>> IntegersOf(const tfue::TensorView& Source);

TArray<int32> ShapeOf(const tfue::Shape& Extents);

tfue::ImageRect ToCoreRect(const FVector2D& Position, const FVector2D& Size);
tfue::ImageTensorOptions ToCoreOptions(const FTensorFlowImageOptions& Options);

}  // namespace TensorFlow
