#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "Core/Link/Frame.h"
#include "Core/Link/TensorPool.h"
#include "Core/Values/Tensor.h"

// Tensors as a frame's data. tfue/protocol/tensors.py is the other side.

namespace tfue {

/// The most data that these tensors can take in a frame.
std::size_t encodedSize(std::span<const TensorRecipe> tensors);

/// Encodes a frame whose data is these valid tensors. Large ones go into `pool`, if there is one and it has room.
std::vector<std::byte> encodeFrame(const Frame& frame, std::span<const TensorRecipe> tensors,
                                   TensorPool* pool = nullptr);

/// The one tensor that fills `data`. Its bytes point into `data`, and may not be aligned.
Result<TensorView> decodeTensor(std::span<const std::byte> data);

}  // namespace tfue
